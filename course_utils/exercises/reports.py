"""Checks what a learner reports about their model against what the model does."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.stats import binomtest

from course_utils.data.arrays import Labelled
from course_utils.exercises.checking import Wrong, require
from course_utils.exercises.models import outputs_of

ROUNDING = 0.0051  # an interval may be given to two decimals


def require_report(
    model: Any, examples: Labelled, part: str, interval: Any, weakest: Any, names: Sequence[str]
) -> str:
    """`interval` is for the accuracy on these examples, and `weakest` has the lowest recall."""
    images, labels = examples
    right = outputs_of(model, images).argmax(axis=1) == labels
    result = binomtest(right.sum(), len(right))
    low, high = result.proportion_ci(method="wilson")
    require(np.shape(interval) == (2,), "`interval` should be two numbers: low, then high.")
    require(max(interval) <= 1.1, "Give the interval as fractions, not as percentages.")
    require(interval[0] < interval[1], "Give the low end of the interval first.")
    margin = 1.96 * right.std() / np.sqrt(len(right))
    usual_formulas = [
        (low, high),
        right.mean() + np.array([-margin, margin]),
        result.proportion_ci(),
    ]
    if not any(np.allclose(interval, ends, rtol=0, atol=ROUNDING) for ends in usual_formulas):
        require(
            abs(np.mean(interval) - right.mean()) < 2 * ROUNDING,
            f"The interval should lie around this model's accuracy on the {part} set, "
            f"which is {right.mean():.1%}. Did you score another set, or an earlier model?",
        )
        raise Wrong(
            f"The interval has the wrong width. It is a 95% one, on {len(right):,} examples."
        )
    recalls = np.array([right[labels == label].mean() for label in range(len(names))])
    label = list(names).index(weakest) if isinstance(weakest, str) and weakest in names else weakest
    require(
        np.ndim(label) == 0 and label in range(len(names)) and not isinstance(label, float),
        "`weakest` should be one class: its label, and not its recall.",
    )
    require(
        recalls[label] == recalls.min(),
        f"Class {names[label]} has a recall of {recalls[label]:.0%} on the {part} set, and another "
        "class has a lower one. Recall is the share of a class's own examples that are found.",
    )
    return (
        f"It gets {right.mean():.1%} on the {part} set (between {low:.1%} and {high:.1%}), "
        f"but finds only {recalls.min():.0%} of class {names[label]}."
    )
