"""A random choice that keeps its type. NumPy's own `choice` turns the options into an array."""

from collections.abc import Sequence

import numpy as np


def one_of[T](rng: np.random.Generator, options: Sequence[T], p: list[float] | None = None) -> T:
    return options[rng.choice(len(options), p=p)]
