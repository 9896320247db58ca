"""A part of Fashion-MNIST, for practice: grey pictures of clothes, in MNIST's size and format."""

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
    return _rows(0, 8_000), _rows(8_000, 9_000)


def held_out() -> Labelled:
    """1,000 more, on which the exercises' checks score a model. No lesson trains on them."""
    return _rows(9_000, 10_000)
