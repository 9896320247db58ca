"""Checks for lesson 01."""

from typing import Any

import numpy as np

from course_utils.exercises.checking import require


def prepare(answer: Any) -> str:
    for count, brightest in ((3, 255), (5, 100)):
        images = np.random.default_rng(0).integers(0, brightest + 1, (count, 28, 28), np.uint8)
        got = np.asarray(answer(images.copy()))
        wanted = (count, 28, 28, 1)
        require(got.shape == wanted, f"The shape is {got.shape}, and should be {wanted}.")
        require(got.dtype == np.float32, f"The type is {got.dtype}, and should be float32.")
        require(
            np.allclose(got[..., 0], images / 255),
            f"A pixel of {brightest} became {got.max():.4g}, and should be {brightest / 255:.4g}.",
        )
    return "Shape, type and range are what Keras expects."


def split(answer: Any) -> str:
    for count in (100, 250):
        parts = answer(count)
        require(len(parts) == 2, "Return two arrays: `return training, validation`.")
        training, validation = (np.asarray(part).tolist() for part in parts)
        require(
            (len(training), len(validation)) == (0.8 * count, 0.2 * count),
            f"Of {count}, you put {len(training)} in training and {len(validation)} in validation.",
        )
        require(not {*training} & {*validation}, "Some examples are in both sets: that is a leak.")
        require({*training, *validation} == {*range(count)}, "Use every position exactly once.")
        require(
            min(validation) < count / 2 < max(validation),
            "The validation examples all come from one end. Shuffle before you cut.",
        )
        require(list(answer(count)[1]) == validation, "The split changes each time. Use `rng`.")
    return "Random, repeatable, and with no leak."


def make_batches(answer: Any) -> str:
    labels = np.arange(60)
    pipeline = answer(np.tile(labels[:, None, None], (1, 28, 28)), labels, 10)
    require(hasattr(pipeline, "as_numpy_iterator"), "Return a tf.data pipeline.")
    first, second = (list(pipeline.as_numpy_iterator()) for _ in range(2))
    require(isinstance(first[0], tuple), "Each item should be a pair of images and labels.")
    require(first[0][1].shape == (10,), "With `size=10`, a batch should hold 10 examples.")
    require(all((x[:, 0, 0] == y).all() for x, y in first), "Images and labels have come apart.")
    require(sorted(np.concatenate([y for _, y in first])) == list(labels), "Examples are missing.")
    require(
        {frozenset(y) for _, y in first} != {frozenset(y) for _, y in second},
        "Every epoch has the same batches. Shuffle before you batch.",
    )
    openers = [next(pipeline.as_numpy_iterator())[1].max() for _ in range(5)]
    require(max(openers) >= 45, "Late examples never come early. Give `shuffle` the whole count.")
    return "Every example once an epoch, in fresh company each time."
