"""Pictures of pictures."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import seaborn as sns
from PIL import Image

from course_utils.plots.style import LETTER, WIDTH, number_format
from course_utils.runtime import CourseError


def _grid(
    images: Any, captions: Any, title: str, columns: int | None, size: float | None, **colours: Any
) -> Any:
    """Draw a figure of images, by default as many across as can be read on a phone."""
    captions = captions.numpy() if hasattr(captions, "numpy") else captions  # a pipeline's labels
    texts = [str(caption) for caption in captions][: len(images)]
    if 0 < len(texts) < len(images):
        raise CourseError(f"There are {len(texts)} captions for {len(images)} images.")
    longest = max((len(line) for text in texts for line in text.split("\n")), default=0)
    tallest = max((len(image) / len(image[0]) for image in images), default=1)
    needed = min(LETTER * longest + 0.1, WIDTH / 2)
    count = max(len(images), 1)
    fitting = max(int(WIDTH / max(needed, 0.9 / tallest**0.5)), 1)
    rows = math.ceil(count / (columns or fitting))
    columns = min(columns or math.ceil(count / rows), count)
    largest = (2 if rows == 1 else 1.4) / min(tallest, 1)
    size = size or min(max(min(WIDTH / columns, largest), needed), 9 / columns)
    letters = max(round(size / LETTER) - 1, 1)
    texts = ["\n".join(textwrap.fill(line, letters) for line in t.split("\n")) for t in texts]
    lines = max((text.count("\n") + 1 for text in texts), default=0)
    height = rows * (size * tallest + 0.21 * lines) + 0.4
    figure = plt.figure(figsize=(columns * size, height))
    figure.suptitle(title, wrap=True)
    for place, image in enumerate(images):
        axis = figure.add_subplot(rows, columns, place + 1, xticks=[], yticks=[])
        axis.imshow(image, **colours)
        axis.spines[:].set(visible=True, linewidth=0.6)
        axis.set_title(texts[place] if texts else "", pad=4)
    return figure


def show_images(
    images: Any,
    captions: Any = None,
    *,
    title: str,
    columns: int | None = None,
    size: float | None = None,
) -> None:
    """A grid of grey or colour images with pixels of 0 to 255. `size` is inches an image."""
    images = [np.asarray(image).clip(0, 255).astype(np.uint8) for image in images]
    # The rows of a single image have the shape (width,), (width, 1) or (width, 3).
    if any(x.ndim < 2 or (x.ndim == 2 and x.shape[1] <= 3 < len(x)) for x in images):
        raise CourseError("`show_images` takes a list of images. To show one, give it `[image]`.")
    _grid(images, [] if captions is None else captions, title, columns, size, vmin=0, vmax=255)
    plt.show()


def show_columns(strips: Any, characters: Any, *, title: str) -> None:
    """Grey strips, with a character above each column."""
    figure = _grid(strips.clip(0), [" "] * len(strips), title, 1, WIDTH, vmin=0, vmax=255)
    for axis, row in zip(figure.axes, characters, strict=True):
        places = (np.arange(len(row)) + 0.5) * strips.shape[2] / len(row)
        axis.set_xticks(places, row)
        axis.tick_params(top=True, labeltop=True, bottom=False, labelbottom=False)
    plt.show()


def show_numbers(grid: Any, *, title: str) -> None:
    """A small grey image with each pixel's value written on it."""
    grid = np.squeeze(grid)
    _, axis = plt.subplots(figsize=(0.26 * grid.shape[1] + 0.6, 0.22 * grid.shape[0] + 0.9))
    form = number_format(grid)
    sns.heatmap(grid, annot=True, fmt=form, cmap="gray", cbar=False, annot_kws={"size": 8}, ax=axis)
    axis.set(title=title, xlabel="column", ylabel="row")
    axis.tick_params(labelsize=8, labelrotation=0)
    plt.show()


def show_channels(maps: Any, captions: Sequence[Any] = (), *, title: str, most: int = 16) -> None:
    """Each channel of a (height, width, channels) array, on one scale: red above 0, blue below."""
    maps = np.moveaxis(np.asarray(maps), -1, 0)[:most]
    limit = float(np.abs(maps).max()) or 1.0  # every channel may be dead
    captions = captions if len(captions) else range(len(maps))
    figure = _grid(maps, captions, title, None, None, cmap="RdBu_r", vmin=-limit, vmax=limit)
    figure.set_figheight(figure.get_figheight() + 0.6)
    drawn = figure.axes[0].images[0]
    figure.colorbar(drawn, ax=figure.axes, label="value", location="bottom", aspect=35, pad=0.02)
    plt.show()


def show_heat(images: Any, heat: Any, captions: Sequence[str], *, title: str) -> None:
    """Photos, and beside each the same with a coarse map of 0 to 1 laid over it."""
    pairs = []
    for image, grid in zip(images, heat, strict=True):
        fine = Image.fromarray(np.float32(grid)).resize(
            image.shape[1::-1], Image.Resampling.BICUBIC
        )
        colours = 255 * mpl.colormaps["inferno"](np.asarray(fine))[..., :3]
        image = np.broadcast_to(image.clip(0), colours.shape)  # grey becomes colour
        pairs.append(np.hstack([image, 0.45 * image + 0.55 * colours]))
    show_images(pairs, captions, title=title, columns=2)
