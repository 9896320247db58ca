"""Reads a folder or zip of labelled photos as checked lists: train, validation and test."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from course_utils.data.archives import unpacked
from course_utils.data.copies import match_thumbnails
from course_utils.data.layouts import PARTS, Layout, find_layout
from course_utils.data.scanning import Scan, scan_folder
from course_utils.data.splits import Photo, deal, read_split, split_text
from course_utils.runtime import CourseError

__all__ = ["Photo", "PhotoSet", "labels_of", "read_photos"]

FEW_PHOTOS = 10
_DOCUMENTS = ("", ".txt", ".md", ".csv", ".json", ".xml", ".yaml", ".pdf", ".py", ".ipynb")
_MOST_SHOWN = 10


@dataclass(frozen=True, repr=False)
class PhotoSet:
    classes: list[str]  # in the order of the model's outputs
    train: list[Photo]
    validation: list[Photo]
    test: list[Photo]  # empty if only train and validation folders were given
    unlabelled: list[Path]
    skipped: dict[str, str]  # name: reason
    warnings: list[str]
    groups: list[list[Photo]]  # each holds a photo and its near copies

    @property
    def parts(self) -> dict[str, list[Photo]]:
        return {"train": self.train, "validation": self.validation, "test": self.test}

    @property
    def counts(self) -> dict[str, int]:
        found = Counter(photo.label for part in self.parts.values() for photo in part)
        return {name: found[label] for label, name in enumerate(self.classes)}

    def at_most(self, count: int | None) -> "PhotoSet":
        """The same set with each part thinned to `count` photos, taken from the classes in turn."""
        if count is None:
            return self
        train, validation, test = (_in_turn(part)[:count] for part in self.parts.values())
        return replace(self, train=train, validation=validation, test=test)

    def folds(self, photos: Sequence[Photo], count: int) -> NDArray[np.int64]:
        """A fold for each photo, for cross-validation: stratified, and near copies share one."""
        wanted = set(photos)
        groups = [group for group in self.groups if wanted.intersection(group)]
        groups.sort(key=lambda group: (group[0].label, group[0].digest))
        fold = {photo: place % count for place, group in enumerate(groups) for photo in group}
        return np.array([fold[photo] for photo in photos])

    def split_json(self) -> str:
        return split_text(self.parts)

    def describe(self, most: int | None = _MOST_SHOWN) -> str:
        """What was found, with at most `most` lines in each list."""
        parts = {part: photos for part, photos in self.parts.items() if photos}
        counts = [Counter(photo.label for photo in photos) for photos in parts.values()]
        # The names go last, where their width, which varies by script, bends no column.
        table = [
            "".join(f"{count[label]:>12,}" for count in counts) + f"   {name}"
            for label, name in enumerate(self.classes)
        ]
        lines = [
            f"{sum(self.counts.values()):,} photos in {len(self.classes)} classes",
            "".join(f"{part:>12}" for part in parts) + "   class",
            *_first(table, most),
            "".join(f"{len(photos):>12,}" for photos in parts.values()) + "   (all)",
            *_first([f"Skipped: {name} {why}" for name, why in self.skipped.items()], most),
            *_first([f"Note: {warning}" for warning in self.warnings], most),
        ]
        return "\n".join(map(_printable, lines))

    def __repr__(self) -> str:
        return self.describe()


def labels_of(photos: Iterable[Photo]) -> NDArray[np.int64]:
    return np.array([photo.label for photo in photos], np.int64)


def _in_turn(photos: Sequence[Photo]) -> list[Photo]:
    seen: Counter[int] = Counter()
    turn = {}
    for photo in sorted(photos, key=lambda photo: photo.digest):
        turn[photo] = seen[photo.label] = seen[photo.label] + 1
    return sorted(turn, key=turn.__getitem__)


def read_photos(
    path: Path | str,
    *,
    known_split: Path | None = None,
    need_test: bool = False,
    progress: bool = True,
) -> PhotoSet:
    """Find, check and split the photos. `known_split` is the split.json of an earlier run.

    With `need_test`, a validation folder with no test folder beside it serves as the test set,
    and validation is taken from the training photos.
    """
    path = Path(str(path)).expanduser()
    if not path.exists():
        raise CourseError(f"There is no folder or zip at {path.absolute()}.")
    known = read_split(known_split)
    root = path.absolute() if path.is_dir() else unpacked(path, progress)
    scan = scan_folder(root, progress)
    if not scan.digests:
        found = _listed((f"{name} {why[:-1]}" for name, why in scan.skipped.items()), "; ")
        raise CourseError(f"There are no usable photos in {path}" + (found and f": {found}") + ".")
    layout = find_layout(list(scan.digests))
    if need_test and "validation" in layout.parts and "test" not in layout.parts:
        layout.parts["test"] = layout.parts.pop("validation")
        layout.warnings.append("There is no test folder, so the validation folder is the test set.")
    classes = sorted(layout.parts["train"])
    if odd := [name for name in classes if _printable(name) != name]:
        raise CourseError(f"Rename the class {odd[0]!a}: it has a line break or broken text.")
    given = {
        Photo(root / name, name, classes.index(label), scan.digests[name]): part
        for part in PARTS
        for label, names in layout.parts.get(part, {}).items()
        for name in names
    }
    warnings = [*layout.warnings, *_left_out(scan, layout)]
    groups = _groups_of_copies(given, scan, warnings)

    held_out = (
        [] if "validation" in layout.parts else [p for p in PARTS[1:] if p not in layout.parts]
    )
    parts = defaultdict(list, deal([g for g in groups if given[g[0]] == "train"], held_out, known))
    for group in groups:
        if given[group[0]] != "train":
            parts[given[group[0]]] += group
    train, validation, test = (sorted(parts[part], key=lambda p: p.name) for part in PARTS)
    unlabelled = [root / name for name in layout.unlabelled]
    skipped = _skipped(scan, given)
    photos = PhotoSet(classes, train, validation, test, unlabelled, skipped, warnings, groups)
    warnings += _thin_classes(photos)
    if need_test and not (validation and test):
        raise CourseError(f"There are too few photos to test a model. Give {FEW_PHOTOS} a class.")
    return photos


def _groups_of_copies(
    given: dict[Photo, str], scan: Scan, warnings: list[str]
) -> list[list[Photo]]:
    """Group the photos that show one picture, and keep each group to its earliest given part."""
    by_digest = defaultdict(list)
    for photo in given:
        by_digest[photo.digest].append(photo)
    distinct = []
    for same in by_digest.values():
        names = _listed(photo.name for photo in same)
        if len({photo.label for photo in same}) > 1:
            warnings.append(f"The same photo is under different classes, and is left out: {names}.")
            continue
        if len(same) > 1:
            warnings.append(
                f"The same photo is there {len(same)} times; the first counts: {names}."
            )
        distinct.append(same[0])
    if not distinct:
        raise CourseError("Every photo is under more than one class. Keep each in one folder only.")

    by_look = defaultdict(list)
    looks = match_thumbnails(np.stack([scan.thumbnails[photo.name] for photo in distinct]))
    for photo, look in zip(distinct, looks, strict=True):
        by_look[look].append(photo)
    sizes = Counter(photo.label for photo in distinct)
    groups = []
    for alike in by_look.values():
        names = _listed(photo.name for photo in alike)
        # So large a share of a class comes from a fixed camera, and could not be split as one.
        if len(alike) > max(6, sizes[alike[0].label] / 4):
            groups += [[photo] for photo in alike]
            warnings.append(
                f"{len(alike):,} photos look nearly alike, as frames of a video do. They are split "
                f"one by one, so scores may be higher than on new photos: {names}."
            )
            continue
        groups.append([photo for photo in alike if given[photo] == given[alike[0]]])
        if len({photo.label for photo in alike}) > 1:
            warnings.append(f"What looks like one photo is under different classes: {names}.")
        if len(groups[-1]) < len(alike):
            warnings.append(
                f"What looks like one photo is in two splits, and counts only in "
                f"{given[alike[0]]}: {names}."
            )
    return groups


def _left_out(scan: Scan, layout: Layout) -> Iterable[str]:
    """Name the folders with no photos, except inside a class, and the photos with no class."""
    in_use = {"", *(folder for name in scan.digests for folder in _folders_above(name))}
    with_photos = set(map(posixpath.dirname, scan.digests.keys() - set(layout.unlabelled)))
    for folder in scan.folders:
        if folder not in in_use and posixpath.dirname(folder) in in_use - with_photos:
            yield f"The folder {folder} has no usable photos, and is left out."
    if layout.unlabelled:
        count, names = len(layout.unlabelled), _listed(layout.unlabelled)
        yield f"Photos with no class are left out of training and scoring ({count:,}): {names}."


def _folders_above(name: str) -> Iterable[str]:
    while name := posixpath.dirname(name):
        yield name


def _skipped(scan: Scan, labelled: Iterable[Photo]) -> dict[str, str]:
    """A licence or a table beside the classes is no failed photo."""
    with_photos = {posixpath.dirname(photo.name) for photo in labelled}
    return {
        name: reason
        for name, reason in sorted(scan.skipped.items())
        if posixpath.dirname(name) in with_photos
        or posixpath.splitext(name)[1].lower() not in _DOCUMENTS
        or not reason.startswith(("is not an image", "is empty"))
    }


def _thin_classes(photos: PhotoSet) -> Iterable[str]:
    if not photos.validation:
        raise CourseError(
            f"There are too few different photos to validate on. Aim for {FEW_PHOTOS} a class."
        )
    for part, members in photos.parts.items():
        present = {photo.label for photo in members}
        missing = _listed(name for label, name in enumerate(photos.classes) if label not in present)
        if missing and part == "train":
            raise CourseError(
                f"Every photo of {missing} is under another class too. Sort them out."
            )
        if missing and members:
            yield f"The {part} split has no photos of {missing}, so its score says nothing of them."
    if few := _listed(f"{name} ({n})" for name, n in photos.counts.items() if n < FEW_PHOTOS):
        yield f"With under {FEW_PHOTOS} photos a class, scores are rough. Add some to {few}."


def _listed(names: Iterable[str], separator: str = ", ") -> str:
    names = list(names)
    return separator.join(names[:4]) + (f" and {len(names) - 4:,} more" if names[4:] else "")


def _first(lines: list[str], most: int | None) -> list[str]:
    if most is None or len(lines) <= most + 1:
        return lines
    return [*lines[:most], f"... and {len(lines) - most:,} more (`course inspect` lists them all)"]


def _printable(text: str) -> str:
    """Control characters in a name would steer the terminal, and undecodable bytes do not print."""
    return "".join("?" if c < " " or "\ud800" <= c <= "\udfff" else c for c in text)
