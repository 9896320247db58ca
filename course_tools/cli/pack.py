"""`course pack`: a folder that, named by COURSE_DATA, replaces every download."""

import argparse
import os
import shutil
import tempfile
from pathlib import Path

from course_utils.data import cats_dogs
from course_utils.export import runtimes
from course_utils.runtime import CourseError, files, paths
from course_utils.runtime.startup import PACKED_WEIGHTS

README = """\
Photos, pretrained weights and browser runtimes for the image classification course.
Set COURSE_DATA to this folder before you start the course, and no lesson needs the network.

macOS, Linux:  export COURSE_DATA="/path/to/this/folder"
PowerShell:    $env:COURSE_DATA = "E:\\path\\to\\this\\folder"
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        type=paths.typed,
        metavar="FOLDER",
        help="where to save the downloads. The folder must be new or empty",
    )


def _copy(source: Path, target: Path) -> None:
    """Plain files only, as a USB stick can hold neither links nor permissions."""
    for file in source.rglob("*"):
        if file.is_file():
            copy = target / file.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)


def _photos(pack: Path) -> None:
    found = cats_dogs.find_cats_and_dogs()
    if found.practice:
        raise CourseError("Nothing was packed, because the cats and dogs could not be downloaded.")
    _copy(found.folder, pack / cats_dogs.FOLDERS["filtered"])


def _weights(pack: Path) -> None:
    # An empty cache ends up with the course's models, and with none of the user's others.
    with tempfile.TemporaryDirectory() as cache:
        os.environ.update(HF_HUB_CACHE=cache, HF_HUB_DISABLE_SYMLINKS_WARNING="1")
        from course_utils import backbones

        for name in backbones.BACKBONES:
            backbones.download_backbone(name)
        for model in Path(cache).glob("models--*"):
            # blobs/ would be a second copy of what snapshots/ links to.
            for part in ("refs", "snapshots", ".no_exist"):
                _copy(model / part, pack / PACKED_WEIGHTS / model.name / part)


def _runtimes(pack: Path) -> None:
    for name in runtimes.FILES:
        runtimes.fetch(name)
    _copy(paths.downloads("runtimes"), pack / "runtimes")


def run(args: argparse.Namespace) -> None:
    folder = args.folder.resolve()
    if folder.is_file() or any(folder.glob("[!.]*")):
        raise CourseError(f"{folder} is in use. Choose a new or empty folder.")
    with files.workspace(folder / "README.txt") as draft:
        for name, gather in (("photos", _photos), ("weights", _weights), ("runtimes", _runtimes)):
            print(f"Gathering the {name} ...", flush=True)
            gather(draft)
        for part in list(draft.iterdir()):
            part.rename(folder / part.name)
    (folder / "README.txt").write_text(README, "utf-8")
    size = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
    print(f"Packed {size / 1e6:.0f} MB into {folder}")
    print("On each computer, set COURSE_DATA to this folder or to a copy. README.txt says how.")
