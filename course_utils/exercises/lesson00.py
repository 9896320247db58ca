"""Checks for lesson 00."""

from typing import Any

import numpy as np

from course_utils.exercises.checking import require


def count_mistakes(answer: Any) -> str:
    rng = np.random.default_rng(0)
    for count, mistakes in ((5, 2), (3, 0), (4, 4), (9, 3), (8, 1)):
        labels = rng.integers(0, 10, count)
        answers = (labels + rng.integers(1, 10, count) * (rng.permutation(count) < mistakes)) % 10
        got = answer(answers.copy(), labels.copy())
        require(not callable(got), "The brackets are missing: write `.sum()`, and not `.sum`.")
        require(np.ndim(got) == 0, "That is a whole array. Add it up to get one number.")
        require(got != count - mistakes, "That counts the right answers, not the wrong ones.")
        require(not 0 < got < 1, "That is a fraction. Count the mistakes with `.sum()`.")
        require(got == mistakes, f"{answers} against {labels} has {mistakes} mistakes, not {got}.")
    return "Comparing whole arrays at once is how we will count everything."
