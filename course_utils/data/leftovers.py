"""Says what in a folder of photos was not used."""

import posixpath
from collections.abc import Iterable

from course_utils.data.label_tables import TABLES
from course_utils.data.layouts import Layout
from course_utils.data.scanning import Scan
from course_utils.data.splits import Photo
from course_utils.data.wording import listed

_DOCUMENTS = ("", ".txt", ".md", ".xml", ".yaml", ".pdf", ".py", ".ipynb")


def left_out(scan: Scan, layout: Layout) -> Iterable[str]:
    """Name the folders with no photos, except inside a class, and the photos with no class."""
    in_use = {"", *(folder for name in scan.digests for folder in _folders_above(name))}
    with_photos = set(map(posixpath.dirname, scan.digests.keys() - set(layout.unlabelled)))
    for folder in scan.folders:
        if folder not in in_use and posixpath.dirname(folder) in in_use - with_photos:
            yield f"The folder {folder} has no usable photos, and is left out."
    if layout.unlabelled:
        count, names = len(layout.unlabelled), listed(layout.unlabelled)
        yield f"Photos with no class are left out of training and scoring ({count:,}): {names}."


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
