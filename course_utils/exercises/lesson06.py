"""Checks for lesson 06."""

from functools import cache
from typing import Any

import numpy as np

from course_utils.data import clothes, mnist
from course_utils.exercises.checking import Wrong, require
from course_utils.exercises.files import open_file, require_file_accuracy
from course_utils.export.bundle import open_bundle
from course_utils.export.convert import to_tflite
from course_utils.export.litert import LiteModel, load_interpreter


def read_digit(answer: Any) -> str:
    content = _reference_tflite()
    images = mnist.train_and_validation()[1][0][:10]
    interpreter = load_interpreter(content)
    try:
        got = [answer(interpreter, image) for image in images]
    except Wrong as error:
        require(
            "Dimension mismatch" not in str(error),
            "The interpreter wants a batch of one image, (1, 28, 28, 1). Use `image[None]`.",
        )
        raise
    require(
        np.size(got[0]) == 1, "That is all ten probabilities. Return the position of the largest."
    )
    given = interpreter.get_tensor(interpreter.get_input_details()[0]["index"])
    require(not 0 < given.max() <= 1, "The pixels got scaled twice: the model divides by 255 too.")
    wanted = LiteModel(content).predict(images).argmax(axis=1)
    require(
        np.array_equal(np.ravel(got), wanted),
        "The answers are not the model's. Did you `invoke()`?",
    )
    return "Those three steps are all that a phone app does."


@cache
def _reference_tflite() -> bytes:
    return to_tflite(open_bundle().load_keras())


def quantise(answer: Any) -> str:
    for weights, bits in (
        (np.array([0.72, -1.4, 0.33, 0.05, -0.59, 0.95]), 8),
        (np.array([0.72, -1.4, 0.33, 0.05, -0.59, 0.95]), 4),
        (np.array([[0.021, -0.004], [0.05, -0.031]]), 3),
        (np.array([3.3, -0.2, 7.5, -6.1]), 6),
    ):
        largest, steps = np.abs(weights).max(), 2 ** (bits - 1) - 1
        got, stored = np.asarray(answer(weights.copy(), bits)), np.round(weights / largest * steps)
        require(got.shape == weights.shape, "Return an array of the same shape as `weights`.")
        require(
            not np.allclose(got, stored), "Those are the stored steps. Multiply by the step again."
        )
        require(
            np.allclose(got, stored * largest / steps, atol=1e-4),  # the lesson prints 4 decimals
            f"With {bits} bits, each weight should go to the nearest multiple of "
            f"{largest / steps:.4f}: `np.abs(weights).max()`, divided by {steps}. "
            f"In Python that number is `2 ** {bits - 1} - 1`, with `**` and not `^`.",
        )
    return "No weight moves by more than half a step."


def agreement(answer: Any) -> str:
    rng = np.random.default_rng(0)
    for count, classes, same in ((4, 3, 3), (10, 5, 9), (7, 10, 2), (6, 2, 6)):
        picks = rng.integers(0, classes, count)
        other_picks = (picks + (np.arange(count) >= same)) % classes
        first, second = (
            0.6 * np.eye(classes)[chosen] + 0.4 * rng.dirichlet(np.ones(classes), count)
            for chosen in (picks, other_picks)
        )
        got = answer(first, second)
        require(np.ndim(got) == 0 and got <= 1, "Return one number, the share from 0 to 1.")
        require(got > 0, "The probabilities always differ a little. Compare the classes they pick.")
        require(
            np.isclose(got, same / count),
            f"They pick the same class in {same} rows of {count}, not in {got:.0%}. "
            "Use `==`, and check the axis.",
        )
    return "This works on any pictures, with or without labels."


def small_file(answer: Any) -> str:
    model = open_file(answer, (28, 28, 1), 10)
    digits, labels = mnist.train_and_validation()[1]
    require(
        np.mean(model.predict(digits[:200]).argmax(axis=1) == labels[:200]) < 0.5,
        "That file reads digits, and not clothes. Train a new model on `x_train` and `y_train`, "
        "export it, and convert its folder.",
    )
    require(
        len(answer) <= 40_000,
        f"The file has {len(answer):,} bytes, and must fit in 40,000. Quantise it if you have not. "
        "Otherwise use fewer filters, or pool again before the dense layer.",
    )
    accuracy = require_file_accuracy(model, clothes.held_out(), 0.83)
    return f"{accuracy:.1%} from {len(answer):,} bytes, scored through the file itself."
