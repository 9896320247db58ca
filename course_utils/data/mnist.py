"""MNIST, from the four files that ship with the course."""

import gzip

import numpy as np
from numpy.typing import NDArray

from course_utils.runtime.paths import SHIPPED_DATA

FOLDER = SHIPPED_DATA / "mnist"
LABELS = [str(digit) for digit in range(10)]
VALIDATION_SIZE = 5_000

Digits = tuple[NDArray[np.uint8], NDArray[np.uint8]]


def _read(name: str, header_bytes: int) -> NDArray[np.uint8]:
    data = gzip.decompress((FOLDER / name).read_bytes())
    return np.frombuffer(data, np.uint8, offset=header_bytes).copy()


def _part(prefix: str) -> Digits:
    images = _read(f"{prefix}-images-idx3-ubyte.gz", 16).reshape(-1, 28, 28)
    return images, _read(f"{prefix}-labels-idx1-ubyte.gz", 8)


def load_data() -> tuple[Digits, Digits]:
    """The same arrays as `keras.datasets.mnist.load_data()`, with no download."""
    return _part("train"), _part("t10k")


def train_and_validation(limit: int | None = None) -> tuple[Digits, Digits]:
    """55,000 digits to train on (or the first `limit`) and 5,000 to choose with, as (n, 28, 28, 1).

    The first 5,000 are the ones held out, in every lesson and for the reference model.
    """
    images, labels = _part("train")
    images = images[..., None]
    train = images[VALIDATION_SIZE:][:limit], labels[VALIDATION_SIZE:][:limit]
    return train, (images[:VALIDATION_SIZE], labels[:VALIDATION_SIZE])


def test_set() -> Digits:
    """The 10,000 test digits, as (n, 28, 28, 1)."""
    images, labels = _part("t10k")
    return images[..., None], labels
