"""Checks for lesson 00."""

from typing import Any

import numpy as np

from course_utils.exercises.checking import require


def count_mistakes(answer: Any) -> str:
    for answers, labels, mistakes in (([7, 2, 1, 0, 4], [7, 3, 1, 0, 9], 2), ([5], [5], 0)):
        got = answer(np.array(answers), np.array(labels))
        require(np.ndim(got) == 0, "That is a whole array. Add it up to get one number.")
        require(got != len(labels) - mistakes, "That counts the right answers, not the wrong ones.")
        require(got == mistakes, f"{answers} against {labels} has {mistakes} mistakes, not {got}.")
    return "Comparing whole arrays at once is how we will count everything."
