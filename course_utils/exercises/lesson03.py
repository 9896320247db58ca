"""Checks for lesson 03."""

from typing import Any

import numpy as np

from course_utils.data import clothes
from course_utils.exercises.checking import Wrong, require
from course_utils.exercises.models import require_clothes_accuracy


def cross_entropy(answer: Any) -> str:
    rng = np.random.default_rng(0)
    for count, classes in ((4, 3), (7, 10), (5, 5)):
        probabilities = rng.dirichlet(np.ones(classes), count)
        labels = rng.integers(0, classes, count)
        of_true_label = probabilities[np.arange(count), labels]
        got, wanted = answer(probabilities, labels), -np.log(of_true_label).mean()
        require(np.ndim(got) == 0, "Return one number: the mean over the images.")
        require(got > 0, "A loss is positive. Is the minus sign missing?")
        require(not np.isclose(got, count * wanted), "That is the sum. Take the mean.")
        require(
            not np.isclose(got, -np.log(of_true_label.mean())), "Take logs first, then the mean."
        )
        require(
            not np.isclose(got, -np.log(probabilities[:, labels]).mean()),
            "`[:, labels]` takes every label's column from every row. To take one number from "
            "each row, put `np.arange(len(labels))` in place of the `:`.",
        )
        require(
            not np.isclose(got * np.log([2, 10]), wanted).any(), "Use `np.log`, the natural log."
        )
        require(
            np.isclose(got, wanted),
            f"It should be {wanted:.3f}, not {got:.3f}. From each row take the true label's "
            "probability, even where it is not the largest, and then minus its log.",
        )
    return 'That is what Keras computes for "sparse_categorical_crossentropy".'


def stopping_epoch(answer: Any) -> str:
    cases = [
        ([0.9, 0.5, 0.6, 0.7, 0.4, 0.3], 2, 4, "Epoch 2 is best so far, and 3 and 4 are worse."),
        (
            [0.9, 0.5, 0.8, 0.7, 0.6, 0.1],
            3,
            5,
            "Compare with the best loss so far, not the previous one.",
        ),
        ([0.9, 1.0, 0.5, 0.6, 0.4, 0.5, 0.6, 0.7], 2, 7, "A new best starts the count again."),
        ([0.9, 0.8, 0.7], 2, 3, "It never stops early, so return the last epoch."),
        ([0.5, 0.6, 0.4, 0.3], 1, 2, "With a patience of 1, the first worse epoch stops it."),
        ([0.3, 0.4, 0.5, 0.4, 0.6, 0.7, 0.2], 4, 5, "The first epoch can be the best."),
    ]
    for losses, patience, wanted, why in cases:
        try:
            got = answer(losses, patience)
        except Wrong as error:
            if wanted < len(losses):
                raise
            raise Wrong(f"{error} It was given {losses} with patience {patience}. {why}") from error
        if got == wanted - 1:
            why = "You are one short. Epochs are counted from 1."
        require(
            got == wanted,
            f"{losses} with patience {patience} stops after epoch {wanted}, not {got}. {why}",
        )
    return "Patience keeps one unlucky epoch from ending a good run."


def my_rate(answer: Any) -> str:
    rate, path = float(answer), [0.0]
    require(0 < rate < 1000, "Try a small positive number.")
    for _ in range(10):
        path.append(path[-1] - rate * 40 * (path[-1] - 3))
    story = f"The weight went {', '.join(f'{w:.3g}' for w in path[:5])} ... {path[-1]:.4g}."
    miss = abs(path[-1] - 3)
    require(miss < 3, f"{story} Too large: it jumps over the best weight, and gets no closer.")
    require(
        miss <= 0.01 or max(path) > 3, f"{story} Too small: it moves the right way, but too slowly."
    )
    require(miss <= 0.01, f"{story} A little too large: it bounces from side to side.")
    return story


def careful(answer: Any) -> str:
    accuracy = require_clothes_accuracy(
        answer,
        clothes.with_wrong_labels()[0],
        0.76,
        "Look at the validation curve. If it was still rising, train for longer. If it had begun "
        "to fall, the model is overfitting: use dropout and `EarlyStopping`. If it stayed near "
        "10%, check that `validation_data` is `(x_val, y_val)`.",
        "Use dropout, and `EarlyStopping` with `restore_best_weights=True`.",
    )
    return f"{accuracy:.1%}, though only 70% of its training labels were right."
