"""Turns any picture of one digit into what MNIST looks like.

It is written in operations that LiteRT has built in, so it travels inside the .tflite file and
Python, the browser and a phone all run this one copy. Pictures are (batch, SIDE, SIDE), grey from
0 to 255, and negative where a picture that is not square leaves a gap.
"""

from typing import Any

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

SIDE = 96
DIGIT_SPAN = 20  # MNIST's digits span 20 of its 28 pixels
PAPER_WINDOW = 41  # what is darker over a wider area than this is a shadow
FAINTEST_INK = 0.06  # as a share of the paper's brightness

Tensor = Any


def _slide(pool: Any, pictures: Tensor, size: int, padding: str = "SAME") -> Tensor:
    """Pool down each column. Treating the columns as channels makes it ten times as fast."""
    return tf.squeeze(pool(tf.expand_dims(pictures, 2), (size, 1), 1, padding), 2)


def _turn(pictures: Tensor) -> Tensor:
    return tf.transpose(pictures, (0, 2, 1))


def _square(pool: Any, pictures: Tensor, size: int, padding: str = "SAME") -> Tensor:
    return _turn(_slide(pool, _turn(_slide(pool, pictures, size, padding)), size, padding))


def _peak(pictures: Tensor) -> Tensor:
    return tf.reduce_max(pictures, (1, 2), keepdims=True)


def _total(pictures: Tensor) -> Tensor:
    return tf.reduce_sum(pictures, (1, 2), keepdims=True)


def _step(values: Tensor) -> Tensor:
    """1 above zero, else 0, as arithmetic: LiteRT runs that faster than a comparison."""
    return tf.clip_by_value(values * 1e6, 0.0, 1.0)


def _share_at_peak(grey: Tensor, inside: Tensor) -> Tensor:
    """How much of the picture has its very brightest shade. Large for a drawing's paper."""
    grey *= inside
    return _total(_step(grey - _peak(grey) + 0.01) * inside) / _total(inside)


def _dark_on_light(grey: Tensor, inside: Tensor) -> Tensor:
    """Ink is the rare extreme. A shadow's edge has a dark and a light side, which cancel out."""
    around = _square(tf.nn.avg_pool2d, grey * inside, PAPER_WINDOW)
    around /= _square(tf.nn.avg_pool2d, inside, PAPER_WINDOW) + 1e-6
    contrast = (grey - around) * inside
    cubes = contrast * contrast * contrast
    skew = _total(cubes) / (_total(tf.abs(cubes)) + 1e-9)
    # A fat pen is not rare near the digit, but a drawing has more paper than ink.
    dark_paper = _share_at_peak(1 - grey, inside) - _share_at_peak(grey, inside)
    return (grey + _step(skew + 2 * dark_paper) * (1 - 2 * grey)) * inside


def _paper(grey: Tensor, inside: Tensor) -> Tensor:
    """The picture with its strokes painted over: the brightest nearby, then the darkest of that."""
    margin = [(0, 0), (PAPER_WINDOW // 2,) * 2, (PAPER_WINDOW // 2,) * 2]
    bright = _square(tf.nn.max_pool2d, tf.pad(grey, margin), PAPER_WINDOW)
    # In a photo, dark that is wide or along the edge is the table. In a drawing it is ink.
    drawing = _step(_share_at_peak(grey, inside) - 0.25) * _step(_peak(grey) - 0.97)
    bright += drawing * (1 - tf.pad(inside, margin))
    paper = -_square(tf.nn.max_pool2d, -bright, PAPER_WINDOW, "VALID")
    return tf.maximum(paper, drawing * _step(0.4 - paper))


def find_ink(pictures: Tensor) -> Tensor:
    """Ink as 1 and paper as 0, whatever their colours, without shadows."""
    inside = _step(pictures + 0.5)
    grey = _dark_on_light(pictures / 255, inside)
    paper = _paper(grey, inside)
    ink = (paper - grey) / tf.maximum(paper, 0.4) * inside
    strongest = _peak(ink)
    ink = tf.clip_by_value((ink / tf.maximum(strongest, FAINTEST_INK) - 0.2) / 0.6, 0.0, 1.0)
    return ink * _step(strongest - FAINTEST_INK)


def _positions(count: int) -> Tensor:
    return tf.range(count, dtype=tf.float32)[None, None, :] + 0.5


def _profiles(reduce: Any, ink: Tensor) -> Tensor:
    """The ink seen from above and from the side: (batch, 2, SIDE), for x and for y."""
    return tf.stack([reduce(ink, 1), reduce(ink, 2)], 1)


def _mean(values: Tensor, mass: Tensor) -> Tensor:
    return tf.reduce_sum(values * mass, 2, True) / (tf.reduce_sum(mass, 2, True) + 1e-6)


def fit_to_frame(ink: Tensor) -> tuple[Tensor, Tensor]:
    """Scale ink to span 20 pixels and put its centre of mass in the middle of 28.

    Returns the digits, (batch, 28, 28, 1) from 0 to 255, and a window round each in the picture:
    left, top, right and bottom, from 0 to 1.
    """
    at = _positions(SIDE)
    inked = _step(_profiles(tf.reduce_max, ink) - 0.25)
    end = tf.reduce_max(inked * (at + 0.5), 2, keepdims=True)
    start = SIDE - tf.reduce_max(inked * (SIDE - at + 0.5), 2, keepdims=True)
    span = tf.maximum(_peak(end - start), 1.0)
    centre = _mean(at, _profiles(tf.reduce_sum, ink))

    # Each new pixel is a weighted mean of old ones, so resampling is two matrix products.
    stride = span / DIGIT_SPAN
    wanted = centre + (_positions(28) - 14.5) * stride
    reach = tf.maximum(0.8 * stride, 1.0)[..., None]
    weights = tf.nn.relu(1 - tf.abs(wanted[..., None] - at[:, :, None]) / reach)
    digits = weights[:, 1] @ ink @ _turn(weights[:, 0])
    digits = tf.minimum(digits * (280 / (_peak(digits) + 1e-6)), 255.0)

    middle, half = (start + end) / 2, 0.8 * span + 3
    window = tf.concat([middle - half, middle + half], 1)[:, :, 0] / SIDE
    return digits[..., None], window


def frame(pictures: NDArray[Any]) -> NDArray[np.uint8]:
    """Both steps, for any number of square pictures of any size."""
    pictures = pictures.reshape(*pictures.shape[:3], 1)
    batches = np.array_split(pictures, len(pictures) // 32 + 1)
    return np.concatenate([_frame_batch(np.float32(batch)) for batch in batches])


@tf.function(input_signature=[tf.TensorSpec((None, None, None, 1))], autograph=False)
def _frame_batch(pictures: Tensor) -> Tensor:
    pictures = tf.round(tf.image.resize(pictures, (SIDE, SIDE), antialias=True))[..., 0]
    return tf.cast(tf.round(fit_to_frame(find_ink(pictures))[0]), tf.uint8)


def with_framing(classifier: Any, classes: int | None = None) -> Any:
    """A model from a picture to probabilities (zeros for a blank), the digit seen and a window.

    With `classes`, only so many outputs are kept, and what they lack of 1 is "none of these".
    """

    def framing(pictures: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        digits, window = fit_to_frame(find_ink(pictures[..., 0]))
        return digits, window, _step(tf.reduce_max(digits, (1, 2)))

    picture = keras.Input((SIDE, SIDE, 1), name="picture")
    shapes = [(28, 28, 1), (4,), (1,)]
    seen, window, found = keras.layers.Lambda(framing, output_shape=shapes)(picture)
    return keras.Model(picture, [classifier(seen)[:, :classes] * found, seen, window])
