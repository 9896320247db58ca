"""How the course writes: whole or not at all, and never over someone's work."""

import contextlib
import hashlib
import itertools
import os
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from course_utils.runtime import paths

PREVIOUS = "previous"


def unused(path: Path) -> Path:
    """The path itself if it is free, else the first free one of name-2, name-3 and so on."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(free for free in itertools.chain([path], numbered) if not free.exists())


def place_in_previous(path: Path) -> Path:
    """A free, dated name for a file or folder, in the folder previous/ beside it."""
    (folder := path.parent / PREVIOUS).mkdir(exist_ok=True)
    return unused(folder / f"{path.stem}-{time.strftime('%Y%m%d-%H%M%S')}{path.suffix}")


def set_aside(path: Path) -> Path | None:
    """Move what is about to be replaced into previous/, and return its new place."""
    return path.rename(place_in_previous(path)) if path.exists() else None


def lock(path: Path) -> contextlib.AbstractContextManager[object]:
    """Make other processes wait their turn at a path. The system frees the lock of a killed one."""
    from filelock import FileLock

    name = hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:16]
    (folder := paths.cache() / "locks").mkdir(parents=True, exist_ok=True)
    return FileLock(folder / name, is_singleton=True)  # so that one thread may take it twice


@contextlib.contextmanager
def workspace(path: Path) -> Iterator[Path]:
    """A hidden, empty folder beside `path`, from which renaming to it is a single step."""
    work = path.with_name(f".{path.name}.draft")
    with lock(path):
        shutil.rmtree(work, ignore_errors=True)  # left by a process that was killed
        work.mkdir(parents=True)
        try:
            yield work
        finally:
            shutil.rmtree(work, ignore_errors=True)


@contextlib.contextmanager
def drafted(path: Path, keep: bool = False) -> Iterator[Path]:
    """Yield a free path. The file or folder written there replaces `path` if the block succeeds.

    With `keep`, what it replaces moves to previous/.
    """
    with workspace(path) as work:
        yield (draft := work / path.name)
        if keep and (kept := set_aside(path)):
            print(f"The earlier version of {path.name} is kept in {paths.shown(kept.parent)}")
        elif path.is_dir() and draft.is_dir():
            path.rename(work / f"{path.name}.old")
        draft.replace(path)


def write(path: Path, content: bytes) -> None:
    """Write a file that nobody can ever find half written."""
    with drafted(path) as draft:
        draft.write_bytes(content)
