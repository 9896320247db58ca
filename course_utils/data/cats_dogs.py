"""Finds the photos of cats and dogs: in COURSE_DATA, else in the cache, else by download."""

import hashlib
import os
import re
import zipfile
from pathlib import Path
from typing import NamedTuple

from course_utils.data import hand_signs
from course_utils.data.archives import unpack
from course_utils.data.caching import cached_folder
from course_utils.data.progress import progress_bar
from course_utils.runtime import CourseError, paths

URL = "https://download.mlcc.google.com/mledu-datasets/cats_and_dogs_filtered.zip"
FOLDERS = {"filtered": "cats_and_dogs_filtered", "tfds": "cats_vs_dogs"}
ZIP_NAME = f"{FOLDERS['filtered']}.zip"
# Of the 3,000 photos and their names, since Google publishes no checksum of the zip.
DIGEST = "9496d599b88a904a2f1ec10f1756e5a060b7dc55b7cf24cf3d77f341cf1c0097"
# The zip of the full set and its SHA-256, as TensorFlow Datasets lists them.
TFDS_URL = (
    "https://download.microsoft.com/download/3/E/1/3E1C3F21-ECDB-4869-8368-6DEBA77B919F/"
    "kagglecatsanddogs_5340.zip"
)
TFDS_CHECKSUM = "b7974bd00a84a99921f36ee4403f089853777b5ae8d151c76a86e64900334af9"
_CLASS_FOLDERS = ("train/cats", "train/dogs", "validation/cats", "validation/dogs")


class Found(NamedTuple):
    folder: Path
    practice: bool  # these are the shipped hand signs, as the cats and dogs were out of reach

    @property
    def name(self) -> str:
        """What to call a model of these photos."""
        return "hand-signs" if self.practice else "cats-vs-dogs"


def find_cats_and_dogs(source: str = "filtered") -> Found:
    """Google's 3,000 photos, or all of TFDS's `cats_vs_dogs`; failing that, the hand signs."""
    if source not in FOLDERS:
        raise CourseError(f'The source must be "filtered" or "tfds", not "{source}".')
    try:
        fill = _fetch_filtered if source == "filtered" else _fetch_tfds
        return Found(_provided(source) or cached_folder(FOLDERS[source], fill), False)
    except CourseError as error:
        print(f"The photos of cats and dogs could not be downloaded. {error}\n{_cure(source)}")
    print("For now we use the course's photos of hand signs, so scores will differ from the text.")
    return Found(hand_signs.FOLDER, True)


def photos_digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for place in _CLASS_FOLDERS:
        for name in sorted(file.name for file in (folder / place).glob("[!.]*.jpg")):
            content = hashlib.sha256((folder / place / name).read_bytes()).hexdigest()
            digest.update(os.fsencode(f"{content} {place}/{name}\n"))
    return digest.hexdigest()


def _cure(source: str) -> str:
    if source == "tfds":
        return (
            f'Use the source "filtered", or copy the folder {FOLDERS[source]} from the cache of a '
            "computer that has it into the folder that COURSE_DATA names."
        )
    folder = paths.shown(paths.extra_data() or paths.home())
    return f"Download {URL}\nand put {ZIP_NAME} in {folder}, then run this cell again."


def _own_folders() -> list[Path]:
    return [folder for folder in (paths.extra_data(), paths.home()) if folder]


def _provided(source: str) -> Path | None:
    """An unpacked copy. Unzipping by hand may wrap it in a second folder of the same name."""
    name = FOLDERS[source]
    for base in _own_folders():
        for folder in (base / name, base / name / name, base.parent / name):
            inside = folder.is_relative_to(base)  # COURSE_DATA may name the copy itself
            if inside and all(any((folder / place).glob("*.jpg")) for place in _CLASS_FOLDERS):
                if source == "filtered" and photos_digest(folder) != DIGEST:
                    print(f"{paths.shown(folder)} differs from Google's set, so scores may differ.")
                return folder
    return None


def _fetch_filtered(folder: Path) -> None:
    """`folder` is a draft, and whatever else is written beside it is deleted afterwards."""
    own = (base / ZIP_NAME for base in _own_folders() if (base / ZIP_NAME).is_file())
    archive = next(own, None) or _download(URL, folder.with_name(ZIP_NAME))
    unpack(archive, folder.with_name("unpacked"))
    photos = folder.with_name("unpacked") / FOLDERS["filtered"]
    if photos_digest(photos) != DIGEST:
        raise CourseError(f"{ZIP_NAME} does not hold the expected photos.")
    for part in ("train", "validation"):
        (photos / part).rename(folder / part)


def _download(url: str, file: Path, checksum: str | None = None) -> Path:
    if paths.offline():
        raise CourseError("Downloads are turned off, because COURSE_OFFLINE is set.")
    import pooch

    pooch.get_logger().setLevel("WARNING")
    with progress_bar("Downloading", total=1, unit="B", unit_scale=True, delay=0) as bar:
        downloader = pooch.HTTPDownloader(progressbar=bar, chunk_size=2**16, timeout=30)
        try:
            pooch.retrieve(url, checksum, file.name, file.parent, downloader=downloader)
        except OSError as error:
            raise CourseError(f"The download failed ({type(error).__name__}).") from error
        except ValueError as error:
            raise CourseError("The downloaded file has the wrong checksum.") from error
    return file


def _fetch_tfds(folder: Path) -> None:
    """The set has one split. Every fifth photo, by its number, goes under validation/.

    The zip is read here because TFDS's own builder fails on Windows, after the download.
    """
    download = _download(TFDS_URL, folder.with_name("download.zip"), TFDS_CHECKSUM)
    for place in _CLASS_FOLDERS:
        (folder / place).mkdir(parents=True)
    with zipfile.ZipFile(download) as archive:
        for name in progress_bar("Writing photos", archive.namelist(), unit=" photos"):
            match = re.fullmatch(r"PetImages/(Cat|Dog)/(\d+)\.jpg", name)
            # As TFDS does, leave out the files that are not plain JPEGs.
            if match and b"JFIF" in (content := archive.read(name))[:512]:
                animal, number = match[1].lower(), int(match[2])
                part = "train" if number % 5 else "validation"
                (folder / part / f"{animal}s" / f"{animal}.{number}.jpg").write_bytes(content)
