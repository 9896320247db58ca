"""Checks for lesson 04."""

from typing import Any

import numpy as np

from course_utils.data import hand_signs
from course_utils.exercises.checking import require
from course_utils.exercises.models import require_accuracy
from course_utils.exercises.reports import require_report


def margin(answer: Any) -> str:
    for accuracy, count in ((0.5, 100), (0.9, 3600), (0.75, 420), (0.99, 10_000)):
        got, wanted = answer(accuracy, count), 1.96 * np.sqrt(accuracy * (1 - accuracy) / count)
        require(not np.isclose(got, 100 * wanted), "Give a fraction, not a percentage.")
        require(not np.isclose(got * 1.96, wanted), "Nearly: the factor of 1.96 is missing.")
        require(
            np.isclose(got, wanted, rtol=0.005),
            f"For {accuracy} on {count} it should be {wanted:.4f}, not {got:.4f}. "
            "Is all of the fraction inside the square root?",
        )
    return "To halve a margin you need four times the examples."


def balanced_accuracy(answer: Any) -> str:
    for rows in (
        [[90, 0, 0], [4, 1, 0], [2, 2, 1]],
        [[8, 2], [15, 15]],
        [[5, 0, 0, 0], [1, 8, 1, 0], [0, 9, 1, 0], [2, 0, 0, 18]],
    ):
        matrix = np.array(rows)
        got, recalls = answer(matrix.copy()), matrix.diagonal() / matrix.sum(axis=1)
        require(np.ndim(got) == 0, "That is one number for each class. Take their mean.")
        require(
            not np.isclose(got, matrix.trace() / matrix.sum()),
            "That is plain accuracy, which the large class dominates.",
        )
        require(
            not np.isclose(got, np.mean(matrix.diagonal() / matrix.sum(axis=0))),
            "That is the mean precision. Sum along rows.",
        )
        require(
            np.isclose(got, recalls.mean()),
            f"The mean of the recalls {recalls} is {recalls.mean():.3f}, not {got:.3f}. "
            "Work them out from the function's own `confusion`.",
        )
    return "On one of the check's matrices, plain accuracy is 92% and balanced accuracy only 47%."


def when_sure(answer: Any) -> str:
    first = np.array([0.95, 0.125, 0.75, 0.55, 0.4, 0.99, 0.625, 0.45])
    probabilities, labels = np.stack([first, 1 - first], 1), np.array([0, 1, 0, 1, 0, 1, 0, 0])
    for threshold, kept, right in ((0.7, 4, 3), (0.9, 2, 1), (0.625, 5, 4), (0.5, 8, 4)):
        got, wanted = answer(probabilities, labels, threshold), (kept / 8, right / kept)
        require(np.shape(got) == (2,), "Return two numbers: the share kept, and their accuracy.")
        require(not np.allclose(got, wanted[::-1]), "Swap the two: the share kept comes first.")
        require(not np.allclose(got, np.multiply(wanted, 100)), "Give fractions, not percentages.")
        require(got[0] <= 1, "Return the share kept, from 0 to 1, and not the count.")
        require(
            np.isclose(got[0], wanted[0]),
            f"{kept} of 8 are at or above {threshold}; you kept {got[0]:.0%}. Take each "
            "row's largest number from the function's own `probabilities`, and compare with `>=`.",
        )
        require(
            np.isclose(got[1], wanted[1]),
            f"{right} of the {kept} kept are right, but you got {got[1]:.0%}.",
        )
    return (
        "A higher threshold gives fewer mistakes, but more work for people. "
        "Choose it on validation data."
    )


def hands(model: Any, interval: Any, weakest: Any) -> str:
    training, validation = hand_signs.train_and_validation(32)
    require_accuracy(model, training, hand_signs.held_out(32), 0.72)
    return require_report(model, validation, "validation", interval, weakest, hand_signs.LABELS)
