"""Pictures made from real pen strokes: lone digits, numbers, and digits with things round them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from course_utils.handwriting.strokes import BOX, render

Sample = tuple[Image.Image, str]
SURROUNDS = ("box", "circle", "screenshot", "underline", "dark edge")
PEN_WIDTHS = (4, 8, 12, 16, 20)
TABLET_BOX = 500


def _ink(digit: Any, height: float, pen: float) -> Image.Image:
    """White on black, cropped to the strokes."""
    points = np.concatenate(digit["strokes"])
    scale = min(height / np.ptp(points[:, 1]), 1.3 * height / max(np.ptp(points[:, 0]), 1))
    strokes = [(np.array(stroke) - points.min(0)) * scale + 20 for stroke in digit["strokes"]]
    ink = ImageOps.invert(render(strokes, pen, BOX))
    return ink.crop(ink.getbbox())


def pen_digits(digits: list[Any]) -> Iterator[Sample]:
    """Each digit once, where it was on the tablet, with the pen widths taken in turn."""
    for number, digit in enumerate(digits):
        strokes = [np.array(stroke) * BOX / TABLET_BOX for stroke in digit["strokes"]]
        yield render(strokes, PEN_WIDTHS[number % len(PEN_WIDTHS)]), str(digit["label"])


def pen_numbers(digits: list[Any], count: int) -> Iterator[Sample]:
    """2 to 6 digits each. In every third number, they stand so close that strokes may touch."""
    rng = np.random.default_rng(0)
    for index in range(count):
        chosen = [digits[i] for i in rng.integers(len(digits), size=rng.integers(2, 7))]
        sheet, x, pen = Image.new("L", (1000, 220), 255), 40, rng.uniform(3, 11)
        for digit in chosen:
            ink = _ink(digit, rng.uniform(85, 115), pen)
            sheet.paste(0, (x, (220 - ink.height) // 2 + int(rng.integers(-8, 9))), ink)
            x += ink.width + int(rng.integers(-10, 4) if index % 3 == 0 else rng.integers(4, 40))
        yield sheet.crop((0, 0, x + 40, 220)), "".join(str(digit["label"]) for digit in chosen)


def surrounded(digits: list[Any], kind: str, count: int) -> Iterator[Sample]:
    rng = np.random.default_rng(0)
    for digit in (digits[i] for i in rng.integers(len(digits), size=count)):
        sheet, ink = (
            Image.new("L", (600, 450), 255),
            _ink(digit, rng.uniform(90, 170), rng.uniform(4, 14)),
        )
        sheet.paste(0, (300 - ink.width // 2, 225 - ink.height // 2), ink)
        pen, width = ImageDraw.Draw(sheet), int(rng.integers(2, 8))
        reach = max(ink.size) * rng.uniform(0.75, 1.2)
        square = (300 - reach, 225 - reach, 300 + reach, 225 + reach)
        if kind == "box":
            pen.rectangle(square, None, 0, width)
        elif kind == "circle":
            pen.ellipse(square, None, 0, width)
        elif kind == "underline":
            y = 225 + ink.height / 2 + rng.uniform(5, 30)
            pen.line((square[0], y, square[2], y + rng.uniform(-5, 5)), 0, width)
        elif kind == "dark edge":
            pen.polygon(
                [(0, 0), (rng.uniform(20, 150), 0), (rng.uniform(20, 150), 450), (0, 450)], 40
            )
        else:
            pen.rectangle((0, 0, 599, 449), None, 120, 3)
            pen.rectangle((0, 0, 600, 28), 60)
            pen.rectangle((0, 28, 600, 56), 225)
            pen.text((10, 6), "Untitled - Paint", 255, font_size=14)
            pen.text((10, 35), "File   Edit   View   Help", 0, font_size=14)
        yield sheet, str(digit["label"])
