"""Makes up what people draw that is no digit: letters, signs, shapes and doodles."""

import numpy as np
from numpy.typing import NDArray

from course_utils.handwriting.chance import one_of
from course_utils.handwriting.strokes import BOX, Lines, on_pad, render, write_shape

# In the notation of styles.py. Letters that could be a digit (O, I, S, Z, b, g, q) are left out.
LETTERS = [
    "0,100 32,0|32,0 64,100|12,62 54,60", "0,100 10,30 32,0 54,30 60,100|-4,58 66,54",  # A
    "4,0 4,100|4,0 60,0|4,48 50,48|4,100 62,100", "6,0 4,100|6,0 64,0|4,46 48,46",  # E F
    "2,0 2,100|62,0 62,100|2,50 62,50", "4,0 4,100|58,0 4,54|16,44 62,100",  # H K
    "0,100 6,0|6,0 42,70|42,70 78,0|78,0 86,100", "0,100 2,0|2,0 62,100|62,100 66,0",  # M N
    "4,0 4,100|4,2 40,2 58,24 42,48 4,52", "4,0 4,100|4,2 40,2 54,24 36,46 4,50|12,50 62,100",
    "0,0 2,64 30,100 60,66 64,0", "-4,0 32,100|32,100 68,0", "0,0 64,100|64,0 0,100",  # U V X
    "-14,0 10,100|10,100 36,30|36,30 62,100|62,100 88,0", "-10,0 74,0|32,0 32,100",  # W T
    "0,0 32,48|64,0 32,48|32,48 32,100", "0,0 32,50|64,0 10,104", "4,0 2,100|2,100 66,100",  # Y L
    "66,14 36,0 2,26 0,72 32,100 68,86", "4,0 4,100|4,0 40,2 54,24 22,48|4,48 54,56 56,90 4,100",
    "62,14 30,0 -6,36 0,90 34,90 62,14|62,14 64,74 90,100",  # a
    "0,14 34,0 58,24 60,100|58,40 14,46 -2,78 24,100 60,74",  # a
    "54,56 20,48 0,78 20,100 54,74|56,0 54,70 64,100", "-6,54 66,44 44,2 4,14 -8,64 28,100 70,86",
    "60,10 42,0 26,20 24,100|0,44 54,42", "4,0 2,100|2,76 28,44 52,56 56,100",  # f h
    "0,60 22,24 16,0 6,24 4,100|4,80 30,52 48,66 52,96 68,92",  # h
    "4,0 4,100|48,40 4,70|14,64 54,100", "4,0 2,100|4,70 36,42 48,56 14,74|14,74 54,100",  # k
    "-30,4 -28,100|-28,44 0,2 26,26 30,100|30,44 58,2 84,26 88,100",  # m
    "-6,4 -4,100|-4,46 30,2 62,22 68,100", "4,4 6,100|6,48 28,6 68,6",  # n r
    "-10,100 20,30 16,0 4,14 50,16|50,16 46,76 72,100", "26,0 24,80 36,100 56,90|0,32 56,30",  # r t
    "-6,0 -4,70 22,100 62,56|64,0 64,70 78,100",  # u
    "-24,0 -18,80 6,98 32,30|32,30 52,98 78,80 86,0",  # w
    "-10,14 14,2 32,48 14,96 -10,88|74,10 50,4 32,48 50,98 76,88",  # x
    "-16,50 76,50|30,4 30,96", "-20,30 80,30|-20,70 80,70", "-10,56 18,100|18,100 84,0",  # + = tick
    "20,0 10,100|52,0 42,100|-10,32 72,32|-12,68 70,68",  # hash
    "-14,50 76,50|6,8 56,92|56,8 6,92", "66,0 -6,50|-6,50 66,100",  # star, <
]  # fmt: skip
HEART = "30,24 6,0 -20,18 -10,58 30,100|30,100 70,58 80,18 54,0 30,24"
ARROW = "-30,50 30,50 90,50|56,20 90,50|90,50 56,80"


def _round(angles: NDArray[np.float64], radius: NDArray[np.float64] | float) -> NDArray[np.float64]:
    return np.stack([np.cos(angles) * radius, np.sin(angles) * radius], 1)


def _turned(strokes: Lines, angle: float) -> Lines:
    cos, sin = np.cos(angle), np.sin(angle)
    return [stroke @ [[cos, sin], [-sin, cos]] for stroke in strokes]


def _loop(rng: np.random.Generator) -> NDArray[np.float64]:
    return _round(np.linspace(0, rng.uniform(6, 6.8), 20), 50) * rng.uniform(0.6, 1.1, 2)


def _polygon(rng: np.random.Generator) -> NDArray[np.float64]:
    corners = rng.choice([3, 3, 3, 4, 4, 4, 5, 6])
    start = np.pi / 2 + np.pi / corners if rng.random() < 0.7 else rng.uniform(0, 6.3)
    angles = start + np.linspace(0, 2 * np.pi, corners + 1)
    # A tall one with four corners or more would be a square 0.
    width = rng.uniform(0.7 if corners == 3 else 1.05, 1.3) * one_of(rng, [1, 1, 1.5, 2.5])
    lean = np.array([[width, one_of(rng, [0, rng.normal(0, 0.5)])], [0, 1]])
    return _round(angles, 50) @ lean + rng.normal(0, 3, (corners + 1, 2))


def _star(rng: np.random.Generator) -> NDArray[np.float64]:
    if rng.random() < 0.35:
        return _round(np.arange(6) * 0.8 * np.pi - np.pi / 2, 50) + rng.normal(0, 4, (6, 2))
    tips = rng.integers(4, 9)
    radius = np.resize([50, rng.uniform(16, 30)], 2 * tips + 1) + rng.normal(0, 3, 2 * tips + 1)
    return _round(np.linspace(0, 2 * np.pi, 2 * tips + 1) - np.pi / 2, radius)


def _cloud(rng: np.random.Generator) -> NDArray[np.float64]:
    angles = np.linspace(0, 2 * np.pi, 80)
    bumps = np.abs(np.sin(angles * rng.integers(4, 10) / 2)) * rng.uniform(0.3, 0.9)
    return _round(angles, 50 * (1 + bumps) / (1 + bumps.max())) * (rng.uniform(1, 1.6), 1)


def _spiral(rng: np.random.Generator) -> NDArray[np.float64]:
    return _round(np.linspace(0, rng.uniform(13, 26), 80), np.linspace(3, 50, 80))


def _zigzag(rng: np.random.Generator) -> NDArray[np.float64]:
    turns, fineness = rng.integers(4, 11), rng.choice([1, 1, 6])
    along = np.linspace(0, turns, turns * fineness + 1)
    height = np.cos(along * np.pi) * np.interp(along, range(12), rng.uniform(15, 45, 12))
    return np.stack([(along / turns - 0.5) * 120 - height * rng.uniform(0, 0.8), height], 1)


def _scribble(rng: np.random.Generator) -> NDArray[np.float64]:
    points = rng.integers(-20, 100, (rng.integers(8, 18), 2))
    return write_shape(" ".join(f"{x},{y}" for x, y in points), rng)[0]


def _dome(rng: np.random.Generator) -> NDArray[np.float64]:
    arc = _round(np.linspace(np.pi, 2 * np.pi, 12), 50) * (1, rng.uniform(0.5, 1.4)) + (0, 20)
    return np.concatenate([arc, arc[:1]]) if rng.random() < 0.7 else arc


def _dash(rng: np.random.Generator) -> NDArray[np.float64]:
    return np.array([(-50, 0), (0, rng.normal(0, 10)), (50, 0)], float)


def _fruit(rng: np.random.Generator) -> Lines:
    """Round, with a dent and a stalk. Without those it would be a 0."""
    angles = np.linspace(-1.5, 4.7, 30)
    dent = rng.uniform(0, 0.35) * np.exp(-8 * np.minimum(angles + 1.5, 4.7 - angles) ** 2)
    body = _round(angles, 50 * (1 - dent)) * (rng.uniform(0.9, 1.2), 1)
    tip = np.array([rng.normal(0, 8), rng.uniform(-82, -66)])
    leaf = [_loop(rng) * (0.25, 0.12) + tip + (14, 6)] * int(rng.integers(2))
    return [body, np.array([body[0], tip]), *leaf]


def _plant(rng: np.random.Generator) -> Lines:
    """A crown on a stem, as a tree, a flower or a mushroom has."""
    crown = one_of(rng, [_cloud, _cloud, _scribble, _spiral, _dome, _star])(rng)
    length, spread = rng.uniform(70, 150), rng.uniform(5, 25)
    stem = np.array([(spread, 35), (spread, 35 + length / 2), (spread * rng.uniform(1, 3), length)])
    stems = [stem, stem * (-1, 1), stem * (0.2, 1)][: rng.integers(2, 4)]
    return [crown * rng.uniform(0.8, 1.3, 2), *(line + rng.normal(0, 3, (3, 2)) for line in stems)]


def _thing(rng: np.random.Generator) -> Lines:
    """A body with parts in it, on it and round it, as a face, a house, a car or a sun has."""
    bodies = [_loop, _loop, _polygon, _polygon, _cloud, _dome]
    parts = [_loop, _loop, _polygon, _polygon, _dome, _dash, _dash, _dash, _zigzag, _scribble]
    make = one_of(rng, bodies)
    body = make(rng) * (rng.uniform(0.55, 1.2), 1)
    least = 3 if make is _loop else 2  # a loop and one line could be a 6 or a 9
    strokes, reach = [body], np.abs(body).max(0)
    while len(strokes) < least or rng.random() < 0.4:
        part = one_of(rng, parts)(rng)
        where, angle = rng.random(), rng.uniform(0, 2 * np.pi)
        if where < 0.15:  # rays or petals
            for ray in np.linspace(angle, angle + 6.28, rng.integers(6, 13), endpoint=False):
                strokes += _turned([part * rng.uniform(0.15, 0.35) + (1.3 * reach.mean(), 0)], ray)
        elif where < 0.55:  # a pair: eyes, ears, wheels or wings
            place = reach * (rng.uniform(0.3, 1.1), rng.uniform(-1.1, 1.1))
            one = _turned([part], angle)[0] * rng.uniform(0.06, 0.45) + place
            strokes += [one, one * (-1, 1) + rng.normal(0, 3, 2)]
        else:  # a roof, a stem, a tail or a mouth
            side = np.pi / 2 * rng.integers(4)
            place = reach * (np.cos(side), np.sin(side)) * rng.uniform(0, 1.6)
            strokes.append(_turned([part], side)[0] * rng.uniform(0.3, 1) + place)
    stretch = (rng.choice([1, 1, rng.uniform(1, 2.5)]), 1)  # a fish, a boat or a car is long
    return [stroke * stretch + rng.normal(0, 1, stroke.shape) for stroke in strokes]


def write_letter(rng: np.random.Generator) -> Lines:
    return write_shape(one_of(rng, LETTERS), rng)


def write_doodle(rng: np.random.Generator) -> Lines:
    """Anything but a digit: about 100 high, round 0, 0."""
    kind = rng.random()
    if kind < 0.33:
        return write_letter(rng)
    if kind < 0.64:
        return _thing(rng)
    if kind < 0.71:
        return _fruit(rng) if kind < 0.67 else _plant(rng)
    if kind < 0.735:
        return write_shape(HEART, rng)
    if kind < 0.75:
        return _turned(write_shape(ARROW, rng), np.pi / 2 * rng.integers(4))
    shapes = [_polygon, _polygon, _polygon, _star, _cloud, _spiral, _zigzag, _scribble, _dome]
    return [one_of(rng, shapes)(rng)]


def make_doodles(count: int, seed: int, size: int = 96) -> NDArray[np.uint8]:
    """Made-up pad drawings that are no digit, (count, size, size). A few are one tap or a dash."""
    rng = np.random.default_rng(seed)
    pictures = np.empty((count, size, size), np.uint8)
    for index in range(count):
        kind, width = rng.random(), rng.uniform(2, 18)
        if kind < 0.03:
            strokes, width = [rng.uniform(40, BOX - 40, 2) + rng.normal(0, 1, (2, 2))], width + 8
        else:
            strokes = on_pad([_dash(rng)] if kind < 0.05 else write_doodle(rng), rng)
        pictures[index] = np.asarray(render(strokes, width, size))
    return pictures
