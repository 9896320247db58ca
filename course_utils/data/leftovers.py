"""Says what in a folder of photos was not used."""

import posixpath
from collections.abc import Iterable

from course_utils.data.label_tables import TABLES, may_hold_labels
from course_utils.data.layouts import Layout
from course_utils.data.scanning import Scan
from course_utils.data.splits import Photo
from course_utils.data.wording import listed

_DOCUMENTS = ("", ".txt", ".md", ".xml", ".yaml", ".pdf", ".py", ".ipynb")


def left_out(scan: Scan, layout: Layout) -> Iterable[str]:
    """Name the folders with no photos, except inside a class, and the photos with no class."""
    in_classes = set(map(posixpath.dirname, scan.digests.keys() - set(layout.unlabelled)))
    for folder in _empty_folders(scan):
        if posixpath.dirname(folder) not in in_classes:
            yield f"The folder {folder} has no usable photos, and is left out."
    if layout.unlabelled:
        count, names = len(layout.unlabelled), listed(layout.unlabelled)
        yield f"Photos with no class are left out of training and scoring ({count:,}): {names}."


def missed_classes(scan: Scan) -> Iterable[str]:
    """Name what may have been meant to give classes, and gave none."""
    if folders := listed(_empty_folders(scan)):
        yield f"There are no usable photos in {folders}."
    if faults := skipped_examples(failed_photos(scan, [])):
        yield f"Skipped: {faults}."
    if tables := listed(filter(may_hold_labels, scan.skipped)):
        yield (
            f'If the classes are in {tables}, save it as "CSV UTF-8", with a column of the '
            'exact file names and a column named "label".'
        )


def skipped_examples(skipped: dict[str, str]) -> str:
    """The first file with each fault, and that fault."""
    examples = {why: name for name, why in reversed(skipped.items())}
    return listed((f"{name} {why[:-1]}" for why, name in examples.items()), "; ")


def _empty_folders(scan: Scan) -> list[str]:
    """The outermost folders that have no usable photo anywhere inside."""
    in_use = {"", *(folder for name in scan.digests for folder in _folders_above(name))}
    return [f for f in scan.folders if f not in in_use and posixpath.dirname(f) in in_use]


def _folders_above(name: str) -> Iterable[str]:
    while name := posixpath.dirname(name):
        yield name


def failed_photos(scan: Scan, labelled: Iterable[Photo]) -> dict[str, str]:
    """A licence or a table beside the classes is no failed photo."""
    with_photos = {posixpath.dirname(photo.name) for photo in labelled}

    def is_document(name: str) -> bool:
        folder, suffix = posixpath.dirname(name), posixpath.splitext(name)[1].lower()
        return suffix in (*TABLES, ".json") or (suffix in _DOCUMENTS and folder not in with_photos)

    return {
        name: reason
        for name, reason in sorted(scan.skipped.items())
        if not reason.startswith(("is not an image", "is empty")) or not is_document(name)
    }
