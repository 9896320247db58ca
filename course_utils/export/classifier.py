"""From a picture to a label, through a bundle's .tflite files, as the app does it."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from course_utils.data.images import squash
from course_utils.export.bundle import Bundle
from course_utils.export.litert import LiteFunctions, LiteModel
from course_utils.export.numbers import (
    ALPHABET,
    Box,
    around,
    cut_strip,
    find_numbers,
    fit_in_square,
    height,
    in_lines,
    whole_pixels,
)
from course_utils.runtime import CourseError

FRAMING_OUTPUTS = [(28, 28, 1), (4,)]  # after a digit model's probabilities: seen and window
# What a model's probabilities lack of 1 is the probability of "none of these".
KNOWN = 0.5  # the least that they must add up to
SURE = 0.6  # the least share of that sum for a photo's best class
SURE_OF_DIGITS = 0.5  # the least probability that every digit is right
WIDEST_DIGIT = 1.6  # in heights
LOOSE = 0.95  # heights per digit: in a wider number, the digits stand apart
DIGIT_MARGINS = (0.2, 0.03)  # in heights
AGREED = 0.98  # with this probability from both models, one margin is enough
# In a photo of things, some small detail nearly always looks like a digit or two.
BUSY = 17  # half of such a photo varies by more grey levels than this
CALM = 4  # and little of it by less than this, unlike the paper round a frame
DETAIL = 0.5  # of the picture's height
DOUBT = 0.3  # what is left of the confidence
LEAST_CHANCE = 1e-4  # so that neither of two models can rule a digit out alone
NONE_WEIGHT = 0.4  # each model alone calls too many untidy digits "none of these"
SMALL_PRINT = 1 / 3  # of the tallest number's height: smaller writing is left out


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


def _checked(values: NDArray[np.float32]) -> NDArray[np.float32]:
    if not np.isfinite(values).all():
        raise CourseError("The model's .tflite is damaged: it gives no usable numbers.")
    return values


def _agreed(first: NDArray[np.float32], second: NDArray[np.float32]) -> NDArray[np.float32]:
    """The geometric mean of two models' probabilities, in which "none of these" takes part."""
    one, other = (np.append(p, max(1 - p.sum(), 0)) + LEAST_CHANCE for p in (first, second))
    both = np.sqrt(one * other)
    both[-1] *= NONE_WEIGHT
    return np.asarray(both[:-1] / both.sum(), np.float32)


def _may_be_a_detail(found: list[Number], picture: Image.Image) -> bool:
    if sum(len(each.text) for each in found) > 2:
        return False
    if any(height(each.box) > DETAIL * picture.height for each in found):
        return False
    # So coarse that ruled lines fade. Second differences are blind to smooth shadows.
    shades = np.asarray(squash(picture, 24, 24), float)
    down, across = np.diff(shades, 2, axis=0)[:, 1:-1], np.diff(shades, 2, axis=1)[1:-1]
    bends = np.abs(down) + np.abs(across)
    return bool(np.mean(bends > BUSY) > 0.5 and np.mean(bends > CALM) > 0.85)


def _line(numbers: list[Number]) -> str:
    """Digits that all stand apart are one number. Otherwise a wide gap parts two numbers."""
    spaced_out = all(
        len(each.text) == 1 or each.box[2] - each.box[0] > LOOSE * len(each.text) * height(each.box)
        for each in numbers
    )
    return ("" if spaced_out else " ").join(each.text for each in numbers)


class Classifier:
    """Use one instance a thread. `numbers_tflite` replaces the bundle's finder and reader."""

    def __init__(self, bundle: Bundle, numbers_tflite: bytes | None = None) -> None:
        self.labels = bundle.labels
        self._model = LiteModel(bundle.tflite)
        shapes = self._model.output_shapes
        if shapes[1:] not in ([], FRAMING_OUTPUTS) or len(shapes[0]) != 1:
            raise CourseError(f"{bundle.tflite} is not a classifier: its outputs are {shapes}.")
        if shapes[0] != (len(self.labels),):
            raise CourseError(
                f"labels.txt in {bundle.folder} has {len(self.labels)} lines, "
                f"but its model.tflite has {shapes[0][0]} classes."
            )
        self.side = self._model.input_shape[0]
        self.frames_digits = len(shapes) > 1
        self.reads_numbers = self.frames_digits and self.labels == list("0123456789")
        if self.reads_numbers:
            self._numbers = LiteFunctions(numbers_tflite or bundle.numbers)
        # A borrowed reader only says whether there is a digit. Which one is for the bundle to say.
        self.reader_votes = bool(numbers_tflite) or bundle.numbers.parent == bundle.folder

    def classify(self, picture: Image.Image) -> Prediction:
        """A photo's class, or all the numbers that are written in a picture."""
        if self.reads_numbers:
            return self._read_page(picture.convert("L"))
        return self.classify_whole(picture)

    def classify_whole(self, picture: Image.Image) -> Prediction:
        """What model.tflite alone makes of the picture, as one digit or one photo."""
        if self.frames_digits:
            square = fit_in_square(picture.convert("L"), self.side)
            probabilities, framed, _ = self._model.run(square)
            seen = framed[..., 0]
        else:
            rows, columns, channels = self._model.input_shape
            picture = picture.convert("L" if channels == 1 else "RGB")
            seen = np.asarray(squash(picture, columns, rows))
            probabilities = self._model.run(seen)[0]
        confidence, known = float(_checked(probabilities).max()), float(probabilities.sum())
        best = self.labels[probabilities.argmax()] if known else None
        withheld: str | None
        if known < KNOWN:
            withheld = "no digit found" if self.frames_digits else "none of these"
        else:
            sure = SURE_OF_DIGITS if self.frames_digits else SURE * known
            withheld = "not sure" if confidence < sure else None
        return Prediction(best, confidence, probabilities, seen.astype(np.uint8), withheld)

    def _read_digit(
        self, picture: Image.Image, box: Box, likely: NDArray[np.float32]
    ) -> Prediction:
        """Room round the box may take in a frame, so try without if the reader disagrees."""
        # At least a square, or a fat 1 would leave too little paper to tell the ink from.
        to_square, tries = max(height(box) - (box[2] - box[0]), 0) / 2, []
        for share in DIGIT_MARGINS:
            margin = np.add(share * height(box), (to_square, 0))
            crop = picture.crop(whole_pixels(box + np.r_[-margin, margin], picture))
            own = self.classify_whole(crop)
            tries.append((_agreed(own.probabilities, likely).max(), own))
            if tries[-1][0] > AGREED:
                break
        return max(tries, key=lambda pair: pair[0])[1]

    def _read_number(self, picture: Image.Image, marks: list[Box]) -> Number:
        box, strip = around(marks), cut_strip(picture, marks)
        reading = self._numbers.run(f"read_{strip.shape[1]}", strip)
        text = "".join(ALPHABET[int(n)] for n in _checked(reading["characters"]) if n).strip("., ")
        if len(text) > 1 or box[2] - box[0] > WIDEST_DIGIT * height(box):
            seen = strip[:, (strip >= 0).any(0)].clip(0).astype(np.uint8)
            chances = reading["one_digit"] * (len(text) == 1)
            return Number(text, float(reading["confidence"][0]), marks, chances, seen)
        own = self._read_digit(picture, box, reading["one_digit"])
        if self.reader_votes:
            chances = _agreed(own.probabilities, reading["one_digit"])
        else:
            chances = own.probabilities * reading["one_digit"].sum()
        if chances.sum() < KNOWN:
            return Number("", 1 - float(chances.sum()), marks, chances, own.seen)
        return Number(str(chances.argmax()), float(chances.max()), marks, chances, own.seen)

    def _read_page(self, picture: Image.Image) -> Prediction:
        read = [self._read_number(picture, marks) for marks in find_numbers(self._numbers, picture)]
        least = SMALL_PRINT * max((height(each.box) for each in read if each.text), default=0)
        read = [each for each in read if height(each.box) >= least]
        found = [each for each in read if each.text]
        nothing = np.zeros(len(self.labels), np.float32)
        if not found:
            seen = read[0].seen if read else np.zeros((28, 28), np.uint8)
            return Prediction(None, 0, nothing, seen, "no digit found")
        lines = [[found[i] for i in row] for row in in_lines([each.marks for each in found])]
        best = "\n".join(map(_line, lines))
        confidence = math.prod(each.confidence for each in read)
        confidence *= DOUBT if _may_be_a_detail(found, picture) else 1
        first, withheld = lines[0][0], "not sure" if confidence < SURE_OF_DIGITS else None
        probabilities = first.probabilities if len(found) == 1 else nothing
        in_order = tuple(each for line in lines for each in line)
        return Prediction(best, confidence, probabilities, first.seen, withheld, in_order)
