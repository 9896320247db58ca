"""Checks for lesson 10."""

from typing import Any

import numpy as np

from course_utils.exercises.checking import require


def class_weights(answer: Any) -> str:
    counts = np.array([60, 20, 10])
    got = answer(np.repeat([0, 1, 2], counts))
    require(isinstance(got, dict) and set(got) == {0, 1, 2}, "Return {class: weight}, for each.")
    totals = counts * [got[0], got[1], got[2]]
    require(got[2] > got[0], "The rare class should get the larger weight.")
    require(np.allclose(totals, totals[0]), f"The classes' totals differ: {totals.round(2)}.")
    require(
        np.isclose(totals.sum(), 90), f"The average photo weighs {totals.sum() / 90:.2g}, not 1."
    )
    return "Now ignoring a rare class costs as much as ignoring a common one."


def near_copies(answer: Any) -> str:
    angles = np.array([0, 1.0, 0.05, 2.0, 1.3])
    features = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    for threshold, wanted in ((0.99, [(0, 2)]), (0.9, [(0, 2), (1, 4)])):
        got = sorted((int(i), int(j)) for i, j in answer(features, threshold))
        require(all(i != j for i, j in got), "Every photo is like itself. Leave those pairs out.")
        require(all(i < j for i, j in got), "Give each pair once, with the smaller number first.")
        require(got == wanted, f"Above {threshold} the pairs are {wanted}, not {got}.")
    return "To use it on real features, first divide each row by its `np.linalg.norm`."


def cover(answer: Any) -> str:
    image = np.zeros((10, 12, 3), np.uint8)
    got = np.asarray(answer(image, 2, 5, 3))
    require(not image.any(), "You painted on the original. Work on a copy.")
    require(got.shape == image.shape, "Return the whole image.")
    require(not (got[5:8, 2:5] == 128).all(), "Rows and columns are swapped. Rows come first.")
    image[2:5, 5:8] = 128
    require(
        np.array_equal(got, image), "Rows 2 to 4 and columns 5 to 7 should be 128, and no more."
    )
    return "Sliding such a square over a photo is a slow but direct way to see what matters."
