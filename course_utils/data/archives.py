"""Unpacks zip files from any system, within limits and only into the folder given."""

import hashlib
import lzma
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from course_utils.data.caching import cached_folder
from course_utils.data.progress import progress_bar
from course_utils.runtime import CourseError

MAX_FILES = 200_000
MAX_BYTES = 20 * 10**9
_BY_HAND = "Unpack it yourself, and give the folder instead."


def unpacked(archive: Path, progress: bool = True) -> Path:
    """The archive's files in the cache, keyed by their names and checksums."""
    with _opened(archive) as zip_file:
        contents = [(item.filename, item.CRC, item.file_size) for item in zip_file.infolist()]
    key = hashlib.sha256(ascii(contents).encode()).hexdigest()[:16]
    return cached_folder(f"zips/{key}", lambda folder: unpack(archive, folder, progress))


def unpack(archive: Path, folder: Path, progress: bool = True) -> None:
    folder.mkdir(exist_ok=True)
    with _opened(archive) as zip_file:
        items = zip_file.infolist()
        if (size := sum(item.file_size for item in items)) > shutil.disk_usage(folder).free:
            raise CourseError(f"Free {size / 1e9:.1f} GB of disk space to unpack {archive.name}.")
        for item in progress_bar("Unpacking", items, progress, unit=" files"):
            item.filename = item.filename.replace("\\", "/")  # as some Windows tools write it
            # This drops "..", drives and leading slashes from the name, and makes no links.
            zip_file.extract(item, folder)


@contextmanager
def _opened(archive: Path) -> Iterator[zipfile.ZipFile]:
    try:
        try:
            # macOS writes names in UTF-8 without saying so.
            zip_file = zipfile.ZipFile(archive, metadata_encoding="utf-8")
        except UnicodeDecodeError:
            zip_file = zipfile.ZipFile(archive)
        with zip_file:
            if fault := _refusal(zip_file.infolist(), archive.stat().st_size):
                raise CourseError(f"{archive.name} {fault}")
            yield zip_file
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, ValueError):
        raise CourseError(
            f"{archive.name} is not a zip file, or is damaged or cut short. "
            "Fetch it again, or unpack it yourself and give the folder instead."
        ) from None
    except (NotImplementedError, OSError) as error:
        raise CourseError(f"{archive.name} cannot be unpacked ({error}). {_BY_HAND}") from None


def _refusal(items: list[zipfile.ZipInfo], packed_size: int) -> str | None:
    size = sum(item.file_size for item in items)
    if len(items) > MAX_FILES:
        return f"holds more than {MAX_FILES:,} files. Use a part of them."
    if size > MAX_BYTES:
        return f"unpacks to more than {MAX_BYTES / 1e9:g} GB. {_BY_HAND}"
    if size > max(10**8, 200 * packed_size):
        return "unpacks to over 200 times its size, which photos never do. It was not unpacked."
    if any(item.flag_bits & 1 for item in items):
        return f"is protected by a password. {_BY_HAND}"
    if any(".." in item.filename.replace("\\", "/").split("/") for item in items):
        return "holds a file that would land outside its folder. It was not unpacked."
    return None
