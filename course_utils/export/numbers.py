"""Finds the numbers in a picture and cuts each out as a strip. web/app/numbers.js does the same.

The networks and all arithmetic on their outputs are in numbers.tflite. Boxes are left, top, right
and bottom, in the picture's pixels.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from course_utils.data.images import squash
from course_utils.export.litert import LiteFunctions

ALPHABET = "_0123456789., "  # a blank, and a space for any other sign between two digits
PAGE_SIDES = (96, 256, 640)
LEAST_SCORE = 0.4  # of a mark
SMALL = 16  # in the finder's pixels: writing below this height is looked for in a larger copy
COARSEST = 3  # and so is all writing, until the copy is at most this many times smaller
LARGE = 50  # a mark this high should have shown in a smaller copy, and may be part of a frame
LATE = 0.7  # so it needs this score
RIM = 0.25  # of a mark's width, on each side
AS_TALL = 0.85  # of its height
LEVEL = 0.4  # the least share of a box's height that its neighbour in a row must overlap
UNEVEN = 2.2  # the most that one digit of a number may be taller than the next
LONGEST_GAP = 1.2  # within a number, in digit heights
SLOPE_ERRORS = (0, -0.03, 0.03, -0.06, 0.06)
STRIP_WIDTHS = (64, 192, 512, 1536)
STRIP_HEIGHT = 32
WRITING_HEIGHT = 24
MARGIN = 14  # left and right of the writing on a strip

Box = Sequence[float]


def height(box: Box) -> float:
    return box[3] - box[1]


def _middle(box: Box) -> tuple[float, float]:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def around(boxes: Sequence[Box]) -> Box:
    left, top, right, bottom = zip(*boxes, strict=True)
    return min(left), min(top), max(right), max(bottom)


def _nearest(value: float) -> int:
    """As JavaScript rounds. Python's `round` takes halves to the even side."""
    return math.floor(value + 0.5)


def whole_pixels(box: Box, picture: Image.Image) -> tuple[int, int, int, int]:
    """The part of a box that is in the picture: one pixel at least."""
    left, top = (min(max(_nearest(box[i]), 0), picture.size[i] - 1) for i in (0, 1))
    right, bottom = map(min, map(_nearest, box[2:]), picture.size)
    return left, top, max(right, left + 1), max(bottom, top + 1)


def _cut(picture: Image.Image, window: Box, width: int, tall: int) -> NDArray[np.float32]:
    """A window of a grey picture at a new size, with -1 where it reaches beyond the picture."""
    pixels = np.full((tall, width), -1, np.float32)
    left, top, right, bottom = whole_pixels(window, picture)
    x0, x1 = (_nearest((x - window[0]) * width / (window[2] - window[0])) for x in (left, right))
    y0, y1 = (_nearest((y - window[1]) * tall / height(window)) for y in (top, bottom))
    x0, y0, x1, y1 = max(x0, 0), max(y0, 0), min(x1, width), min(y1, tall)
    if x1 > x0 and y1 > y0:
        part = picture.crop((left, top, right, bottom))
        pixels[y0:y1, x0:x1] = np.asarray(squash(part, x1 - x0, y1 - y0))
    return pixels


def fit_in_square(picture: Image.Image, side: int) -> NDArray[np.float32]:
    """Scale a grey picture to fit, centre it, and mark the rest of the square with -1."""
    width, tall = (max(_nearest(n * side / max(picture.size)), 1) for n in picture.size)
    left, top = (side - width) // 2, (side - tall) // 2
    square = np.full((side, side), -1, np.float32)
    square[top : top + tall, left : left + width] = np.asarray(squash(picture, width, tall))
    return square


def _holds(box: Box, other: Box) -> bool:
    """Whether the other's middle is inside. One as tall, at the side, is a digit that touches."""
    x, y = _middle(other)
    rim = RIM * (box[2] - box[0]) * (height(other) > AS_TALL * height(box))
    return box[0] + rim < x < box[2] - rim and box[1] < y < box[3]


def _chain(boxes: Sequence[Box], longest_gap: float, uneven: float) -> list[list[int]]:
    """Which boxes follow one another from left to right. The rows are from top to bottom."""
    rows: list[list[int]] = []
    ends: list[Box] = []  # round the last two boxes of each row
    for index in sorted(range(len(boxes)), key=lambda index: boxes[index][0]):
        box, most, chosen = boxes[index], LEVEL, None
        for row, end in enumerate(ends):
            if (shared := min(box[3], end[3]) - max(box[1], end[1])) > 0:
                low, high = sorted((height(box), height(end)))
                near = box[0] - end[2] < longest_gap * high
                if shared / low > most and near and high < uneven * low:
                    most, chosen = shared / low, row
        if chosen is None:
            rows.append([index])
            ends.append(box)
        else:
            ends[chosen] = around([boxes[rows[chosen][-1]], box])
            rows[chosen].append(index)
    return sorted(rows, key=lambda row: sum(boxes[i][1] + boxes[i][3] for i in row) / len(row))


def join_marks(marks: Sequence[Box]) -> list[list[Box]]:
    """The marks of each number."""
    return [[marks[index] for index in row] for row in _chain(marks, LONGEST_GAP, UNEVEN)]


def _look(model: LiteFunctions, picture: Image.Image) -> list[tuple[float, Box]]:
    """Each likely digit, letter or doodle, with how far its score is above what it needs."""
    seen: list[tuple[float, Box]] = []
    longest, size = max(picture.size), np.tile(picture.size, 2)
    sides = [side for side in PAGE_SIDES if side <= max(2 * longest, PAGE_SIDES[0])]
    for side in sides:
        cells = model.run(f"find_{side}", fit_in_square(picture, side))["boxes"].astype(float)
        large = (cells[:, 4] - cells[:, 2] > LARGE) & (side > sides[0])
        cells[:, 0] -= np.where(large, LATE, LEAST_SCORE)
        cells = cells[cells[:, 0] > 0]
        small = (cells[:, 4] - cells[:, 2] < SMALL) & (side < sides[-1])
        boxes = (cells[~small, 1:] * longest / side - (longest - size) / 2).clip(0, size)
        seen += zip(cells[~small, 0].tolist(), boxes.tolist(), strict=True)
        if seen and not small.any() and COARSEST * side >= longest:
            break
    return [(lead, box) for lead, box in seen if box[2] > box[0] and height(box) > 2]


def find_numbers(model: LiteFunctions, picture: Image.Image) -> list[list[Box]]:
    """The marks of each number. Of two in one place, the clearer one stays."""
    marks: list[Box] = []
    for _, box in sorted(_look(model, picture), key=lambda pair: -pair[0]):
        if not any(_holds(mark, box) or _holds(box, mark) for mark in marks):
            marks.append(box)
    return join_marks(marks)


def _slope(numbers: Sequence[Sequence[Box]], damping: float) -> float:
    """The slope that these numbers share. Damping keeps digits' own ups and downs out of it."""
    rise = run = 0.0
    for marks in numbers:
        across = [_middle(mark)[0] for mark in marks]
        centre = sum(across) / len(marks)
        rise += sum((x - centre) * _middle(mark)[1] for x, mark in zip(across, marks, strict=True))
        run += sum((x - centre) ** 2 for x in across)
    heights = [height(mark) for marks in numbers for mark in marks]
    return rise / (run + damping * (sum(heights) / len(heights)) ** 2)


def _levelled(box: Box, slope: float, origin: float) -> Box:
    drop = slope * (_middle(box)[0] - origin)
    return box[0], box[1] - drop, box[2], box[3] - drop


def in_lines(numbers: Sequence[Sequence[Box]]) -> list[list[int]]:
    """Which numbers share a line, at the likely slope of the page that gives the fewest lines."""
    slope, boxes = _slope(numbers, 1), [around(marks) for marks in numbers]
    tries = ([_levelled(box, slope + more, 0) for box in boxes] for more in SLOPE_ERRORS)
    return min((_chain(levelled, math.inf, math.inf) for levelled in tries), key=len)


def cut_strip(picture: Image.Image, marks: Sequence[Box]) -> NDArray[np.float32]:
    """The marks' part of the picture, level and 24 pixels high, at the left of a strip."""
    slope, centre = _slope([marks], 4), _middle(around(marks))[0]
    level = around([_levelled(mark, slope, centre) for mark in marks])
    pixel, middle = height(level) / WRITING_HEIGHT, _middle(level)[1]
    left, right = level[0] - MARGIN * pixel, level[2] + MARGIN * pixel
    width = min(_nearest((right - left) / pixel), STRIP_WIDTHS[-1])
    # Each column is taken from a little higher or lower, to undo the slope.
    across = (np.arange(width) + 0.5) / width - 0.5
    drops = np.floor(slope * (right - left) / pixel * across + 0.5).astype(int)
    extra = int(np.abs(drops).max())
    reach = (STRIP_HEIGHT / 2 + extra) * pixel
    window = left, middle - reach, right, middle + reach
    sloping = _cut(picture, window, width, STRIP_HEIGHT + 2 * extra)
    strip = np.full((STRIP_HEIGHT, next(n for n in STRIP_WIDTHS if n >= width)), -1, np.float32)
    strip[:, :width] = sloping[np.arange(STRIP_HEIGHT)[:, None] + extra + drops, np.arange(width)]
    return strip
