"""Pictures of pictures."""

import math
from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import seaborn as sns
from PIL import Image

from course_utils.plots.style import WIDTH


def _frame_only(axis: Any) -> None:
    axis.set(xticks=[], yticks=[])
    axis.spines[:].set(visible=True, linewidth=0.6)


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
    texts = [] if captions is None else [str(caption).split("\n") for caption in captions]
    lines = max(map(len, texts), default=0)
    longest = max((len(line) for text in texts for line in text), default=0)
    # As narrow as a phone likes, unless the captions need more room.
    size = size or min(max(WIDTH / columns, 0.08 * longest + 0.1), 9 / columns, 2.2)
    tallest = max((len(image) / len(image[0]) for image in images), default=1)
    height = rows * (size * tallest + 0.2 * lines) + 0.4
    figure, axes = plt.subplots(rows, columns, figsize=(columns * size, height), squeeze=False)
    figure.suptitle(title, wrap=True)
    for axis in axes.flat[len(images) :]:
        axis.set_axis_off()
    for index, (axis, image) in enumerate(zip(axes.flat, images, strict=False)):
        axis.imshow(np.asarray(image).clip(0, 255).astype(np.uint8), vmin=0, vmax=255)
        _frame_only(axis)
        if captions is not None:
            axis.set_title(str(captions[index]), fontsize=10)
    plt.show()


def show_numbers(grid: Any, *, title: str) -> None:
    """A small grey image with each pixel's value written on it."""
    grid = np.squeeze(grid)
    _, axis = plt.subplots(figsize=(0.29 * grid.shape[1] + 0.6, 0.24 * grid.shape[0] + 0.9))
    sns.heatmap(grid, annot=True, fmt="d", cmap="gray", cbar=False, annot_kws={"size": 7}, ax=axis)
    axis.set(title=title, xlabel="column", ylabel="row")
    axis.tick_params(labelsize=8, labelrotation=0)
    plt.show()


def show_channels(maps: Any, captions: Sequence[str] = (), *, title: str, most: int = 16) -> None:
    """Each channel of a (height, width, channels) array, on one scale: red above 0, blue below."""
    maps = np.moveaxis(np.asarray(maps), -1, 0)[:most]
    limit = float(np.abs(maps).max()) or 1.0  # every channel may be dead
    rows = math.ceil(len(maps) / 8)
    columns = math.ceil(len(maps) / rows)
    longest = max(map(len, captions), default=0)
    size = min(max((WIDTH - 1) / columns, 0.08 * longest + 0.15), 8 / columns, 2)
    figure, axes = plt.subplots(
        rows, columns, figsize=(columns * size + 1, rows * (size + 0.2) + 0.5), squeeze=False
    )
    figure.suptitle(title, wrap=True)
    for axis in axes.flat[len(maps) :]:
        axis.set_axis_off()
    for index, (axis, channel) in enumerate(zip(axes.flat, maps, strict=False)):
        drawn = axis.imshow(channel, cmap="RdBu_r", vmin=-limit, vmax=limit)
        _frame_only(axis)
        axis.set_title(captions[index] if captions else str(index), fontsize=10)
    figure.colorbar(drawn, ax=axes, label="value", aspect=12)
    plt.show()


def show_heat(images: Any, heat: Any, captions: Sequence[str], *, title: str) -> None:
    """Photos, and below each the same with a coarse map of 0 to 1 laid over it."""
    laid_over = []
    for image, grid in zip(images, heat, strict=True):
        fine = Image.fromarray(np.float32(grid)).resize(
            image.shape[1::-1], Image.Resampling.BICUBIC
        )
        colours = mpl.colormaps["inferno"](np.asarray(fine))[..., :3]
        laid_over.append(0.45 * image + 0.55 * 255 * colours)
    blank = [""] * len(images)
    show_images([*images, *laid_over], [*captions, *blank], title=title, columns=len(images))
