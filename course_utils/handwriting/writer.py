"""Makes up lines of writing, from MNIST's digits, generated digits and printed ones.

A mark is a cloud of x, y points along the pen's path, which any pen can then follow. Sizes are in
digit heights.
"""

import functools
import string
from dataclasses import dataclass
from pathlib import Path

import matplotlib
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont
from skimage.morphology import skeletonize

from course_utils.data.arrays import Labelled
from course_utils.handwriting.chance import one_of
from course_utils.handwriting.doodles import write_doodle, write_letter
from course_utils.handwriting.strokes import Lines, write_digit, write_shape
from course_utils.handwriting.styles import HASTY

Points = NDArray[np.floating]
Box = NDArray[np.floating]  # two corners, each x and y
FONTS = [
    "DejaVuSans", "DejaVuSans-Bold", "DejaVuSans-Oblique", "DejaVuSansMono", "DejaVuSerif",
    "DejaVuSerif-Italic", "STIXGeneral", "STIXGeneralBol", "STIXGeneralItalic", "cmss10", "cmtt10",
]  # fmt: skip
UNLIKE_DIGITS = "AEFHKMNPRUVWXYacdefhkmnprtuvwxy"
FINEST_FILL = 0.014  # the least pen radius that leaves no gaps between the points of a blot
# Between a writer's digits, with the share of writers who leave each.
GAPS = {-0.02: 0.15, 0.06: 0.25, 0.14: 0.25, 0.25: 0.17, 0.45: 0.12, 0.9: 0.06}
VARIANTS = 8_000  # of each generated digit


@dataclass
class Line:
    text: str  # what a reader should give: empty if there is no digit
    marks: list[Points]  # the digits, letters and doodles
    extras: list[Points]  # points, dashes and joins, which need no box
    pen: float  # its radius

    def box(self, *marks: Points) -> Box:
        """Round some marks, or round all of them."""
        points = np.concatenate(marks or self.marks)
        return np.array([points.min(0) - self.pen, points.max(0) + self.pen])

    @property
    def size(self) -> NDArray[np.floating]:
        return np.ptp(self.box(), axis=0)


def trace(strokes: Lines) -> Points:
    """Evenly spaced points along strokes that are about 100 high."""
    clouds = []
    for stroke in strokes:
        way = np.concatenate([[0], np.hypot(*np.diff(stroke, axis=0).T).cumsum()])
        steps = np.arange(0, way[-1] + 1, 1.4)
        clouds.append(np.stack([np.interp(steps, way, axis) for axis in stroke.T], 1))
    return np.concatenate(clouds).astype(np.float32) / 100


def _points(mask: NDArray[np.bool_]) -> Points:
    return np.argwhere(mask)[:, ::-1].astype(np.float32)


def _upright(points: Points) -> Points:
    """From 0, 0, and 1 high unless it is very wide."""
    points = points - points.min(0)
    return points / max(points[:, 1].max(), points[:, 0].max() / 2.5, 1e-3)


@functools.cache
def _printed(font: str, character: str, thin: bool) -> Points:
    file = Path(matplotlib.get_data_path(), "fonts", "ttf", f"{font}.ttf")
    picture = Image.new("L", (100, 100))
    ImageDraw.Draw(picture).text((10, 70), character, 255, ImageFont.truetype(file, 64), "ls")
    mask = np.asarray(picture) > 100
    points = _points(skeletonize(mask) if thin else mask)
    return (points - (float(points[:, 0].min()), 25)).astype(np.float32) / 45


class Writer:
    """`photos` are for the sheets that it writes on."""

    def __init__(self, digits: Labelled, photos: list[Image.Image], seed: int) -> None:
        self.rng, self.photos = np.random.default_rng(seed), photos
        self._images = [digits[0][digits[1] == digit].reshape(-1, 28, 28) for digit in range(10)]
        self._made: dict[tuple[str, int, int], Points] = {}

    def _digit(self, digit: int, source: str) -> Points:
        """A "generated" or "hasty" digit, one of MNIST's "blots", or the "paths" down those."""
        if source == "hasty" and digit in HASTY:
            return _upright(trace(write_shape(one_of(self.rng, HASTY[digit]), self.rng)))
        choice = self.rng.integers(VARIANTS if source == "generated" else len(self._images[digit]))
        key = (source, digit, int(choice))
        if key in self._made:
            return self._made[key]
        if source == "generated":
            points = trace(write_digit(digit, self.rng))
        else:
            large = np.asarray(Image.fromarray(self._images[digit][choice]).resize((72, 72)))
            if source == "blots":
                return _upright(_points(large > self.rng.uniform(0.3, 0.7) * large.max()))
            points = _points(skeletonize(large > 0.55 * large.max()))
        return self._made.setdefault(key, _upright(points))

    def _pen(self) -> float:
        return float(np.exp(self.rng.uniform(np.log(0.011), np.log(0.085))))

    def _slanted(self, line: Line, spread: float = 1) -> Line:
        rng = self.rng
        width, slant = np.exp(rng.normal(0.07, 0.23 * spread)), rng.normal(-0.08, 0.2) * spread
        slant -= 0.35 * (spread > 1 and rng.random() < 0.4)  # a flowing hand
        change = np.array([[width, rng.normal(0, 0.025) * spread], [slant, 1]], np.float32)
        marks: list[Points] = [mark @ change for mark in line.marks]
        return Line(line.text, marks, [extra @ change for extra in line.extras], line.pen)

    def doodle(self) -> Line:
        if self.rng.random() < 0.04:  # one tap of the pen
            return Line("", [self.rng.normal(0, 0.05, (3, 2))], [], 0.5)
        mark = _upright(trace(write_doodle(self.rng)))
        return self._slanted(Line("", [mark], [], min(self._pen(), self._pen())), 0.7)

    def _typed(self, text: str) -> Line:
        rng = self.rng
        font, thin, gap = one_of(rng, FONTS), rng.random() < 0.5, rng.uniform(0.06, 0.3)
        line, x = (
            Line(text if text[0].isdigit() else "", [], [], self._pen() if thin else FINEST_FILL),
            0.0,
        )
        for character in text:
            mark = np.add(_printed(font, character, thin), (x, 0))
            (line.extras if character in ".," else line.marks).append(mark)
            x = mark[:, 0].max() + gap + 2 * line.pen
        return self._slanted(line, 0.7 if thin else 0.2)

    def word(self, most: int) -> Line:
        rng, length = self.rng, self.rng.integers(1, most + 1)
        if rng.random() < 0.6:
            letters = [one_of(rng, UNLIKE_DIGITS) for _ in range(length)]
            for place in rng.choice(length, length // 2):  # beside letters, an o is a letter
                letters[place] = one_of(rng, string.ascii_lowercase + "BDGOS")
            return self._typed("".join(letters))
        marks, x = [], 0.0
        for height in rng.choice([0.6, 1], length):
            marks.append(_upright(trace(write_letter(rng))) * height + (x, 1 - height))
            x = marks[-1][:, 0].max() + rng.uniform(-0.05, 0.3)
        return self._slanted(Line("", marks, [], self._pen()))

    def _sign(self, sign: str, x: float) -> Points:
        """A point, a comma, or for " " anything else that stands between numbers."""
        rng = self.rng
        if sign == ".":
            strokes = [np.add(rng.normal(0, 2.5, (2, 2)), (0, rng.uniform(78, 104)))]
        elif sign == ",":
            strokes = [rng.normal([(8, 88), (6, 104), (-4, 120)], 3)]
        elif rng.random() < 0.7:
            dash = rng.normal([(0, 0), (50, -2), (100, -3)], (0, 4)) * (rng.uniform(0.25, 1.4), 1)
            heights = one_of(rng, [[25], [50], [65], [92], [42, 66]])
            strokes = [np.add(dash, (0, y)) for y in heights]
            if rng.random() < 0.12:  # crossed twice, as after an amount
                tick = strokes[0].mean(0) + np.array([(4, -16), (-4, 16)])
                strokes += [np.add(tick, (shift, 0)) for shift in (-7, 7)]
        else:
            strokes = [stroke * 0.6 + (0, 62) for stroke in write_letter(rng)]
        points = trace(strokes)
        return np.add(points, (x - float(points[:, 0].min()), 0))

    def _text(self, length: int) -> str:
        rng = self.rng
        digits = [str(digit) for digit in rng.integers(10, size=length)]
        if length > 1 and rng.random() < 0.2:  # amounts are often round, and digits repeat
            start = rng.integers(1, length)
            digits[start:] = [one_of(rng, ["0", "0", digits[start - 1]])] * (length - start)
        if length > 1 and rng.random() < 0.35:
            digits.insert(rng.integers(1, length), one_of(rng, "....,, "))
        return "".join(digits)

    def number(self, length: int, by_mouse: bool = False) -> Line:
        """`by_mouse` gives it a 1 that is a perfectly straight line."""
        rng, text = self.rng, self._text(length)
        if by_mouse:
            place = one_of(rng, [0, int(rng.integers(length))])
            text = text[:place] + "1" + text[place + 1 :]
        if rng.random() < 0.06:
            return self._typed(text.replace(" ", ""))
        blots = rng.random() < (0.3 if length == 1 else 0.08)
        line = Line(text, [], [], FINEST_FILL if blots else self._pen())
        if length == 1 and not blots and rng.random() < 0.25:  # a marker, or a coarse scan
            line.pen = rng.uniform(0.08, 0.36 if text == "1" else 0.17)
        usual_gap = one_of(rng, list(GAPS), p=list(GAPS.values()))
        uneven, joined = rng.uniform(0.03, 0.15), rng.random() < 0.25
        zero_height, haste = min(rng.uniform(0.33, 1.6), 1), 0.3 * (length > 2) * rng.integers(2)
        before = one_of(rng, ["", " "], p=[0.96, 0.04])
        after = one_of(rng, ["", ".", " ", ". "], p=[0.7, 0.08, 0.13, 0.09])
        x, last = 0.0, ""
        for character in before + text + after:
            if character.isdigit():
                source = "blots" if blots else one_of(rng, ["generated", "paths"])
                source = "hasty" if not blots and rng.random() < haste else source
                mark = self._varied(
                    character, source, zero_height if character == "0" else 1, uneven
                )
                if character == "1" and not blots and (by_mouse or rng.random() < 0.15):
                    mark = trace([np.array([(0, 0), (0, 100)], float)])
                # A 1 that touches its neighbour could not be seen at all.
                mark[:, 0] += x + 0.1 * ("1" in (character, last)) * (usual_gap < 0.1) + line.pen
                if joined and last and last in "0258" and rng.random() < 0.7:
                    line.extras.append(self._join(line.marks[-1], mark, from_top=last != "2"))
                line.marks.append(mark)
                x = float(mark[:, 0].max()) + usual_gap + rng.normal(0, 0.07)
            else:
                line.extras.append(self._sign(character, x + rng.uniform(0.08, 0.25) + line.pen))
                x = float(line.extras[-1][:, 0].max()) + rng.uniform(0.08, 0.4) + line.pen
            last = character
        spread = 0.6 if blots else one_of(rng, [0.05, 1, 1.3], p=[0.12, 0.7, 0.18])
        return self._slanted(line, one_of(rng, [0, 0.3]) if by_mouse else spread)

    def _varied(self, digit: str, source: str, height: float, uneven: float) -> Points:
        """A digit of about that height, with its own slant, a little above or below the line."""
        rng = self.rng
        height *= np.exp(rng.normal(0, uneven))
        turn = np.eye(2) + rng.normal(0, [(0.12, 0.06), (0.08, 0.06)])
        mark = self._digit(int(digit), source)
        waves = np.sin(mark @ rng.normal(0, 3, (2, 2)) + rng.uniform(0, 6.3, 2))
        mark = _upright((mark + rng.uniform(0, 0.07, 2) * waves) @ turn) * height
        return np.add(mark, (0, (1 - height) * rng.uniform(0.2, 1) + rng.normal(0, uneven / 2)))

    def _join(self, first: Points, second: Points, from_top: bool) -> Points:
        """The pen is not lifted between two digits."""
        start = first[(first @ (0.4, -1 if from_top else 1)).argmax()]
        end = second[(second @ (-0.4, -1 if from_top else 0.3)).argmax()]
        return trace([100 * np.array([start, end])])
