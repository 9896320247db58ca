"""Draws a small stand-in for the cat and dog photos, for when they cannot be had."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

CLASSES = ("practice-rings", "practice-stripes")
PER_CLASS = {"train": 80, "validation": 40}
SIDE = 160


def draw_practice_set(folder: Path) -> None:
    random = np.random.default_rng(0)
    for part, count in PER_CLASS.items():
        for label in CLASSES:
            (folder / part / label).mkdir(parents=True)
            for number in range(count):
                picture = _picture(random, rings=label == CLASSES[0])
                picture.save(folder / part / label / f"{label}.{number}.jpg")


def _picture(random: np.random.Generator, rings: bool) -> Image.Image:
    """Colours are drawn alike for both classes, so only the shapes tell them apart."""
    shades = [random.integers(0, 100, 3), random.integers(156, 256, 3)]
    paper, ink = (tuple(shade.tolist()) for shade in random.permutation(shades))
    picture = Image.new("RGB", (2 * SIDE, 2 * SIDE), paper)
    draw = ImageDraw.Draw(picture)
    width = int(random.integers(5, 11))
    if rings:
        for _ in range(random.integers(3, 7)):
            x, y = random.uniform(0.7 * SIDE, 1.3 * SIDE, 2)
            draw.circle((x, y), random.uniform(15, 40), outline=ink, width=width)
    else:
        for x in range(0, 2 * SIDE, int(random.integers(20, 40))):
            draw.line((x, 0, x, 2 * SIDE), ink, width)
    turned = picture.rotate(random.uniform(0, 180), Image.Resampling.BILINEAR)
    return turned.crop((SIDE // 2, SIDE // 2, SIDE * 3 // 2, SIDE * 3 // 2))
