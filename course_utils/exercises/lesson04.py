"""Checks for lesson 04."""

from typing import Any

import numpy as np

from course_utils.exercises.checking import require


def margin(answer: Any) -> str:
    for accuracy, count, wanted in ((0.5, 100, 0.098), (0.9, 3600, 0.0098)):
        got = answer(accuracy, count)
        require(not np.isclose(got * 1.96, wanted), "Nearly: the factor of 1.96 is missing.")
        require(
            np.isclose(got, wanted, rtol=0.005),
            f"For {accuracy} on {count} it should be {wanted}, not {got:.4f}. "
            "Is all of the fraction inside the square root?",
        )
    return "To halve a margin you need four times the examples."


def balanced_accuracy(answer: Any) -> str:
    got = answer(np.array([[90, 0, 0], [4, 1, 0], [1, 1, 3]]))
    require(np.ndim(got) == 0, "That is one number for each class. Take their mean.")
    require(not np.isclose(got, 0.94), "That is plain accuracy, which the large class dominates.")
    require(not np.isclose(got, 0.8158, atol=1e-3), "That is the mean precision. Sum along rows.")
    require(np.isclose(got, 0.6), f"Recalls of 1, 0.2 and 0.6 should give 0.6, not {got:.3f}.")
    return "On the check's matrix, plain accuracy is 94% and balanced accuracy only 60%."


def when_sure(answer: Any) -> str:
    first = np.array([0.95, 0.125, 0.75, 0.55, 0.4, 0.99, 0.6, 0.45])
    got = answer(np.stack([first, 1 - first], 1), np.array([0, 1, 0, 1, 0, 1, 0, 0]), 0.75)
    require(np.shape(got) == (2,), "Return two numbers: the share kept, and their accuracy.")
    require(got[0] <= 1, "Return the share kept, from 0 to 1, and not the count.")
    require(
        np.isclose(got[0], 0.5), f"4 of 8 are at or above the threshold; you kept {got[0]:.0%}."
    )
    require(np.isclose(got[1], 0.75), f"3 of the 4 kept are right, but you got {got[1]:.0%}.")
    return "A higher threshold buys accuracy with human time. Choose it on the validation set."
