"""Reads a folder or archive of labelled photos as checked lists: train, validation and test."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from course_utils.data.archives import ARCHIVES, unpacked, unpacked_together
from course_utils.data.copies import group_copies
from course_utils.data.label_tables import TABLES, table_layout
from course_utils.data.layouts import PARTS, Layout, TooFewClasses, completed, find_layout
from course_utils.data.leftovers import failed_photos, left_out, missed_classes, skipped_examples
from course_utils.data.masks import find_masks
from course_utils.data.scanning import Scan, scan_folder
from course_utils.data.splits import Photo, by_name, read_split, split, split_text
from course_utils.data.wording import listed, not_found, printable
from course_utils.runtime import CourseError, paths

FEW_PHOTOS = 10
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
    given: dict[Photo, str]  # the part that each photo came in: "train" if there were no splits
    known: dict[str, str]  # the part that each digest had in an earlier run

    @property
    def parts(self) -> dict[str, list[Photo]]:
        return {"train": self.train, "validation": self.validation, "test": self.test}

    @property
    def counts(self) -> dict[str, int]:
        found = Counter(photo.label for part in self.parts.values() for photo in part)
        return {name: found[label] for label, name in enumerate(self.classes)}

    @property
    def given_test(self) -> list[Photo]:
        """The photos that came as a test set. Empty if the course made the test set."""
        return [photo for photo in self.test if self.given[photo] == "test"]

    @property
    def for_learning(self) -> list[Photo]:
        """All but a given test set, in the order of their names."""
        photos = self.train + self.validation + self.test
        return sorted((p for p in photos if self.given[p] != "test"), key=by_name)

    def keeping_together(self, photos: Sequence[Photo], series: Iterable[int]) -> "PhotoSet":
        """The same set, split so that each series is in one part. Given splits stay as they are."""
        groups = defaultdict(list)
        for photo, number in zip(photos, series, strict=True):
            groups[number, self.given[photo]].append(photo)
        others = set(self.train + self.validation + self.test).difference(photos)
        together = [*groups.values(), *([photo] for photo in others)]
        train, validation, test = split(together, self.given, self.known)
        return replace(self, train=train, validation=validation, test=test, groups=together)

    def at_most(self, count: int | None) -> "PhotoSet":
        """The same set with each part thinned to `count` photos, taken from the classes in turn."""
        if count is None:
            return self
        train, validation, test = (in_turn(part)[:count] for part in self.parts.values())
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
        return "\n".join(map(printable, lines))

    def __repr__(self) -> str:
        return self.describe()


def labels_of(photos: Iterable[Photo]) -> NDArray[np.int64]:
    return np.array([photo.label for photo in photos], np.int64)


def in_turn(photos: Sequence[Photo]) -> list[Photo]:
    """The photos, taken from the classes in turn."""
    seen: Counter[int] = Counter()
    turn = {}
    for photo in sorted(photos, key=lambda photo: photo.digest):
        turn[photo] = seen[photo.label] = seen[photo.label] + 1
    return sorted(turn, key=turn.__getitem__)


def read_photos(
    path: Path | str, *, known_split: Path | None = None, need_test: bool = False
) -> PhotoSet:
    """Find, check and split the photos. `known_split` is the split.json of an earlier run.

    With `need_test`, a validation folder with no test folder beside it serves as the test set,
    and validation is taken from the training photos.
    """
    known = read_split(known_split)
    root, scan = _scanned(paths.typed(str(path)))
    layout = _layout(root, scan)
    if need_test and "validation" in layout.parts and "test" not in layout.parts:
        layout.parts["test"] = layout.parts.pop("validation")
        layout.warnings.append("There is no test folder, so the validation folder is the test set.")
    classes = sorted(layout.parts["train"])
    if odd := [name for name in classes if printable(name) != name]:
        raise CourseError(
            f"The class name {odd[0]!a} has a line break or unreadable characters. "
            'Rename it. If it comes from a table, save the table as "CSV UTF-8".'
        )
    if untrained := listed(name for name in classes if not layout.parts["train"][name]):
        raise CourseError(
            f"There are no training photos of {untrained}. Give every class a train folder."
        )
    given = {
        Photo(root / name, name, classes.index(label), scan.digests[name]): part
        for part in PARTS
        for label, names in layout.parts.get(part, {}).items()
        for name in names
    }
    warnings = [*layout.warnings, *left_out(scan, layout)]
    groups = group_copies(given, scan.thumbnails, warnings)

    train, validation, test = split(groups, given, known)
    if not validation or (need_test and not test):
        if (part := "test" if validation else "validation") in layout.parts:
            raise CourseError(
                f"The {part} set holds only copies of other photos, so it cannot give a fair "
                "score. Put new photos in it, or remove it and let the course make the split."
            )
        raise CourseError(
            "There are too few different photos to train a model and then score it. "
            f"Collect at least {FEW_PHOTOS} photos per class."
        )
    unlabelled = [root / name for name in layout.unlabelled]
    skipped = failed_photos(scan, given)
    photos = PhotoSet(
        classes, train, validation, test, unlabelled, skipped, warnings, groups, given, known
    )
    warnings += _thin_classes(photos)
    return photos


def _scanned(path: Path) -> tuple[Path, Scan]:
    if not path.exists():
        raise CourseError(not_found("folder or zip", path))
    if path.suffix.lower() in TABLES:
        raise CourseError(f"{path.name} is a table. Give the folder that holds it and the photos.")
    root = path.absolute() if path.is_dir() else unpacked(path)
    scan = scan_folder(root)
    packed = [name for name in scan.skipped if name.lower().endswith(ARCHIVES)]
    if packed and len(scan.digests) < 2:  # one picture is a cover
        tables = [name for name in scan.skipped if name.lower().endswith(TABLES)]
        root = unpacked_together(root, packed + tables)
        scan = scan_folder(root)
    if not scan.digests:
        found = skipped_examples(scan.skipped)
        raise CourseError(f"There are no usable photos in {path}" + (found and f": {found}") + ".")
    return root, scan


def _layout(root: Path, scan: Scan) -> Layout:
    masks = find_masks(scan.digests, scan.flat)
    names = sorted(scan.digests.keys() - masks)
    from_tables = table_layout(root, names, scan.skipped)
    try:
        layout = completed(from_tables, names) if from_tables else find_layout(names)
    except TooFewClasses as error:
        raise CourseError("\n".join([str(error), *missed_classes(scan)])) from None
    if masks:
        layout.warnings.append(f"Masks of photos are left out ({len(masks):,}): {listed(masks)}.")
    return layout


def _thin_classes(photos: PhotoSet) -> Iterable[str]:
    for part, members in photos.parts.items():
        present = {photo.label for photo in members}
        missing = listed(name for label, name in enumerate(photos.classes) if label not in present)
        if missing and part == "train":
            raise CourseError(
                f"Every photo of {missing} is also in another class. Keep each in one class only."
            )
        if missing and members:
            yield f"The {part} split has no photos of {missing}, so its score leaves them out."
    if few := listed(f"{name} ({n})" for name, n in photos.counts.items() if n < FEW_PHOTOS):
        yield f"Scores are unreliable with under {FEW_PHOTOS} photos per class. Add more to {few}."


def _first(lines: list[str], most: int | None) -> list[str]:
    if most is None or len(lines) <= most + 1:
        return lines
    return [*lines[:most], f"... and {len(lines) - most:,} more (`course inspect` lists them all)"]
