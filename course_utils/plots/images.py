"""Pictures of pictures."""

import math
from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np


def show_images(
    images: Any,
    captions: Sequence[Any] | Any = None,
    *,
    title: str,
    columns: int = 10,
    size: float | None = None,
) -> None:
    """A grid of grey or colour images with pixels of 0 to 255. `size` is inches an image."""
    columns = min(columns, max(len(images), 1))
    rows = max(math.ceil(len(images) / columns), 1)
    size = size or min(9 / columns, 2.2)
    lines = 0 if captions is None else max((str(c).count("\n") + 1 for c in captions), default=0)
    height = rows * (size + 0.2 * lines) + 0.4
    figure, axes = plt.subplots(rows, columns, figsize=(columns * size, height), squeeze=False)
    figure.suptitle(title)
    for axis in axes.flat:
        axis.set_axis_off()
    for index, (axis, image) in enumerate(zip(axes.flat, images, strict=False)):
        axis.imshow(np.asarray(image).clip(0, 255).astype(np.uint8), vmin=0, vmax=255)
        if captions is not None:
            axis.set_title(str(captions[index]), fontsize=10)
    plt.show()
