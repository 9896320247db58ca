"""Finds photos that are the same picture, though saved again or resized."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from course_utils.data.images import squash

SIDE = 32
DECODE_SIDE = 2 * SIDE
_NEIGHBOURS = 9


def thumbnail(image: Image.Image) -> NDArray[np.uint8]:
    return np.asarray(squash(image, SIDE, SIDE).convert("RGB"))


def match_thumbnails(thumbnails: NDArray[np.uint8]) -> NDArray[np.int32]:
    """Number the pictures so that those that look the same share a number."""
    count = len(thumbnails)
    # Comparing each with only its nearest few in a 4x4 sketch keeps the work about linear.
    blocks = thumbnails.reshape(count, 4, SIDE // 4, 4, -1)
    sketches = blocks.mean(axis=(2, 4), dtype=np.float32).reshape(count, -1)
    _, nearest = KDTree(sketches).query(sketches, _NEIGHBOURS, eps=1, distance_upper_bound=10)
    pairs = [np.empty((2, 0), int)]
    for index, others in enumerate(nearest):
        others = others[(others < count) & (others != index)]
        if len(others):
            same = others[_are_copies(thumbnails[others], thumbnails[index].astype(np.float32))]
            pairs.append(np.stack([np.full_like(same, index), same]))
    first, second = np.hstack(pairs)
    links = coo_array((np.ones(len(first)), (first, second)), shape=(count, count))
    return np.asarray(connected_components(links, directed=False)[1])


def _are_copies(others: NDArray[np.uint8], picture: NDArray[np.float32]) -> NDArray[np.bool_]:
    """Saving again changes a picture slightly all over. Another subject changes a part of it."""
    gaps = np.abs(others - picture).reshape(len(others), -1)
    typical = np.sqrt((gaps**2).mean(axis=1))
    contrast = (picture - picture.mean(axis=(0, 1))).std()
    slight = typical < 0.12 * contrast
    return np.asarray(slight & (gaps.max(axis=1) <= np.minimum(4 + 6 * typical, 35)))
