"""Checks for lesson 03."""

from typing import Any

import numpy as np

from course_utils.exercises.checking import require


def cross_entropy(answer: Any) -> str:
    probabilities = np.array([[0.7, 0.2, 0.1], [0.1, 0.1, 0.8], [0.5, 0.25, 0.25], [0.3, 0.6, 0.1]])
    got, wanted = (
        answer(probabilities, np.array([0, 2, 1, 2])),
        -np.log([0.7, 0.8, 0.25, 0.1]).mean(),
    )
    require(np.ndim(got) == 0, "Return one number: the mean over the images.")
    require(got > 0, "A loss is positive. Is the minus sign missing?")
    require(not np.isclose(got, 4 * wanted), "That is the sum. Take the mean.")
    require(
        np.isclose(got, wanted),
        f"It should be {wanted:.3f}, not {got:.3f}. From each row take the true label's "
        "probability, even where it is not the largest, and take logs before the mean.",
    )
    return 'That is what Keras computes for "sparse_categorical_crossentropy".'


def stopping_epoch(answer: Any) -> str:
    cases = [
        ([0.9, 0.5, 0.6, 0.7, 0.4, 0.3], 2, 4, "Epoch 2 is best, and 3 and 4 fail to beat it."),
        ([0.9, 0.5, 0.8, 0.7, 0.6, 0.1], 3, 5, "Compare with the best so far, not with the last."),
        ([0.9, 1.0, 0.5, 0.6, 0.4, 0.5, 0.6, 0.7], 2, 7, "A new best starts the count again."),
        ([0.9, 0.8, 0.7], 2, 3, "It never stops early, so return the last epoch."),
    ]
    for losses, patience, wanted, why in cases:
        got = answer(losses, patience)
        require(got == wanted, f"{losses} with patience {patience}: {wanted}, not {got}. {why}")
    return "Patience keeps one unlucky epoch from ending a good run."


def my_rate(answer: Any) -> str:
    rate, path = float(answer), [0.0]
    require(0 < rate < 1000, "Try a small positive number.")
    for _ in range(10):
        path.append(path[-1] - rate * 40 * (path[-1] - 3))
    story = f"The weight went {', '.join(f'{w:.3g}' for w in path[:5])} ... {path[-1]:.4g}."
    miss = abs(path[-1] - 3)
    require(miss < 3, f"{story} Too large: each step overshoots by more than the last.")
    require(miss <= 0.01 or max(path) > 3, f"{story} Too small: the right way, but too slowly.")
    require(miss <= 0.01, f"{story} A little too large: it bounces from side to side.")
    return story
