"""Checks for lesson 06."""

from functools import cache
from typing import Any

import numpy as np

from course_utils.data import mnist
from course_utils.exercises.checking import require
from course_utils.export.bundle import open_bundle
from course_utils.export.convert import to_tflite
from course_utils.export.litert import LiteModel, load_interpreter


def read_digit(answer: Any) -> str:
    content = _reference_tflite()
    images = mnist.train_and_validation()[1][0][:10]
    interpreter = load_interpreter(content)
    got = [answer(interpreter, image) for image in images]
    require(np.ndim(got[0]) == 0, "That is all ten probabilities. Return the position of the best.")
    given = interpreter.get_tensor(interpreter.get_input_details()[0]["index"])
    require(not 0 < given.max() <= 1, "The pixels got scaled twice: the model divides by 255 too.")
    wanted = LiteModel(content).predict(images).argmax(axis=1)
    require(np.array_equal(got, wanted), "The answers are not the model's. Did you `invoke()`?")
    return "Those three steps are all that a phone app does."


@cache
def _reference_tflite() -> bytes:
    return to_tflite(open_bundle().load_keras())


def quantise(answer: Any) -> str:
    weights = np.array([0.72, -1.4, 0.33, 0.05, -0.59, 0.95])
    for bits, steps in ((8, 127), (4, 7)):
        got, step = np.asarray(answer(weights.copy(), bits)), 1.4 / steps
        require(np.abs(got).max() < 2, "Those are the stored steps. Multiply by the step again.")
        require(
            np.allclose(got, np.round(weights / step) * step),
            f"With {bits} bits, each weight should go to the nearest multiple of {step:.4f}: "
            f"the largest size, 1.4, over {steps}.",
        )
    return "No weight moves by more than half a step."


def agreement(answer: Any) -> str:
    first = np.array([[0.8, 0.1, 0.1], [0.2, 0.7, 0.1], [0.4, 0.3, 0.3], [0.1, 0.1, 0.8]])
    second = np.array([[0.7, 0.15, 0.15], [0.3, 0.5, 0.2], [0.2, 0.6, 0.2], [0.2, 0.2, 0.6]])
    got = answer(first, second)
    require(np.ndim(got) == 0 and got <= 1, "Return one number, the share from 0 to 1.")
    require(got > 0, "The probabilities always differ a little. Compare the classes they pick.")
    require(np.isclose(got, 0.75), f"They agree on 3 rows of 4, not {got:.0%}. Check the axis.")
    return "This works on any pictures, with or without labels."
