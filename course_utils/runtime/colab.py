"""Google Colab: installing there, and moving files to and from its short-lived machine."""

import contextlib
import importlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from course_utils.runtime import paths
from course_utils.runtime.errors import CourseError
from course_utils.runtime.files import PREVIOUS, set_aside
from course_utils.runtime.installation import installed, requirements

DRIVE = Path("/content/drive")
# These are huge, or loaded before the first cell, so that replacing one would force a restart.
KEPT = ("tensorflow", "keras", "numpy", "protobuf", "pillow", "matplotlib", "pandas", "ipywidgets")


def in_colab() -> bool:
    return "google.colab" in sys.modules


def finish_setup() -> None:
    """Install what the course needs and Colab lacks, around the versions that Colab has."""
    pins = {name: f"{name}=={version}" for name in KEPT if (version := installed(name))}
    wanted = [str(need) for need in requirements() if need.name not in (*pins, "jupyter", "nbval")]
    print("Installing the libraries that Colab does not have ...", flush=True)
    pip = [sys.executable, "-m", "pip", "install", "--quiet", *pins.values(), *wanted]
    done = subprocess.run(pip, capture_output=True, text=True)
    if done.returncode:
        raise CourseError(
            f"{done.stderr.strip()}\n\nThe installation failed. Run this cell again. If it still "
            "fails, choose an earlier runtime version under Runtime > Change runtime type."
        )
    importlib.invalidate_caches()
    print("The course is ready.")


def keep_on_drive() -> None:
    """Make a folder on Google Drive the course's home, with all that has been saved so far."""
    if not in_colab():
        print(f"This is not Colab, so your work is safe in {paths.shown(paths.output())}")
        return
    from google.colab import drive

    drive.mount(str(DRIVE))
    old, new = paths.home(), (DRIVE / "MyDrive" / "image-course").resolve()
    if old != new:
        _copy_new_work(old, new)
        os.environ["COURSE_HOME"] = str(new)
    if paths.output().is_relative_to(DRIVE.resolve()):
        print(f"Your work is kept on Google Drive, in the folder {paths.output().name}.")
    else:
        print(
            f"This run saves to {paths.output()}, which is not on Google Drive. To save there, use "
            "the full profile, leave `output_dir` as None, and run the lesson again."
        )


def _copy_new_work(old: Path, new: Path) -> None:
    """What an earlier kernel copied is left out, or it would replace that kernel's later work."""
    stamp = old / ".copied-to-drive"
    copied = stamp.stat().st_mtime if stamp.exists() else 0
    for saved in [*old.glob("*"), *old.glob("models/*")]:
        changed = max(path.lstat().st_mtime for path in [saved, *saved.rglob("*")])
        if changed > copied and saved.name not in ("models", PREVIOUS):
            copy = new / saved.relative_to(old)
            copy.parent.mkdir(parents=True, exist_ok=True)
            set_aside(copy)
            (shutil.copytree if saved.is_dir() else shutil.copyfile)(saved, copy)
    old.mkdir(parents=True, exist_ok=True)
    stamp.touch()


def download(path: str | Path) -> None:
    """Send a file, or a folder as a zip, from Colab to the learner's computer."""
    path = paths.typed(path).resolve()
    if not path.exists():
        raise CourseError(f"There is no {paths.shown(path)}. Run the cell that writes it first.")
    if not in_colab():
        print(f"It is on this computer, at {paths.shown(path)}")
        return
    from google.colab import files

    if path.is_dir():
        # Not deleted afterwards: the browser fetches it after this call has returned.
        stem = Path(tempfile.mkdtemp(), path.name)
        path = Path(shutil.make_archive(str(stem), "zip", path.parent, path.name))
    files.download(str(path))


def locate(photos: str | Path) -> Path:
    """A path; or in Colab "upload" for the upload dialog, or "drive:FOLDER" for Google Drive."""
    name = str(photos)
    if name == "upload" and in_colab():
        return upload()
    if name.startswith("drive:") and in_colab():
        keep_on_drive()
        return DRIVE / "MyDrive" / name.removeprefix("drive:")
    return Path(name)


def upload() -> Path:
    """Open Colab's upload dialog. Return the file chosen, or the folder that holds several."""
    if not in_colab():
        raise CourseError("Uploading is for Colab. Here, give the path of your folder or zip.")
    from google.colab import files

    folder = Path(tempfile.mkdtemp(prefix="upload-"))
    with contextlib.chdir(folder):
        files.upload()
    chosen = list(folder.iterdir())
    if not chosen:
        raise CourseError("No file was uploaded. Run the cell again and choose one.")
    return chosen[0] if len(chosen) == 1 else folder
