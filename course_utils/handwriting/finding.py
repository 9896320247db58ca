"""What goes in front of lesson 13's two networks and behind them, inside their .tflite file."""

from typing import Any

import keras
import tensorflow as tf

from course_utils.export.convert import functions_to_tflite
from course_utils.export.numbers import PAGE_SIDES, STRIP_HEIGHT, STRIP_WIDTHS

Tensor = Any
CELL = 4  # the finder answers once for each square of this side
USUAL_SIZE = 16  # it gives sizes as the logarithms of multiples of this
FAINTEST_INK = 4.0  # in grey levels


class Contrast(keras.layers.Layer):
    """Takes away the paper's shade, the ink's colour and its strength.

    Gives three channels: the ink, the ink with faint marks made stronger, and where the picture is.
    """

    def call(self, pictures: Tensor) -> Tensor:
        pictures = tf.cast(pictures, tf.float32)
        inside = tf.clip_by_value(pictures + 1, 0.0, 1.0)
        cells = tf.nn.avg_pool2d(tf.concat([pictures * inside, inside], 3), 8, 8, "SAME")
        cells = tf.nn.avg_pool2d(cells, 3, 1, "SAME")
        paper = tf.image.resize(cells[..., :1] / (cells[..., 1:] + 1e-6), tf.shape(pictures)[1:3])
        ink = (paper - pictures) * inside
        # Ink is the rare extreme, be it darker or lighter than the paper.
        sign = tf.clip_by_value(tf.reduce_sum(ink * ink * ink, (1, 2), keepdims=True), -1.0, 1.0)
        ink *= sign / tf.maximum(tf.reduce_max(tf.abs(ink), (1, 2), keepdims=True), FAINTEST_INK)
        return tf.concat([ink, ink / (tf.abs(ink) + 0.15), inside], 3)

    def compute_output_shape(self, shape: tuple[int | None, ...]) -> tuple[int | None, ...]:
        return (*shape[:3], 3)


def _is_zero(values: Tensor) -> Tensor:
    """For values of 0 or more. As arithmetic, which LiteRT runs faster than a comparison."""
    return tf.nn.relu(1 - 1e6 * values)


def _boxes(answers: Tensor) -> dict[str, Tensor]:
    """For each cell: a score, which is 0 unless it beats its neighbours', and a box in pixels."""
    scores = answers[..., :1]
    peaks = _is_zero(tf.nn.max_pool2d(scores, 3, 1, "SAME") - scores)
    places = (tf.range(answers.shape[1], dtype=tf.float32) + 0.5) * CELL
    sizes = USUAL_SIZE * tf.exp(answers[..., 3:])
    way = answers[..., 1:3] * tf.maximum(sizes[..., :1], sizes[..., 1:]) / 2
    # Rows and columns get their places in two steps, or the file would hold a whole grid of them.
    turned = tf.transpose(way + places[:, None] * [1.0, 0.0], (0, 2, 1, 3))
    middles = tf.transpose(turned + places[:, None] * [0.0, 1.0], (0, 2, 1, 3))
    boxes = tf.concat([peaks * tf.sigmoid(scores), middles - sizes / 2, middles + sizes / 2], 3)
    return {"boxes": tf.reshape(boxes, (-1, 5))}


def _characters(scores: Tensor) -> dict[str, Tensor]:
    """Each column's character (0 for a blank or a repeat), and how likely the digits all are."""
    chances = tf.nn.softmax(scores[0])
    best = _is_zero(tf.reduce_max(scores[0], 1, keepdims=True) - scores[0])
    padded = tf.pad(tf.stack([best, chances]), [(0, 0), (1, 1), (0, 0)])
    before, after = padded[:, :-2], padded[:, 2:]
    places = tf.range(scores.shape[2], dtype=tf.float32)
    characters = tf.reduce_max(best * (1 - before[0]) * places, 1)

    # A digit that shows a column early or late changes nothing. One more or one fewer does.
    near = tf.minimum(before[0] + best + after[0], 1.0)
    other = tf.reduce_sum(((1 - near) * chances)[:, 1:11], 1)
    digits = chances[:, 1:11]
    alone = tf.reduce_sum((best * (1 - before[1]) * (1 - after[1]))[:, 1:11], 1)
    lost = alone * (1 - tf.reduce_sum(digits, 1))
    confidence = tf.exp(tf.reduce_sum(tf.math.log(tf.maximum(1 - other - lost, 1e-9)), 0, True))

    one_digit = tf.minimum(tf.reduce_sum(digits, 0), 1.0)
    one_digit /= tf.maximum(tf.reduce_sum(one_digit), 1.0)
    return {"characters": characters, "confidence": confidence, "one_digit": one_digit}


def numbers_tflite(finder: Any, reader: Any) -> bytes:
    """Both networks in one file, each for a few sizes of picture, as docs/numbers.md describes."""

    def find(picture: Tensor) -> dict[str, Tensor]:
        return _boxes(finder(picture, training=False))

    def read(picture: Tensor) -> dict[str, Tensor]:
        return _characters(reader(picture, training=False))

    return functions_to_tflite(
        {f"find_{side}": (find, (side, side, 1)) for side in PAGE_SIDES}
        | {f"read_{width}": (read, (STRIP_HEIGHT, width, 1)) for width in STRIP_WIDTHS}
    )
