"""Draws pen strokes, and makes up handwriting from the shapes in styles.py."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from course_utils.handwriting.chance import one_of
from course_utils.handwriting.styles import SQUARE, STYLES

Strokes = Sequence[
    Sequence[Sequence[float]] | NDArray[np.float64]
]  # strokes, their points, x and y
Lines = list[NDArray[np.float64]]
BOX = 280


def render(strokes: Strokes, width: float = 12, size: int = BOX) -> Image.Image:
    """Black ink on white, `size` pixels square. Points and `width` are in a box of 280."""
    scale = 2 * size / BOX  # drawn at twice the size, for smooth edges
    picture = Image.new("L", (2 * size, 2 * size), 255)
    pen, radius = ImageDraw.Draw(picture), max(width * scale, 1.01) / 2
    for stroke in strokes:
        points = (np.asarray(stroke) * scale).tolist()
        pen.line(points, 0, round(2 * radius))
        for x, y in points:
            pen.ellipse((x - radius + 0.5, y - radius + 0.5, x + radius - 0.5, y + radius - 0.5), 0)
    return picture.reduce(2)


def _curve(points: NDArray[np.float64], steps: int) -> NDArray[np.float64]:
    """A Catmull-Rom spline: a smooth line through every point."""
    p = np.concatenate([2 * points[:1] - points[1:2], points, 2 * points[-1:] - points[-2:-1]])
    t = (np.arange(steps) / steps)[:, None] ** np.arange(4)
    weights = t @ np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2
    pieces = weights @ np.stack([p[:-3], p[1:-2], p[2:-1], p[3:]], 1)
    return np.concatenate([pieces.reshape(-1, 2), points[-1:]])


def _strokes(shape: str, rng: np.random.Generator, wobble: float, steps: int) -> Lines:
    lines = [line.split() for line in shape.split("|") if line.strip()]
    # A point that two lines share moves once, so that corners stay joined.
    names = list(dict.fromkeys(name for line in lines for name in line))
    places = np.array([name.split(",") for name in names], float)
    places += rng.normal(0, wobble, places.shape)
    return [_curve(places[[names.index(name) for name in line]], steps) for line in lines]


def write_shape(shape: str, rng: np.random.Generator, corners: bool = False) -> Lines:
    """A shape in the notation of styles.py, by an unsteady hand: about 100 high, round 0, 0."""
    steps = 1 if corners else one_of(rng, [2, 4, 4, 4])
    # Bend the whole shape, so that one loop grows as another shrinks.
    bend = rng.normal(0, [(0.13, 0.08), (0.07, 0.11), (0.08, 0.1)]) / 50
    strokes = [line - (30, 50) for line in _strokes(shape, rng, rng.uniform(1, 4), steps)]
    if rng.random() < 0.2:  # a hook, where the pen comes down or is lifted
        which, end = rng.integers(len(strokes)), rng.choice([1, -1])
        line = strokes[which][::end]
        strokes[which] = np.concatenate([line, line[-1:] + rng.normal(0, 7, 2)])
    return [line + (line[:, [0, 1, 0]] * line[:, [1, 1, 0]]) @ bend for line in strokes]


def write_digit(digit: int, rng: np.random.Generator) -> Lines:
    """One digit in any of its styles."""
    if rng.random() < 0.06:
        return write_shape(one_of(rng, SQUARE[digit]), rng, corners=True)
    parts = one_of(rng, STYLES[digit])
    return write_shape("|".join(one_of(rng, choices) for choices in parts), rng)


def on_pad(strokes: Lines, rng: np.random.Generator) -> Lines:
    """The same strokes at any slant, size and place on the pad."""
    points = np.concatenate(strokes)
    points[:, 0] *= np.exp(rng.normal(0.05, 0.22))
    points = points @ [[1, rng.normal(-0.04, 0.12)], [rng.normal(-0.08, 0.17), 1]]
    points -= points.min(0)
    points *= rng.uniform(110, 235) / points.max()
    points += 18 + rng.uniform(0, 1, 2) * (BOX - 36 - points.max(0))
    return np.split(points, np.cumsum([len(stroke) for stroke in strokes[:-1]]))


def make_pictures(
    count: int, seed: int, size: int = 96, widths: tuple[float, float] = (1, 32)
) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """Made-up pad drawings, (count, size, size), and their labels."""
    rng = np.random.default_rng(seed)
    labels = (np.arange(count) % 10).astype(np.uint8)
    pictures = np.empty((count, size, size), np.uint8)
    for index, label in enumerate(labels):
        # Scanned or written with a fat marker, a 1 is often little more than a block.
        width = rng.uniform(*widths) * (2.2 if label == 1 and rng.random() < 0.15 else 1)
        strokes = on_pad(write_digit(int(label), rng), rng)
        pictures[index] = np.asarray(render(strokes, width, size))
    return pictures, labels


def _sample(digit: int) -> Strokes:
    shape = "|".join(choices[0] for choices in STYLES[digit][0])
    strokes = _strokes(shape, np.random.default_rng(digit), wobble=1, steps=6)
    return [(stroke * 1.5 + (55 + 9 * digit, 40)).round(1).tolist() for stroke in strokes]


SAMPLES = {digit: _sample(digit) for digit in range(10)}


def number_strokes(text: str, gap: float = 20) -> Lines:
    """Digits side by side in the middle of the pad. A negative `gap` makes them touch."""
    strokes, x, scale = [], 0.0, min(2.2 / len(text), 0.9)
    for digit in text:
        lines = [scale * np.array(line) for line in SAMPLES[int(digit)]]
        points = np.concatenate(lines)
        strokes += [line - points.min(0) + (x, (BOX - np.ptp(points[:, 1])) / 2) for line in lines]
        x += np.ptp(points[:, 0]) + gap
    return [np.add(line, ((BOX - x + gap) / 2, 0)) for line in strokes]
