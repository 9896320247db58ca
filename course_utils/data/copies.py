"""Finds photos that are the same picture, though saved again or resized."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from course_utils.data.images import squash

SIDE = 16
DECODE_SIDE = 4 * SIDE
# More matches than this are frames from a fixed camera or the like, and not copies.
MOST_COPIES = 8
_MEAN_GAP = 0.045  # the typical difference between copies, as a share of the picture's contrast
_WIDEST_GAP = 14  # and the largest, in levels out of 255


def thumbnail(image: Image.Image) -> NDArray[np.uint8]:
    return np.asarray(squash(image, SIDE, SIDE).convert("RGB"))


def match_thumbnails(thumbnails: NDArray[np.uint8]) -> NDArray[np.int32]:
    """Number the pictures so that those that look the same share a number."""
    count = len(thumbnails)
    # Comparing each with only its nearest few in a 4x4 sketch keeps the work about linear.
    blocks = thumbnails.reshape(count, 4, SIDE // 4, 4, -1)
    sketches = blocks.mean(axis=(2, 4), dtype=np.float32).reshape(count, -1)
    _, nearest = KDTree(sketches).query(sketches, MOST_COPIES + 1, eps=1, distance_upper_bound=10)
    pairs = [np.empty((2, 0), int)]
    for index, others in enumerate(nearest):
        others = others[(others < count) & (others != index)]
        if len(others):
            picture = thumbnails[index].astype(np.float32)
            gaps = np.abs(thumbnails[others] - picture).reshape(len(others), -1)
            contrast = (picture - picture.mean(axis=(0, 1))).std()
            close = np.sqrt((gaps**2).mean(axis=1)) < _MEAN_GAP * contrast
            same = others[close & (gaps.max(axis=1) <= _WIDEST_GAP)]
            pairs.append(np.stack([np.full_like(same, index), same]))
    first, second = np.hstack(pairs)
    links = coo_array((np.ones(len(first)), (first, second)), shape=(count, count))
    return np.asarray(connected_components(links, directed=False)[1])
