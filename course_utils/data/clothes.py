"""A part of Fashion-MNIST, for practice: grey pictures of clothes, in MNIST's size and format."""

import numpy as np

from course_utils.data.arrays import Labelled, read_idx
from course_utils.runtime.paths import SHIPPED_DATA

FOLDER = SHIPPED_DATA / "fashion_mnist"
LABELS = [
    "T-shirt", "trousers", "pullover", "dress", "coat", "sandal", "shirt", "sneaker", "bag", "boot",
]  # fmt: skip


def _rows(start: int, stop: int) -> Labelled:
    images, labels = read_idx(FOLDER, "train")
    return images[start:stop, ..., None], labels[start:stop]


def load_data() -> tuple[Labelled, Labelled]:
    """9,000 pictures to work with and 2,000 to test on, as (n, 28, 28)."""
    images, labels = _rows(0, 9_000)
    return (images[..., 0], labels), read_idx(FOLDER, "t10k")


def train_and_validation() -> tuple[Labelled, Labelled]:
    """8,000 pictures to train on and 1,000 to choose with, as (n, 28, 28, 1)."""
    images, labels = _rows(0, 9_000)
    return (images[:8_000], labels[:8_000]), (images[8_000:], labels[8_000:])


def held_out() -> Labelled:
    """1,000 more, on which the exercises' checks score a model. No lesson trains on them."""
    return _rows(9_000, 10_000)


def with_wrong_labels() -> tuple[Labelled, Labelled]:
    """2,000 training pictures, every third with a random label, and the usual validation set."""
    images, labels = _rows(0, 2_000)
    labels[::3] = np.random.default_rng(0).integers(0, len(LABELS), len(labels[::3]))
    return (images, labels), train_and_validation()[1]


def carelessly_placed(pictures: Labelled) -> Labelled:
    """The same pictures up to four pixels off centre, and half of them mirrored."""
    rng = np.random.default_rng(0)
    padded = np.pad(pictures[0], [(0, 0), (4, 4), (4, 4), (0, 0)])
    tops, lefts = rng.integers(0, 9, (2, len(padded)))
    moved = [
        image[top : top + 28, left : left + 28][:, :: rng.choice([1, -1])]
        for image, top, left in zip(padded, tops, lefts, strict=True)
    ]
    return np.stack(moved), pictures[1]


def on_shelves(pictures: Labelled, count: int) -> Labelled:
    """Pictures of 28 x 96 with one to three things, and their labels plus 1, filled up with 0."""
    rng = np.random.default_rng(0)
    shelves, kinds = np.zeros((count, 28, 96, 1), np.uint8), np.zeros((count, 3), np.uint8)
    for shelf, row in zip(shelves, kinds, strict=True):
        chosen = rng.integers(len(pictures[0]), size=rng.integers(1, 4))
        spare = np.sort(rng.integers(0, 97 - 28 * len(chosen), len(chosen)))
        for place, left in enumerate(spare + 28 * np.arange(len(chosen))):
            shelf[:, left : left + 28] = pictures[0][chosen[place]]
        row[: len(chosen)] = pictures[1][chosen] + 1
    return shelves, kinds
