"""MNIST, from the four files that ship with the course."""

from course_utils.data.arrays import Labelled, read_idx
from course_utils.runtime.paths import SHIPPED_DATA

FOLDER = SHIPPED_DATA / "mnist"
LABELS = [str(digit) for digit in range(10)]
VALIDATION_SIZE = 5_000


def load_data() -> tuple[Labelled, Labelled]:
    """The same arrays as `keras.datasets.mnist.load_data()`, with no download."""
    return read_idx(FOLDER, "train"), read_idx(FOLDER, "t10k")


def train_and_validation(limit: int | None = None) -> tuple[Labelled, Labelled]:
    """55,000 digits to train on (or the first `limit`) and 5,000 to choose with, as (n, 28, 28, 1).

    The first 5,000 are the ones held out, in every lesson and for the reference model.
    """
    images, labels = read_idx(FOLDER, "train")
    images = images[..., None]
    train = images[VALIDATION_SIZE:][:limit], labels[VALIDATION_SIZE:][:limit]
    return train, (images[:VALIDATION_SIZE], labels[:VALIDATION_SIZE])


def test_set() -> Labelled:
    """The 10,000 test digits, as (n, 28, 28, 1)."""
    images, labels = read_idx(FOLDER, "t10k")
    return images[..., None], labels
