"""Checks for lesson 10."""

from typing import Any

import numpy as np

from course_utils.data import clothes
from course_utils.exercises.checking import require
from course_utils.exercises.models import accuracy_of, require_accuracy


def class_weights(answer: Any) -> str:
    rng = np.random.default_rng(0)
    for counts in map(np.array, ([60, 20, 10], [3, 11], [8, 30, 2, 15, 6])):
        classes = range(len(counts))
        got = answer(rng.permutation(np.repeat(classes, counts)))
        require(
            isinstance(got, dict) and set(got) == set(classes),
            f"Return a dictionary with a weight for each class. Here there are {len(counts)}.",
        )
        totals = counts * [got[label] for label in classes]
        rare, common = got[counts.argmin()], got[counts.argmax()]
        require(rare > common, "The rare class should get the larger weight.")
        require(
            np.allclose(totals, totals[0], rtol=0.01),
            f"With {counts} photos, the classes' totals differ: {totals.round(2)}.",
        )
        mean = totals.sum() / counts.sum()
        require(
            np.isclose(mean, 1, rtol=0.01),
            f"The classes are balanced, but the average photo weighs {mean:.2g}, not 1. The "
            "weights of each class's photos should add up to `len(labels) / len(counts)`.",
        )
    return "Now ignoring a rare class costs as much as ignoring a common one."


def near_copies(answer: Any) -> str:
    for angles, threshold, wanted in (
        ([0, 1, 0.05, 2, 1.3], 0.99, [(0, 2)]),
        ([0, 1, 0.05, 2, 1.3], 0.9, [(0, 2), (1, 4)]),
        ([2, 0, 0, 3.1, 0.1, 4], 0.95, [(1, 2), (1, 4), (2, 4)]),
        ([0, 1, 2], 0.8, []),
    ):
        pairs = list(answer(np.stack([np.cos(angles), np.sin(angles)], axis=1), threshold))
        require(
            all(np.shape(pair) == (2,) for pair in pairs),
            "Return a list of pairs (i, j). `np.argwhere` gives pairs, and `np.where` does not.",
        )
        got = sorted((int(i), int(j)) for i, j in pairs)
        require(all(i != j for i, j in got), "Every photo is like itself. Leave those pairs out.")
        require(all(i < j for i, j in got), "Give each pair once, with the smaller number first.")
        require(got == wanted, f"Above {threshold} the pairs are {wanted}, not {got}.")
    return "To use it on real features, first divide each row by its `np.linalg.norm`."


def cover(answer: Any) -> str:
    rng = np.random.default_rng(0)
    for row, column, side in ((2, 5, 3), (6, 0, 4), (0, 3, 1)):
        image = rng.integers(0, 100, (10, 12, 3), np.uint8)
        wanted, swapped = image.copy(), image.copy()
        got = np.asarray(answer(image, row, column, side))
        require(np.array_equal(image, wanted), "You painted on the original. Work on a copy.")
        require(got.shape == image.shape, "Return the whole image.")
        wanted[row : row + side, column : column + side] = 128
        swapped[column : column + side, row : row + side] = 128
        require(not np.array_equal(got, swapped), "Rows and columns are swapped. Rows come first.")
        require(
            np.array_equal(got, wanted),
            f"Rows {row} to {row + side - 1} and columns {column} to {column + side - 1} should "
            "be 128, and the rest should be unchanged.",
        )
    return "To try it on a photo: `grad_cam(cover(pixels[0], 40, 40, 60)[None])` is its new map."


def bursts(held_back: Any, model: Any, estimate: Any) -> str:
    held_back = np.asarray(held_back)
    require(
        held_back.shape == (4000,) and held_back.dtype == bool,
        "`held_back` should be True or False for each of the 4,000 pictures.",
    )
    require(
        0.095 <= held_back.mean() <= 0.405,
        f"You hold back {held_back.mean():.0%} of the pictures. Make it 10% to 40%.",
    )
    shots = held_back.reshape(4, -1)
    tested = shots.all(axis=0)
    torn = int((shots.any(axis=0) & ~tested).sum())
    require(
        not torn,
        f"That is a leak: {torn} items have pictures in both sets. Choose by `item` instead.",
    )
    images, labels = (part[:1000] for part in clothes.train_and_validation()[0])
    training = images[~tested], labels[~tested]
    accuracy = require_accuracy(model, training, clothes.held_out(), 0.75, "Train for more epochs.")
    require(
        np.ndim(estimate) == 0 and 0 <= estimate <= 1,
        "`estimate` should be one number from 0 to 1: the accuracy, without the loss.",
    )
    on_held_back = accuracy_of(model, images[tested], labels[tested])
    require(
        abs(estimate - on_held_back) < 0.04,
        f"Your estimate is {estimate:.0%}, but the model gets about {on_held_back:.0%} of the "
        "held-back pictures right. Measure it on those. Did you give the loss instead?",
    )
    chance = 2.5 * np.sqrt(accuracy * (1 - accuracy) * (1 / tested.sum() + 1 / 1000))
    require(
        estimate < accuracy + chance,
        f"You estimate {estimate:.0%}, and new clothes give {accuracy:.0%}. Did the model train on "
        "the held-back pictures too? Give `fit` only `images[~held_back]`.",
    )
    return f"You estimated {estimate:.0%}, and new clothes give {accuracy:.0%}. That is close."
