"""Lists the files in a folder, and decodes each once to find the damaged ones."""

import hashlib
import os
from dataclasses import dataclass, field
from multiprocessing.pool import ThreadPool
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from course_utils.data.archives import MAX_FILES
from course_utils.data.copies import DECODE_SIDE, thumbnail
from course_utils.data.images import BadImage, open_image
from course_utils.data.masks import is_flat
from course_utils.data.progress import progress_bar
from course_utils.runtime import CourseError

_CLUTTER = {
    *("__macosx", "__pycache__", "thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r"),
    *("@eadir", "$recycle.bin", "system volume information", "lost+found"),
}


@dataclass
class Scan:
    """Everything is keyed by its path below the root, with forward slashes."""

    digests: dict[str, str] = field(default_factory=dict)  # of the usable photos
    thumbnails: dict[str, NDArray[np.uint8]] = field(default_factory=dict)
    flat: set[str] = field(default_factory=set)  # in a few shades, as masks are
    skipped: dict[str, str] = field(default_factory=dict)
    folders: list[str] = field(default_factory=list)


def scan_folder(root: Path) -> Scan:
    scan = Scan()
    names = _list_files(root, scan)
    with ThreadPool(2) as pool:  # unlike an executor, it drops the rest of the work on an interrupt
        results = pool.imap(_check, map(root.joinpath, names))
        for name in progress_bar("Checking photos", names, unit=" files"):
            if isinstance(result := next(results), str):
                scan.skipped[name] = result
                continue
            scan.digests[name], scan.thumbnails[name], flat = result
            if flat:
                scan.flat.add(name)
    return scan


def _check(path: Path) -> tuple[str, NDArray[np.uint8], bool] | str:
    """The photo's digest, thumbnail and flatness, or why it has none."""
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises where access is denied)
        return "cannot be read: it is a broken link, or not an ordinary file."
    try:
        image = open_image(path, at_least=DECODE_SIDE)
    except BadImage as error:
        return error.reason
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest(), thumbnail(image), is_flat(image)


def _list_files(root: Path, scan: Scan) -> list[str]:
    def relative(path: str | Path) -> str:
        return Path(path).relative_to(root).as_posix()

    def wanted(names: list[str]) -> list[str]:
        return sorted(n for n in names if not n.startswith(".") and n.lower() not in _CLUTTER)

    def unreadable(error: OSError) -> None:
        scan.skipped[relative(error.filename)] = f"cannot be read: {error.strerror}."

    names: list[str] = []
    top = root.resolve()
    followed = {top, *top.parents}
    for folder, subfolders, files in os.walk(root, onerror=unreadable, followlinks=True):
        subfolders[:] = wanted(subfolders)
        for link in filter(Path.is_symlink, [Path(folder, name) for name in subfolders]):
            target = Path(os.path.realpath(link))
            if target in followed or link.parent.resolve().is_relative_to(target):
                subfolders.remove(link.name)
                scan.skipped[relative(link)] = "is a link to a folder that has already been read."
            followed.add(target)
        here = "" if Path(folder) == root else f"{relative(folder)}/"
        scan.folders += [here + name for name in subfolders]
        names += [here + name for name in wanted(files)]
        if len(names) + len(scan.folders) > MAX_FILES:
            raise CourseError(
                f"{root} holds more than {MAX_FILES:,} files. Choose a smaller folder."
            )
    return names
