"""Tells segmentation masks from the photos that they belong to."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import PurePosixPath

import numpy as np
from PIL import Image

_WORDS = r"(masks?|seg|segmentation\w*|trimaps?|annotations?|labels?|gt|ground.?truth)"
_SUFFIX = re.compile(rf"[ ._-]{_WORDS}([_-]\d+)?$", re.I)
_FOLDER = re.compile(rf"(^|[/ _-]){_WORDS}(/|$)", re.I)


def is_flat(image: Image.Image) -> bool:
    """Whether nearly all of it is in a few shades."""
    shades = np.reshape(image.convert("L").histogram(), (32, 8)).sum(axis=1)
    return bool(np.sort(shades)[-4:].sum() > 0.9 * shades.sum())


def find_masks(names: Iterable[str], flat: Collection[str]) -> list[str]:
    """A mask is named after a photo, and has two of three signs: beside it, flat, called a mask."""
    by_stem = defaultdict(list)
    for path in (paths := [PurePosixPath(name) for name in names]):
        by_stem[path.stem].append(path)

    def is_mask(path: PurePosixPath) -> bool:
        stem = _SUFFIX.sub("", path.stem)
        return (stem != path.stem or str(path) in flat) and any(
            (photo.parent == path.parent)
            + (str(path) in flat and str(photo) not in flat)
            + (stem != path.stem or _in_mask_folder(path) > _in_mask_folder(photo))
            >= 2
            for photo in by_stem.get(stem, [])
            if photo != path
        )

    return [str(path) for path in paths if is_mask(path)]


def _in_mask_folder(path: PurePosixPath) -> bool:
    return bool(_FOLDER.search(str(path.parent)))
