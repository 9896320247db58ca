"""Folders in the cache, which appear whole or not at all and are made again when damaged."""

import contextlib
import hashlib
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from course_utils.runtime import paths


def _stamp(folder: Path) -> bytes:
    """Changes when a file is added, removed or written to."""
    files = ((file, file.stat()) for file in sorted(folder.rglob("[!.]*")) if file.is_file())
    facts = [(file.relative_to(folder).parts, s.st_size, s.st_mtime_ns) for file, s in files]
    return hashlib.sha256(ascii(facts).encode()).hexdigest().encode()


def cached_folder(name: str, fill: Callable[[Path], object]) -> Path:
    """The cache's folder of that name. Unless it is intact, `fill` writes it into an empty one."""
    folder = paths.cache() / name
    stamp = folder.with_name(f"{folder.name}.stamp")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_name(f"{folder.name}.lock")):
        with contextlib.suppress(OSError):
            if folder.is_dir() and stamp.read_bytes() == _stamp(folder):
                return folder
        work = folder.with_name(f".{folder.name}.filling")
        shutil.rmtree(work, ignore_errors=True)  # left by a process that was killed
        (work / "new").mkdir(parents=True)
        try:
            fill(work / "new")
            if folder.exists():
                folder.rename(work / "old")
            (work / "new").rename(folder)
            stamp.write_bytes(_stamp(folder))
        finally:
            shutil.rmtree(work, ignore_errors=True)
    return folder
