"""A made-up sheet of paper: ink on it, what else paper has on it, and a camera's faults."""

import functools
import importlib.resources
import io
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw, ImageFilter

from course_utils.data import hand_signs
from course_utils.data.images import open_image
from course_utils.handwriting.chance import one_of
from course_utils.handwriting.writer import Writer

FINE = 2  # drawn at twice the size, for smooth edges
Shades = NDArray[np.floating]
# Photos that are installed with scikit-image and scikit-learn.
PHOTOS = {
    "skimage.data": "astronaut.png brick.png camera.png chelsea.png coffee.png coins.png grass.png "
    "gravel.png ihc.png motorcycle_left.png rocket.jpg",
    "sklearn.datasets.images": "china.jpg flower.jpg",
}


def open_photos(more: Sequence[Path]) -> list[Image.Image]:
    """Grey photos of things: a few that every installation has, and any `more`."""
    files = [
        importlib.resources.files(package) / name
        for package, names in PHOTOS.items()
        for name in names.split()
    ]
    hands = hand_signs.files("train")[::200]
    return [open_image(file.read_bytes()).convert("L") for file in [*files, *hands, *more]]


@functools.cache
def _nib(radius: float) -> NDArray[np.float32]:
    steps = np.linspace(-radius, radius, int(2 * radius) + 2, dtype=np.float32)
    grid = np.stack(np.meshgrid(steps, steps), -1).reshape(-1, 2)
    return grid[np.hypot(*grid.T) <= radius + 0.3]


class Sheet:
    """Places are in the finished picture's pixels. `size` is the height of its writing."""

    def __init__(self, height: int, width: int, size: float, writer: Writer) -> None:
        self.rng, self.photos = writer.rng, writer.photos
        self.size, self.extent = float(size), np.array([width, height])
        self.ink = np.zeros((FINE * height, FINE * width), np.float32)
        rows, columns = np.indices(self.ink.shape, np.float32, sparse=True)
        self._y, self._x = rows / FINE, columns / FINE

    def draw(
        self, points: NDArray[np.floating], radius: float, strength: float = 1, fade: float = 0
    ) -> None:
        """Follow the points with a pen, whose pressure drops by up to `fade` here and there."""
        wave = points @ self.rng.normal(0, 5 / self.size, 2) + self.rng.uniform(0, 6)
        pressure = strength * (1 - fade * np.sin(wave) ** 2)
        nib = _nib(round(4 * max(FINE * radius - 0.5, 0.006 * FINE * self.size)) / 4)
        # Adding 8 first makes small negative places round down too.
        x, y = ((FINE * points[:, i, None] + nib[:, i] + 8).astype(int) - 8 for i in (0, 1))
        on = (x >= 0) & (x < self.ink.shape[1]) & (y >= 0) & (y < self.ink.shape[0])
        places = (y * self.ink.shape[1] + x)[on]
        ink = self.ink.reshape(-1)
        ink[places] = np.maximum(ink[places], np.broadcast_to(pressure[:, None], on.shape)[on])

    def _across(self, through: ArrayLike, angle: float) -> Shades:
        """Each pixel's distance from a straight line, negative on one side of it."""
        x, y = np.asarray(through).tolist()
        return (self._y - y) * math.cos(angle) - (self._x - x) * math.sin(angle)

    def rule(self, through: ArrayLike, angle: float, strength: float, every: float = 1e4) -> None:
        """A straight line right across, or one of them `every` so many pixels."""
        rng = self.rng
        turns = self._across(through, angle) / every
        width = rng.uniform(0.3, 0.5 + min(0.03 * self.size, 0.8))
        line = np.clip(1.5 - 1.5 * np.abs(turns - np.round(turns)) * every / width, 0, 1)
        if rng.random() < 0.12:  # dotted
            line *= np.sin((self._x + self._y) * rng.uniform(0.8, 2.5)) > 0
        np.maximum(self.ink, strength * line, out=self.ink)

    def _clouds(self, cell: float) -> Shades:
        coarse = self.rng.standard_normal((self.extent[::-1] / cell).astype(int) + 2, np.float32)
        return np.asarray(
            Image.fromarray(coarse).resize(self.ink.shape[::-1], Image.Resampling.BILINEAR)
        )

    def _waves(self) -> Shades:
        """The fine wavy lines of a cheque or a banknote."""
        rng = self.rng
        angle = rng.normal(0, rng.choice([0.15, 0.8]))
        sway = np.sin(self._x / (self.size * rng.uniform(0.15, 1.5)) + rng.uniform(0, 6))
        distance = self._across((0, 0), angle) + sway * (self.size * rng.uniform(0, 0.2))
        period = max(self.size * rng.uniform(0.08, 0.28), 1.5)
        return np.maximum(np.cos(distance * 6.28 / period), 0) ** 2

    def _crop(self) -> Shades:
        rng = self.rng
        photo = one_of(rng, self.photos)
        photo = photo.transpose(Image.Transpose.TRANSPOSE) if rng.random() < 0.3 else photo
        share = np.exp(-0.01 - 2.3 * rng.random() ** 1.5)
        part = self.extent * min(photo.size / self.extent) * share
        corner = rng.uniform(0, photo.size - part)
        size, box = self.ink.shape[::-1], (*corner, *corner + part)
        crop = np.asarray(photo.resize(size, Image.Resampling.BILINEAR, box), np.float32) / 255
        return crop[:: rng.choice([1, -1]), :: rng.choice([1, -1])]

    def _heap(self) -> Shades:
        """Shapes of all sizes that hide each other, as leaves, petals and furniture do."""
        rng = self.rng
        picture = Image.new("F", self.ink.shape[::-1], rng.random())
        pen, angles = ImageDraw.Draw(picture), np.linspace(0, 6.28, rng.choice([5, 16, 16]))
        outline = np.stack([np.cos(angles), np.sin(angles)], 1)
        for _ in range(int(np.exp(rng.uniform(0.7, 4.5)))):
            stretch = rng.normal(0, np.exp(rng.uniform(1.2, 3.8)), (2, 2))
            points = outline * rng.normal(1, 0.1, outline.shape) @ stretch
            pen.polygon((points + rng.uniform(0, picture.size)).ravel().tolist(), rng.random())
        texture = rng.uniform(0.2, 0.6)
        return (1 - texture) * np.asarray(picture) + texture * self._crop()

    def _lone_thing(self) -> Shades:
        """A lump or two on a plain ground, as a flower or an animal often is."""
        rng, side = self.rng, int(self.extent.min())
        inside = np.zeros(self.ink.shape, bool)
        middle = np.array([rng.uniform(0.3, 0.7) * min(self.extent[0], 2 * side), side / 2])
        for _ in range(rng.integers(1, 4)):
            x, y = middle + rng.normal(0, 0.13 * side, 2)
            wide, high = side * rng.uniform(0.12, 0.35, 2)
            reach = np.hypot((self._x - x) / wide, (self._y - y) / high)
            inside |= reach < 1 + 0.2 * self._clouds(side * rng.uniform(0.04, 0.2))
        ground = 0.5 * rng.random() ** 2 * self._crop() + rng.uniform(0, 0.15)
        shades = np.where(inside, 1 - rng.uniform(0.4, 0.9) * self._crop(), ground)
        return shades if rng.random() < 0.5 else 1 - shades

    def photo(self) -> Shades:
        """Part of a photo of things, a collage, some shapes, or noise: from 0 to 1."""
        rng = self.rng
        if rng.random() < 0.07:
            return np.clip(0.5 + 0.3 * self._clouds(np.exp(rng.uniform(0, 2.5))), 0, 1)
        shades = one_of(rng, [self._crop, self._heap, self._lone_thing], p=[0.7, 0.15, 0.15])()
        for _ in range(rng.choice(3, p=[0.75, 0.15, 0.1])):
            patches = self._clouds(np.exp(rng.uniform(1.5, 3.8))) > rng.uniform(0, 1)
            shades = np.where(patches, self._crop() ** rng.uniform(0.3, 2), shades)
        if rng.random() < 0.3:  # harsh light
            shades = np.clip(0.5 + (shades - rng.uniform(0.3, 0.7)) * rng.uniform(1, 3), 0, 1)
        return shades

    def edge(self, through: ArrayLike, angle: float) -> NDArray[np.bool_]:
        """What lies beyond a straight edge."""
        return self._across(through, angle) > 0

    def on_paper(self, plain: bool) -> Shades:
        """The ink on its background, from 0 (black) to 1."""
        rng = self.rng
        if plain:
            return 1 - self.ink * rng.choice([1, rng.uniform(0.2, 1)])
        contrast = rng.uniform(0.15, 0.95)
        marks = self._clouds(rng.uniform(0.6, 2.5)) * (0.1 * rng.random() ** 2)
        if rng.random() < 0.45:
            for _ in range(rng.integers(1, 3)):
                marks = marks + self._waves() * rng.uniform(0.05, 0.45)
        elif rng.random() < 0.2:
            marks = marks + self.photo() * rng.uniform(0.1, 0.5)
        shades = (1 - contrast * self.ink) * (1 - contrast * marks)
        shades *= 1 + self._clouds(rng.uniform(30, 120)) * (0.15 * rng.random() ** 2)
        if rng.random() < 0.2:  # a shadow or a fold
            side = self._across(rng.uniform(0, self.extent), rng.uniform(0, 6.3))
            shades *= 1 - np.clip(side / rng.uniform(1, 20), 0, 1) * rng.uniform(0, 0.45)
        return shades * rng.uniform(0.45, 0.95)

    def photograph(self, shades: Shades, plain: bool) -> NDArray[np.int16]:
        """Grey pixels from 0 to 255: maybe blurred, coarse, compressed or light on dark."""
        rng = self.rng
        picture = Image.fromarray((255 * shades.clip(0, 1)).astype(np.uint8))
        if rng.random() < 0.4:
            blur = rng.uniform(0.01, 0.035) * self.size * FINE
            picture = picture.filter(ImageFilter.GaussianBlur(blur))
        if self.size > 18 and rng.random() < 0.2:  # from a small file
            picture = picture.reduce(round(FINE * self.size / rng.uniform(13, 30)))
            fat_and_black = shades.min() < 0.1 and (shades < 0.5).mean() > 0.15
            if plain and fat_and_black:  # a scan with no greys
                picture = picture.point(lambda shade: 255 * (shade > 150))
        picture = picture.resize(tuple(self.extent), Image.Resampling.BILINEAR)
        if not plain and rng.random() < 0.3:
            picture.save(file := io.BytesIO(), "JPEG", quality=int(rng.integers(40, 95)))
            picture = Image.open(file)
        pixels = np.asarray(picture, np.int16)
        return 255 - pixels if rng.random() < 0.2 else pixels.copy()
