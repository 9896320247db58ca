"""Checks for lesson 01."""

from typing import Any

import numpy as np

from course_utils.exercises.checking import Wrong, require

_ENDLESS = -1  # tf.data.INFINITE_CARDINALITY


def average_of(answer: Any) -> str:
    rng = np.random.default_rng(0)
    for count, side, digit in ((12, 28, 3), (20, 5, 0), (9, 7, 1)):
        images = rng.integers(0, 256, (count, side, side), np.uint8)
        labels = rng.permutation(count) % 4
        got, chosen = np.asarray(answer(images.copy(), labels, digit)), images[labels == digit]
        require(
            got.shape != (side,) or not np.allclose(got, images[digit].mean(axis=0)),
            "`images[digit]` is one image, chosen by its position. Choose by label, with the mask "
            "`labels == digit`.",
        )
        require(
            got.shape == (side, side),
            f"The shape is {got.shape}, and should be that of one image, {(side, side)}. "
            "The axis that you name in `mean` is the one that disappears.",
        )
        require(not np.allclose(got, images.mean(axis=0)), "That is the mean of all the images.")
        require(not np.allclose(got, chosen.sum(axis=0)), "That is the sum. Take the mean.")
        require(
            np.allclose(got, chosen.mean(axis=0)),
            "That is not the mean of the right images. Keep those for which `labels == digit`.",
        )
    return "Try `show_images([average_of(images, labels, 3)], title='The average 3')`."


def prepare(answer: Any) -> str:
    for count, brightest in ((3, 255), (5, 100)):
        images = np.random.default_rng(0).integers(0, brightest + 1, (count, 28, 28), np.uint8)
        got = np.asarray(answer(images.copy()))
        wanted = (count, 28, 28, 1)
        require(got.shape == wanted, f"The shape is {got.shape}, and should be {wanted}.")
        worst = np.abs(got[..., 0] - images / 255).argmax()
        pixel, became = images.flat[worst], got.flat[worst]
        cure = (
            " `//` drops the fraction: use `/`."
            if np.array_equal(got[..., 0], images // 255)
            else ""
        )
        require(
            np.isclose(became, pixel / 255),
            f"A pixel of {pixel} became {became:.4g}, and should be {pixel / 255:.4g}.{cure}",
        )
        require(got.dtype == np.float32, f"The type is {got.dtype}, and should be float32.")
    return "Shape, type and range are what Keras expects."


def split(answer: Any) -> str:
    for count in (100, 250, 1_003):
        parts = answer(count)
        require(len(parts) == 2, "Return two arrays: `return training, validation`.")
        training, validation = (np.asarray(part).tolist() for part in parts)
        require(abs(len(training) - 0.2 * count) >= 1, "Swap the two: training comes first.")
        require(
            abs(len(training) - 0.8 * count) < 1 and len(training) + len(validation) == count,
            f"Of {count}, you put {len(training)} in training and {len(validation)} in validation.",
        )
        require(
            not {*training} & {*validation},
            "Some examples are in both sets. Shuffle only once, and cut that one array in two.",
        )
        require({*training, *validation} == {*range(count)}, "Use every position exactly once.")
        require(
            min(validation) < count / 2 < max(validation),
            "The validation examples all come from one end. Shuffle before you cut.",
        )
        require(
            len(set(np.diff(sorted(validation)))) > 3,
            "The validation examples follow a regular pattern, and so might the data. "
            "Choose them at random, with `rng`.",
        )
        require(list(answer(count)[1]) == validation, "The split changes each time. Use `rng`.")
    return "Random, repeatable, and with no leak."


def _epoch(pipeline: Any, count: int) -> list[Any]:
    batches = list(pipeline.take(10 * count).as_numpy_iterator())
    require(pipeline.cardinality() != _ENDLESS, "The pipeline never ends. Leave out `repeat`.")
    require(len(batches) < 10 * count, "Use the function's own `images` and `labels`.")
    require(batches, "The pipeline is empty.")
    return batches


def make_batches(answer: Any) -> str:
    for count, size in ((60, 10), (96, 8), (203, 25)):
        labels = np.arange(count)
        try:
            pipeline = answer(np.tile(labels[:, None, None], (1, 28, 28)), labels, size)
        except Wrong as error:
            require(
                "truth value" not in str(error),  # TensorFlow took the labels for its `name`
                "`from_tensor_slices` takes one pair, so it needs double brackets: "
                "`from_tensor_slices((images, labels))`.",
            )
            raise
        require(hasattr(pipeline, "as_numpy_iterator"), "Return a tf.data pipeline.")
        first, second = _epoch(pipeline, count), _epoch(pipeline, count)
        require(
            isinstance(first[0], tuple) and len(first[0]) == 2,
            "Each item should be a pair of images and labels.",
        )
        require(np.ndim(first[0][0]) > np.ndim(first[0][1]), "Swap the pair: images come first.")
        require(
            np.shape(first[0][1]) == (size,),
            f"With `size={size}`, a batch should hold {size} examples.",
        )
        pixels = np.concatenate([x[:, 0, 0] for x, _ in first]).ravel()
        served = np.concatenate([y for _, y in first])
        require(len(served) <= count, "Each example comes more than once. Leave out `repeat`.")
        require(
            sorted(served) == list(labels),
            "Some examples are missing. Keep the last, shorter batch too.",
        )
        require(sorted(pixels) == list(labels), "The pixels have changed. Leave them as they are.")
        require(np.array_equal(pixels, served), "The images no longer match their labels.")
        require(
            {frozenset(y) for _, y in first} != {frozenset(y) for _, y in second},
            "Every epoch has the same batches. Shuffle before you batch.",
        )
        latest = max(next(pipeline.as_numpy_iterator())[1].max() for _ in range(8))
        require(
            latest >= 0.8 * count,
            "Late examples never come early. Give `shuffle` the number of examples.",
        )
    return "Every example comes once per epoch, in a different batch each time."
