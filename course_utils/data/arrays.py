"""Images and labels as arrays, and the idx files in which MNIST and Fashion-MNIST keep them."""

import gzip
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Labelled = tuple[NDArray[np.uint8], NDArray[np.uint8]]


def _read(file: Path, header_bytes: int) -> NDArray[np.uint8]:
    return np.frombuffer(gzip.decompress(file.read_bytes()), np.uint8, offset=header_bytes).copy()


def read_idx(folder: Path, prefix: str) -> Labelled:
    images = _read(folder / f"{prefix}-images-idx3-ubyte.gz", 16).reshape(-1, 28, 28)
    return images, _read(folder / f"{prefix}-labels-idx1-ubyte.gz", 8)
