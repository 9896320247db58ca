"""The folders that the course reads and writes."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries notebooks/, data/ and web/ inside the package; a checkout has them beside it.
ASSETS = _PACKAGE / "_assets" if (_PACKAGE / "_assets").is_dir() else _PACKAGE.parent
NOTEBOOKS = ASSETS / "notebooks"
SHIPPED_DATA = ASSETS / "data"
WEB = ASSETS / "web"

_output: Path | None = None


def typed(path: str | Path) -> Path:
    """With ~ for the user's home. `Path.expanduser` would fail on a file such as ~$draft.csv."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def _from_environment(name: str) -> Path | None:
    value = os.environ.get(name)
    return typed(value).resolve() if value else None


def home() -> Path:
    """The learner's own folder: their copies of the lessons, and their models."""
    return _from_environment("COURSE_HOME") or Path.home() / "image-course"


def cache() -> Path:
    """Downloads and computed features. Deleting it loses nothing but time."""
    from platformdirs import user_cache_path

    return _from_environment("COURSE_CACHE") or user_cache_path("image-course", appauthor=False)


def extra_data() -> Path | None:
    """A folder that is searched before any download."""
    return _from_environment("COURSE_DATA")


def downloads(name: str) -> Path:
    """Where one kind of download is: in a folder that `course pack` wrote, else in the cache."""
    pack = extra_data()
    return pack / name if pack and (pack / name).is_dir() else cache() / name


def settings() -> dict[str, str]:
    """The folder settings in full, for a process that starts in another folder."""
    folders = {"COURSE_HOME": home(), "COURSE_CACHE": cache(), "COURSE_DATA": extra_data()}
    return {name: str(folder) for name, folder in folders.items() if folder}


def offline() -> bool:
    return os.environ.get("COURSE_OFFLINE", "") not in ("", "0")


def use_output(folder: Path | None) -> None:
    global _output
    _output = folder


def output() -> Path:
    """Where the running lesson writes."""
    return _output or home()


def models() -> Path:
    return output() / "models"


def shown(path: Path) -> str:
    """Spell a path for a message, with ~ for the user's home."""
    if path.is_relative_to(Path.home()):
        return str("~" / path.relative_to(Path.home()))
    return str(path)
