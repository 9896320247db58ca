"""Checks for lesson 07."""

from collections.abc import Callable
from typing import Any

import numpy as np

from course_utils.data import clothes
from course_utils.exercises.checking import Wrong, require
from course_utils.exercises.files import open_file, require_file_accuracy


def download_size(answer: Callable[..., Any]) -> str:
    another = np.random.default_rng().integers(2, 9, (3, 2)).tolist()
    for shapes in ([[3, 3, 1, 8], [8]], [[5, 5, 2, 4], [4], [64, 10], [10]], [[7]], another):
        size, numbers = answer(shapes), sum(np.prod(shape) for shape in shapes)
        require(np.ndim(size) == 0, "Give one number: the total for all the arrays.")
        require(size != numbers, "That is how many numbers there are. Each takes 4 bytes.")
        require(size != 32 * numbers, "That is the size in bits. A byte is 8 bits.")
        require(
            size == 4 * numbers,
            f"For {shapes} you gave {size}, not {4 * numbers}. "
            "Multiply the sides within each shape, then add the arrays up.",
        )
    return "A million weights make 4 MB, which is why small models matter on a phone."


def prepare(answer: Callable[..., Any]) -> str:
    canvas = np.full((280, 280), 255, np.uint8)
    canvas[43:236, 104:127] = canvas[43:58, 104:215] = 0
    canvas[200:] = np.random.default_rng(0).integers(0, 256, (80, 280))
    means = canvas.reshape(28, 10, 28, 10).mean(axis=(1, 3))
    batch = np.asarray(answer(canvas), float)
    require(
        batch.size == 28 * 28,
        f"Your result has the shape {batch.shape}, and should hold 28 × 28 pixels, one for each "
        "block. Take the mean over the two axes of `blocks` that have length 10.",
    )
    require(
        batch.shape == (1, 28, 28, 1),
        f"The model takes a batch of one picture, of shape (1, 28, 28, 1). Yours is {batch.shape}.",
    )
    picture = batch[0, :, :, 0]
    require(
        not 0 < picture.max() <= 1, "Keep the pixels from 0 to 255: the model scales them itself."
    )
    require(
        not np.allclose(picture, means, atol=1),
        "The ink is still dark on light. The model learned light on dark, so invert it.",
    )
    require(
        np.allclose(picture, 255 - means, atol=1),
        "Each pixel should be 255 minus the mean of its 10 × 10 block, so that edges are grey.",
    )
    return "Those are the page's steps, in NumPy."


class _Labels(list[str]):
    """A list that explains itself when it is indexed like an array."""

    def __getitem__(self, position: Any) -> Any:
        if np.ndim(position):
            raise Wrong(
                "`labels` is a Python list, so it takes only one position at a time. "
                "Use a loop, or `[labels[i] for i in positions]`."
            )
        return super().__getitem__(position)


def top_three(answer: Callable[..., Any]) -> str:
    labels = ["pear", "apple", "plum", "fig", "lime"]
    for shares, wanted in (
        ([0.05, 0.2, 0.1, 0.5, 0.15], ["fig", "apple", "lime"]),
        ([0.3, 0.02, 0.6, 0.05, 0.03], ["plum", "pear", "fig"]),
        ([0.25, 0.02, 0.05, 0.08, 0.6], ["lime", "pear", "fig"]),
    ):
        given = list(answer(np.array(shares), _Labels(labels)))
        require(len(given) == 3, f"Give three labels. You gave {len(given)}.")
        require(
            all(isinstance(label, str) for label in given),
            "Give the labels themselves, not their positions or probabilities.",
        )
        require(given != wanted[::-1], "Those are the right three. Put the likeliest first.")
        require(
            given == wanted,
            f"For {shares} and {labels}, the likeliest are {wanted}. You gave {given}.",
        )
    return "That is how the app chooses its three bars."


def _as_on_the_page(image: Any) -> Any:
    """Ten times the size and dark on white, with a white dot in each block, as between strokes."""
    page = 255 - image.repeat(10, axis=0).repeat(10, axis=1)
    page[::10, ::10] = 255
    return page


def _without_dots(page: Any) -> Any:
    return page[1::10, 1::10].repeat(10, axis=0).repeat(10, axis=1)


def _suiting(scale: float, offset: float) -> Callable[[Any], Any]:
    """Change a page so that `Rescaling(scale, offset)` turns it into the right, inverted one."""
    return lambda page: (255 - page.astype(np.float32) - offset) / scale


def app_file(answer: Any) -> str:
    require(not hasattr(answer, "layers"), "That is a Keras model. Convert it with `to_tflite`.")
    invert = "Its `Rescaling` should turn 255 into 0, and 0 into 255."
    accuracy = require_file_accuracy(
        open_file(answer, (280, 280, 1), 10),
        clothes.held_out(),
        0.78,
        prepare=_as_on_the_page,
        faults={
            "It does better on light-on-dark pictures. Invert inside the model.": np.invert,
            "Take the mean of each block, and not its largest value.": _without_dots,
            f"It computes `x - 255`, and not `255 - x`. {invert}": _suiting(1, -255),
            f"It computes `-x`, and not `255 - x`. {invert}": _suiting(-1, 0),
            f"It divides by 255, which your trained model does again. {invert}": _suiting(
                -1 / 255, 1
            ),
        },
    )
    return f"{accuracy:.1%}, and any app can use this file with no preparation of its own."
