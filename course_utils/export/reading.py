"""Reads all the numbers in a grey picture. web/app/reading.js does the same."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from course_utils.data.images import squash
from course_utils.export.answers import KNOWN, SURE_OF_DIGITS, Number, Prediction, checked
from course_utils.export.litert import LiteFunctions
from course_utils.export.numbers import (
    ALPHABET,
    Box,
    around,
    cut_strip,
    find_numbers,
    height,
    in_lines,
    whole_pixels,
)

WIDEST_DIGIT = 1.6  # in heights
LOOSE = 0.95  # heights per digit: in a wider number, the digits stand apart
DIGIT_MARGINS = (0.2, 0.03, -0.15)  # in heights
AGREED = 0.98  # with this probability from both models, one margin is enough
# In a photo of things, some small detail often looks like a digit, or is a date stamp.
BUSY = 17  # much of such a photo varies by more grey levels than this
CALM = 4  # and little of it by less than this, unlike the paper round a frame
DETAIL = 0.5  # of the picture's height
SPARSE = 0.05  # of its area: more than two digits are a detail only if they cover less
DOUBT = 0.3  # what is left of the confidence
HESITANT = 0.9  # below this confidence, the digit model reads a number too
SKIPPED = 0.7  # what is left of it if the reader gives fewer digits than there are marks
HIDDEN_1 = 0.35  # if the reader gives a 1 more than this, one may lie along another digit's side
LIKE_A_1 = (1, 7)
MARK_MARGIN = (0.05, 0.1)  # across and down, in heights
LEAST_CHANCE = 1e-4  # so that neither of two models can rule a digit out alone
OWN_WEIGHT = 0.55  # of the digit model, against the reader
NONE_WEIGHT = 0.7  # each model alone calls too many untidy digits "none of these"
THUMBNAIL = 48  # its longest side
SMALL_PRINT = 1 / 3  # of the tallest number's height: smaller writing is left out


def _agreed(own: NDArray[np.float32], read: NDArray[np.float32]) -> NDArray[np.float32]:
    """The weighted geometric mean of the digit model's and the reader's probabilities."""
    one, other = (np.append(p, np.maximum(1 - p.sum(), 0)) + LEAST_CHANCE for p in (own, read))
    both = one**OWN_WEIGHT * other ** (1 - OWN_WEIGHT)
    both[-1] *= NONE_WEIGHT
    return np.asarray(both[:-1] / both.sum(), np.float32)


def _may_be_a_detail(found: list[Number], picture: Image.Image) -> bool:
    area = sum((each.box[2] - each.box[0]) * height(each.box) for each in found)
    if sum(len(each.text) for each in found) > 2 and area > SPARSE * math.prod(picture.size):
        return False
    if any(height(each.box) > DETAIL * picture.height for each in found):
        return False
    # So coarse that ruled lines fade. Second differences are blind to smooth shadows.
    shades = np.asarray(squash(picture, 24, 24), float)
    down, across = np.diff(shades, 2, axis=0)[:, 1:-1], np.diff(shades, 2, axis=1)[1:-1]
    bends = np.abs(down) + np.abs(across)
    return bool(np.mean(bends > BUSY) > 0.4 and np.mean(bends > CALM) > 0.7)


def _may_be_one_mark(picture: Image.Image) -> bool:
    """Tiny or narrow, and a third of it has one shade. The finder misses a 1 that fills it."""
    close = max(picture.size) <= THUMBNAIL or 2 * picture.width < picture.height
    return close and 3 * max(picture.histogram()) > math.prod(picture.size)


def _crop(picture: Image.Image, box: Box, margin: NDArray[np.float64]) -> Image.Image:
    return picture.crop(whole_pixels(box + np.r_[-margin, margin], picture))


def _line(numbers: list[Number]) -> str:
    """Digits that all stand apart are one number. Otherwise a wide gap parts two numbers."""
    spaced_out = all(
        len(each.text) == 1 or each.box[2] - each.box[0] > LOOSE * len(each.text) * height(each.box)
        for each in numbers
    )
    return ("" if spaced_out else " ").join(each.text for each in numbers)


@dataclass(frozen=True)
class PageReader:
    networks: LiteFunctions  # the finder and the reader
    classify_digit: Callable[[Image.Image], Prediction]
    reader_votes: bool  # if not, the digit model has lone digits to itself, and reads nothing else

    def _read_digit(
        self, picture: Image.Image, box: Box, likely: NDArray[np.float32]
    ) -> Prediction:
        """Room round the box may take in a frame, so try without if the reader disagrees."""
        # At least a square, or a fat 1 would leave too little paper to tell the ink from.
        to_square, tries, most = max(height(box) - (box[2] - box[0]), 0) / 2, [], 0.0
        for share in DIGIT_MARGINS:
            # Cutting into the box is a last resort, for a digit that only the reader sees.
            if most > AGREED or (share < 0 and not most < KNOWN < likely.max()):
                break
            margin = np.add(share * height(box), (to_square, 0))
            own = self.classify_digit(_crop(picture, box, margin))
            tries.append((float(_agreed(own.probabilities, likely).max()), own))
            most, best = max(tries, key=lambda pair: pair[0])
        return best

    def _second_opinion(
        self, picture: Image.Image, marks: list[Box], text: str, confidence: float
    ) -> tuple[str, float]:
        """The digit model reads each mark, and the more confident reading wins."""
        # The reader may have skipped a digit that the finder saw.
        slots = text.ljust(len(marks), "0") if text.isdigit() else text
        if confidence > HESITANT or not 1 < len(marks) == sum(map(str.isdigit, slots)):
            return text, confidence
        digits, chance = [], 1.0
        for mark in marks:
            margin = np.multiply(MARK_MARGIN, height(mark))
            own = self.classify_digit(_crop(picture, mark, margin))
            digits.append(str(own.best))
            chance *= own.confidence
        if chance <= confidence:
            return text, confidence
        return "".join(digits.pop(0) if sign.isdigit() else sign for sign in slots), chance

    def _read_number(self, picture: Image.Image, marks: list[Box]) -> Number:
        box, strip = around(marks), cut_strip(picture, marks)
        reading = self.networks.run(f"read_{strip.shape[1]}", strip)
        text = "".join(ALPHABET[int(n)] for n in checked(reading["characters"]) if n).strip("., ")
        confidence = float(reading["confidence"][0])
        may_be_several = len(marks) > 1 and confidence <= HESITANT
        if len(text) > 1 or may_be_several or box[2] - box[0] > WIDEST_DIGIT * height(box):
            seen = strip[:, (strip >= 0).any(0)].clip(0).astype(np.uint8)
            chances = reading["one_digit"] * (len(text) == 1)
            if may_be_several and text.isdigit() and len(text) < len(marks):
                confidence *= SKIPPED
            if self.reader_votes:
                text, confidence = self._second_opinion(picture, marks, text, confidence)
            return Number(text, confidence, marks, chances, seen)
        own = self._read_digit(picture, box, reading["one_digit"])
        if self.reader_votes:
            chances = _agreed(own.probabilities, reading["one_digit"])
        else:
            chances = own.probabilities * reading["one_digit"].sum()
        if chances.sum() < KNOWN:
            return Number("", 1 - float(chances.sum()), marks, chances, own.seen)
        if chances.argmax() not in LIKE_A_1 and reading["one_digit"][1] > HIDDEN_1:
            chances *= DOUBT
        return Number(str(chances.argmax()), float(chances.max()), marks, chances, own.seen)

    def read(self, picture: Image.Image) -> Prediction:
        read = [self._read_number(picture, marks) for marks in find_numbers(self.networks, picture)]
        if not any(each.text for each in read) and _may_be_one_mark(picture):
            read = [self._read_number(picture, [(0, 0, *picture.size)])]
        least = SMALL_PRINT * max((height(each.box) for each in read if each.text), default=0)
        read = [each for each in read if height(each.box) >= least]
        found = [each for each in read if each.text]
        nothing = np.zeros(10, np.float32)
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
