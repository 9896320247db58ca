"""Finds photos that are the same picture, though saved again or resized."""

from collections import Counter, defaultdict
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.cluster.hierarchy import DisjointSet
from scipy.spatial import KDTree

from course_utils.data.images import squash
from course_utils.data.splits import Photo
from course_utils.data.wording import listed
from course_utils.runtime import CourseError

SIDE = 32
DECODE_SIDE = 2 * SIDE
_NEIGHBOURS = 9


def thumbnail(image: Image.Image) -> NDArray[np.uint8]:
    return np.asarray(squash(image, SIDE, SIDE).convert("RGB"))


def match_thumbnails(thumbnails: NDArray[np.uint8]) -> list[int]:
    """Number the pictures so that those that look the same share a number."""
    count = len(thumbnails)
    # Comparing each with only its nearest few in a 4x4 sketch keeps the work about linear.
    blocks = thumbnails.reshape(count, 4, SIDE // 4, 4, -1)
    sketches = blocks.mean(axis=(2, 4), dtype=np.float32).reshape(count, -1)
    _, nearest = KDTree(sketches).query(sketches, _NEIGHBOURS, eps=1, distance_upper_bound=10)
    looks = DisjointSet(range(count))
    for index, others in enumerate(nearest):
        others = others[(others < count) & (others != index)]
        if len(others):
            same = others[_are_copies(thumbnails[others], thumbnails[index].astype(np.float32))]
            for other in same.tolist():
                looks.merge(index, other)
    return [looks[index] for index in range(count)]


def _are_copies(others: NDArray[np.uint8], picture: NDArray[np.float32]) -> NDArray[np.bool_]:
    """Saving again changes a picture slightly all over. Another subject changes a part of it."""
    gaps = np.abs(others - picture).reshape(len(others), -1)
    typical = np.sqrt((gaps**2).mean(axis=1))
    contrast = (picture - picture.mean(axis=(0, 1))).std()
    slight = typical < 0.12 * contrast
    return np.asarray(slight & (gaps.max(axis=1) <= np.minimum(4 + 6 * typical, 35)))


def group_copies(
    given: dict[Photo, str], thumbnails: Mapping[str, NDArray[np.uint8]], warnings: list[str]
) -> list[list[Photo]]:
    """Group the photos that show one picture, and keep each group to its earliest given part."""
    by_digest = defaultdict(list)
    for photo in given:
        by_digest[photo.digest].append(photo)
    distinct = []
    for same in by_digest.values():
        names = listed(photo.name for photo in same)
        if len({photo.label for photo in same}) > 1:
            warnings.append(f"The same photo is under different classes, and is left out: {names}.")
            continue
        if len(same) > 1:
            warnings.append(
                f"The same photo appears {len(same)} times. Only the first is used: {names}."
            )
        distinct.append(same[0])
    if not distinct:
        raise CourseError("Every photo is under more than one class. Keep each in one folder only.")

    by_look = defaultdict(list)
    looks = match_thumbnails(np.stack([thumbnails[photo.name] for photo in distinct]))
    for photo, look in zip(distinct, looks, strict=True):
        by_look[look].append(photo)
    sizes = Counter(photo.label for photo in distinct)
    groups = []
    for alike in by_look.values():
        names = listed(photo.name for photo in alike)
        # So large a share of a class comes from a fixed camera, and could not be split as one.
        size = sizes[alike[0].label]
        if len(alike) > max(6, size / 4) or (len(alike) > 2 and len(alike) >= size - 1):
            groups += [[photo] for photo in alike]
            warnings.append(
                f"{len(alike):,} photos look nearly alike, like frames of a video: {names}. "
                "Scores will be too high unless they all stay in one split. Lesson 10 does that."
            )
            continue
        groups.append([photo for photo in alike if given[photo] == given[alike[0]]])
        if len({photo.label for photo in alike}) > 1:
            warnings.append(f"These photos look the same, but are in different classes: {names}.")
        if len(groups[-1]) < len(alike):
            warnings.append(
                f"These photos look the same, but are in different splits: {names}. "
                f"Only the copies in the {given[alike[0]]} split are used."
            )
    return groups
