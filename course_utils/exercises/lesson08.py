"""Checks for lesson 08."""

from typing import Any

import numpy as np

from course_utils.exercises.checking import require
from course_utils.exercises.models import require_classifier


def pool(answer: Any) -> str:
    grids = np.random.default_rng(0).random((2, 3, 4, 5))
    got = np.asarray(answer(grids))
    require(got.shape == (2, 5), f"{grids.shape} should become (2, 5), not {got.shape}.")
    require(np.allclose(got, grids.mean(axis=(1, 2))), "The shape is right. Now take the mean.")
    return "That is all that `GlobalAveragePooling2D` does. It has no parameters."


def nearest(answer: Any) -> str:
    features = np.array([[9.0, 9, 9], [5, -1, 2], [0, 0, 0], [2, 2.5, 1], [1, 7, 2]])
    got = answer(features, np.array([2.0, 2, 2]))
    require(np.ndim(got) == 0, "Return the row's position, as one number.")
    require(got != 0, "That is the farthest row, or the distances have been added into one.")
    require(got not in (1, 2), "Differences below zero count too: square them, or use a norm.")
    require(got == 3, f"Row 3 is the nearest, not row {got}.")
    return "Give a new photo its nearest neighbour's label, and you have a classifier."


def flower_head(answer: Any) -> str:
    require_classifier(answer, (1280,), 5)
    return f"{answer.count_params():,} parameters to train, in place of millions."
