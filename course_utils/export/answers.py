"""What a bundle says about a picture."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from course_utils.export.numbers import Box, around
from course_utils.runtime import CourseError

# What a model's probabilities lack of 1 is the probability of "none of these".
KNOWN = 0.5  # the least that they must add up to
SURE = 0.6  # the least share of that sum for a photo's best class
SURE_OF_DIGITS = 0.5  # the least probability that every digit is right


@dataclass(frozen=True)
class Number:
    text: str  # empty for writing that has no digit
    confidence: float
    marks: list[Box]
    probabilities: NDArray[np.float32]  # all zero for more than one digit
    seen: NDArray[np.uint8]

    @property
    def box(self) -> Box:
        return around(self.marks)


@dataclass(frozen=True)
class Prediction:
    best: str | None  # the likeliest label or number, if any has a chance
    confidence: float  # its probability
    probabilities: NDArray[np.float32]  # all zero for more than one digit
    seen: NDArray[np.uint8]
    withheld: str | None  # why there is no answer: "no digit found", "none of these" or "not sure"
    numbers: tuple[Number, ...] = ()  # in reading order

    @property
    def label(self) -> str | None:
        return None if self.withheld else self.best


def checked(values: NDArray[np.float32]) -> NDArray[np.float32]:
    if not np.isfinite(values).all():
        raise CourseError("The model's .tflite is damaged: it gives no usable numbers.")
    return values
