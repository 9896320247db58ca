"""What the course needs installed, and what is."""

from importlib import metadata
from typing import Any

NAME = "image-classification-course"


def requirements() -> list[Any]:
    """The dependencies in pyproject.toml that apply here, without the extras."""
    from packaging.requirements import Requirement  # `course doctor` must start without it

    declared = map(Requirement, metadata.requires(NAME) or [])
    return [need for need in declared if not need.marker or need.marker.evaluate({"extra": ""})]


def installed(package: str) -> str | None:
    """A package's version, found without importing it."""
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None
