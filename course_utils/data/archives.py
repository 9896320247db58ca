"""Unpacks zip and tar archives from any system, within limits and only into the folder given."""

import contextlib
import hashlib
import lzma
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path

from course_utils.data.caching import cached_folder
from course_utils.data.progress import progress_bar
from course_utils.runtime import CourseError

MAX_FILES = 200_000
MAX_BYTES = 20 * 10**9
ARCHIVES = (".zip", ".tm", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
_BY_HAND = "Unpack it yourself, and give the folder instead."
_DAMAGE: list[type[Exception]] = [zipfile.BadZipFile, tarfile.TarError, EOFError, ValueError]
_DAMAGE += [zlib.error, lzma.LZMAError]
with contextlib.suppress(ImportError):  # Python 3.14 also unpacks Zstandard
    from compression.zstd import ZstdError

    _DAMAGE.append(ZstdError)


def _key(files: Sequence[Path]) -> str:
    digest = hashlib.sha256()
    for path in files:
        try:
            with path.open("rb") as file:
                digest.update(
                    ascii(path.name).encode() + hashlib.file_digest(file, "sha256").digest()
                )
        except OSError as error:
            raise CourseError(f"{path.name} cannot be read: {error.strerror}.") from None
    return f"archives/{digest.hexdigest()[:16]}"


def unpacked(archive: Path) -> Path:
    """The archive's files, in the cache."""
    return cached_folder(_key([archive]), lambda folder: unpack(archive, folder))


def unpacked_together(root: Path, names: Sequence[str]) -> Path:
    """These files of `root` in the cache, with a folder in place of each archive."""

    def fill(folder: Path) -> None:
        size = 0
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            if suffix := next((end for end in ARCHIVES if name.lower().endswith(end)), None):
                # Teachable Machine calls a class's download "cats-samples.zip".
                target = folder / name[: -len(suffix)].removesuffix("-samples")
                size += unpack(root / name, target)
            else:
                shutil.copyfile(root / name, folder / name)
            _require_within_limits(root, len(names), size, MAX_BYTES)

    places = hashlib.sha256(ascii(names).encode()).hexdigest()[:8]
    return cached_folder(f"{_key([root / name for name in names])}-{places}", fill)


def unpack(archive: Path, folder: Path) -> int:
    """Return how many bytes that wrote."""
    folder.mkdir(exist_ok=True)
    try:
        if tarfile.is_tarfile(archive):
            return _unpack_tar(archive, folder)
        return _unpack_zip(archive, folder)
    except tuple(_DAMAGE):
        if archive.name.lower().endswith(ARCHIVES):
            fault = "is damaged or cut short. Download it again, or unpack it yourself."
        else:
            fault = "is not a folder, or a zip or tar archive. Give the folder of all the photos."
        raise CourseError(f"{archive.name} {fault}") from None
    except (NotImplementedError, OSError) as error:
        raise CourseError(f"{archive.name} cannot be unpacked ({error}). {_BY_HAND}") from None


def _unpack_zip(archive: Path, folder: Path) -> int:
    try:
        # macOS writes names in UTF-8 without saying so.
        zip_file = zipfile.ZipFile(archive, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        zip_file = zipfile.ZipFile(archive)
    with zip_file:
        items = zip_file.infolist()
        size = sum(item.file_size for item in items)
        _require_within_limits(archive, len(items), size, archive.stat().st_size)
        if any(item.flag_bits & 1 for item in items):
            raise CourseError(f"{archive.name} is protected by a password. {_BY_HAND}")
        if size > shutil.disk_usage(folder).free:
            raise CourseError(f"The disk is too full: {archive.name} needs {size / 1e9:.1f} GB.")
        for item in progress_bar("Unpacking", items, unit=" files"):
            item.filename = _inside(archive, item.filename)
            zip_file.extract(item, folder)  # drops drives and leading slashes, and makes no links
    return size


def _unpack_tar(archive: Path, folder: Path) -> int:
    size = 0
    with tarfile.open(archive) as tar:
        for count, item in enumerate(progress_bar("Unpacking", tar, unit=" files"), 1):
            size += item.size
            _require_within_limits(archive, count, size, archive.stat().st_size)
            if item.isfile():  # no links or devices
                item.name = _inside(archive, item.name)
                tar.extract(item, folder, set_attrs=False, filter="data")
        # Two blocks of zeros end an archive. Without them, tarfile just stops at the cut.
        if tar.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise EOFError
    return size


def _inside(archive: Path, name: str) -> str:
    name = name.replace("\\", "/")  # as some Windows tools write it
    if ".." in name.replace(":", "/").split("/"):  # C:.. goes up on Windows
        raise CourseError(
            f"{archive.name} was not unpacked: a file in it would be written outside its folder."
        )
    return name


def _require_within_limits(archive: Path, count: int, size: int, packed_size: int) -> None:
    if count > MAX_FILES:
        fault = f"holds more than {MAX_FILES:,} files. Make a smaller archive."
    elif size > MAX_BYTES:
        fault = f"unpacks to more than {MAX_BYTES / 1e9:g} GB. {_BY_HAND}"
    elif size > max(10**8, 200 * packed_size):
        fault = "was not unpacked: it would grow over 200 times, so it cannot be just photos."
    else:
        return
    raise CourseError(f"{archive.name} {fault}")
