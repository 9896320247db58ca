"""What the editions need to open in Colab: a badge and a set-up cell."""


def setup_cell() -> str:
    return "import course_utils  # noqa: F401"
