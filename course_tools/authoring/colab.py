"""What the editions need to open in Colab: a badge and a set-up cell.

Both come from the Repository address in pyproject.toml, so every clone generates the same
editions. `make address` runs this module, which copies the git remote into that setting.
"""

import re
import subprocess
import sys
import tomllib
from importlib.metadata import metadata
from pathlib import Path

from course_utils.runtime import CourseError, paths
from course_utils.runtime.colab import DRIVE
from course_utils.runtime.installation import NAME

SETTINGS = paths.ASSETS / "pyproject.toml"
# With or without a scheme, a login and a port. Only the owner and the name are ever kept.
_GITHUB = re.compile(
    r"(?:\w+://)?(?:[^/]*@)?github\.com(?::\d+(?=/.+/))?[:/]([\w-]+/[\w.-]+?)(?:\.git)?/?"
)
_SETUP = """\
# In Google Colab this cell installs the course. Anywhere else it does nothing.
import sys

if "google.colab" in sys.modules:
{install}
    from course_utils.runtime import colab

    colab.finish_setup()"""
_FROM_WHEEL = f"""\
    from pathlib import Path
    from google.colab import drive, files

    use_drive = False  # True keeps the course's .whl file on Google Drive: you upload it only once
    if use_drive:
        drive.mount("{DRIVE.as_posix()}")
    wheels = "{DRIVE.as_posix()}/MyDrive/image-course" if use_drive else "."
    if not any(Path(wheels).glob("*any.whl")):
        files.upload(wheels)  # choose the course's .whl file
    %pip install --quiet --no-deps --no-index --find-links {{wheels}} {NAME}"""


def _owner_and_name(address: str) -> str:
    if not (match := _GITHUB.fullmatch(address.strip())):
        # The address is not repeated, as it may hold a password.
        raise CourseError(
            "Colab opens notebooks from GitHub only, and the course's address is not there. "
            "In pyproject.toml, set Repository to https://github.com/OWNER/NAME."
        )
    return match[1]


def repository() -> str | None:
    """The course's OWNER/NAME on GitHub, once it has one."""
    if SETTINGS.exists():
        urls = tomllib.loads(SETTINGS.read_text("utf-8"))["project"].get("urls", {})
    else:  # a wheel has the same settings as its metadata
        urls = dict(url.split(", ", 1) for url in metadata(NAME).get_all("Project-URL", []))
    return _owner_and_name(urls["Repository"]) if "Repository" in urls else None


def setup_cell() -> str:
    name = repository()
    from_github = f"    %pip install --quiet --no-deps git+https://github.com/{name}"
    return _SETUP.format(install=from_github if name else _FROM_WHEEL)


def badge(notebook: Path) -> str | None:
    if not (name := repository()):
        return None
    colab = "https://colab.research.google.com"
    link = f"{colab}/github/{name}/blob/main/{notebook.relative_to(paths.ASSETS).as_posix()}"
    return f"[![Open in Colab]({colab}/assets/colab-badge.svg)]({link})"


def adopt_remote() -> str:
    """Write the git remote's public address into the setting, and return it."""
    command = ["git", "config", "--get", "remote.origin.url"]
    remote = subprocess.run(command, cwd=SETTINGS.parent, capture_output=True, text=True).stdout
    address = f"https://github.com/{_owner_and_name(remote)}"
    setting = re.compile(r"^(# )?Repository = .*", re.M)
    text = setting.sub(f'Repository = "{address}"', SETTINGS.read_text("utf-8"))
    SETTINGS.write_bytes(text.encode())
    return address


if __name__ == "__main__":
    try:
        print(f"The course's address is now {adopt_remote()}")
    except CourseError as error:
        sys.exit(str(error))
