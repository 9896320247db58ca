"""What the course needs installed, and what is."""

from importlib import metadata

from packaging.requirements import Requirement

NAME = "image-classification-course"


def requirements() -> list[Requirement]:
    """The dependencies in pyproject.toml that apply here, without the extras."""
    declared = map(Requirement, metadata.requires(NAME) or [])
    return [need for need in declared if not need.marker or need.marker.evaluate({"extra": ""})]


def installed(package: str) -> str | None:
    """A package's version, found without importing it."""
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None
