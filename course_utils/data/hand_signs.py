"""Photos of hands signing 0 to 9, for practice: a folder for each class, and the same as arrays.

A student's ten photos have neighbouring file numbers. The parts are cut in that order, so that a
model is scored on hands that it has not seen.
"""

from pathlib import Path

import numpy as np

from course_utils.data.arrays import Labelled
from course_utils.data.images import photo_pixels
from course_utils.runtime.paths import SHIPPED_DATA

FOLDER = SHIPPED_DATA / "hand_signs"
LABELS = [str(sign) for sign in range(10)]
_PARTS = {"train": slice(1_200), "validation": slice(1_200, 1_600), "held out": slice(1_600, None)}


def files(part: str) -> list[Path]:
    """The photos of "train", "validation" or "held out"."""
    return sorted(FOLDER.glob("*/*.jpg"), key=lambda file: (file.name, file))[_PARTS[part]]


def _arrays(part: str, size: int) -> Labelled:
    photos = files(part)
    labels = np.array([LABELS.index(photo.parent.name) for photo in photos], np.uint8)
    return np.stack([photo_pixels(photo, size) for photo in photos]), labels


def train_and_validation(size: int = 48) -> tuple[Labelled, Labelled]:
    """1,200 photos to train on and 400 to choose with, as (n, size, size, 3)."""
    return _arrays("train", size), _arrays("validation", size)


def held_out(size: int = 48) -> Labelled:
    """The other 462, on which the exercises' checks score a model."""
    return _arrays("held out", size)
