"""Folders in the cache, which appear whole or not at all and are made again when damaged."""

import contextlib
import hashlib
from collections.abc import Callable
from pathlib import Path

from course_utils.runtime import paths
from course_utils.runtime.files import drafted, lock


def _stamp(folder: Path) -> bytes:
    """Changes when a file is added, removed or written to."""
    files = ((file, file.stat()) for file in sorted(folder.rglob("[!.]*")) if file.is_file())
    facts = [(file.relative_to(folder).parts, s.st_size, s.st_mtime_ns) for file, s in files]
    return hashlib.sha256(ascii(facts).encode()).hexdigest().encode()


def cached_folder(name: str, fill: Callable[[Path], object]) -> Path:
    """The cache's folder of that name. Unless it is intact, `fill` writes it into an empty one."""
    folder = paths.cache() / name
    stamp = folder.with_name(f"{folder.name}.stamp")
    with lock(folder):
        with contextlib.suppress(OSError):
            if folder.is_dir() and stamp.read_bytes() == _stamp(folder):
                return folder
        with drafted(folder) as draft:
            draft.mkdir()
            fill(draft)
        stamp.write_bytes(_stamp(folder))
    return folder
