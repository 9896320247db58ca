"""Checks for lesson 11."""

from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

from course_utils.exercises.checking import require


def shard_count(answer: Callable[..., Any]) -> str:
    for megabytes, computers in ((1250, 4), (800, 4), (30, 2), (801, 1), (15_000, 7)):
        count = answer(megabytes, computers)
        case = f"For {megabytes} MB and {computers} computers you gave {count}"
        require(count == int(count), f"{case}, which is not a whole number.")
        require(count * 100 >= megabytes, f"{case}, so a shard would hold over 100 MB.")
        require(count % computers == 0, f"{case}, which cannot be divided equally among them.")
        require((count - computers) * 100 < megabytes, f"{case}, but fewer would do.")
    return "No shard is too large, and every computer gets as many as the others."


def load_once(answer: Callable[..., Any]) -> str:
    loads = tf.Variable(0)

    def load(number: Any) -> Any:
        loads.assign_add(1)
        return number * 1000

    # A counter stands in for chance, so that no two calls can agree.
    calls = tf.Variable(0, dtype=tf.int64)

    def distort(value: Any) -> Any:
        return value + calls.assign_add(1)

    pipeline = answer(tf.data.Dataset.range(4), load, distort)
    require(isinstance(pipeline, tf.data.Dataset), "Return the pipeline itself, a tf.data.Dataset.")
    first, second = (np.sort(list(pipeline.take(5).as_numpy_iterator())) for _ in range(2))
    require(first.shape == (4,), "An epoch should give each example once: no `batch` or `repeat`.")
    require(int(loads) > 0, "`load` never ran. Apply it with `map`.")
    require(int(calls) > 0, "`distort` never ran. Apply it with `map`.")
    require(
        np.array_equal(first // 1000, range(4)) and np.all(first % 1000 > 0),
        "Apply `load` first and `distort` second, once each.",
    )
    require(
        not np.array_equal(first, second),
        "Two epochs gave the same distortions. Is `distort` above the cache?",
    )
    require(int(loads) == 4, "`load` ran again in the second epoch. Put a cache after it.")
    return "The slow step runs once, and every epoch still gets new distortions."


def downhill(answer: Callable[..., Any]) -> str:
    # Each case: the weight, the loss, the learning rate and the gradient there.
    cases = ((3.0, lambda w: w**2, 0.1, 6.0), (-1.0, lambda w: (w - 2) ** 4, 0.01, -108.0))
    for weight, loss_of, learning_rate, gradient in cases:
        step = float(answer(tf.Variable(weight), loss_of, learning_rate)) - weight
        wanted = -learning_rate * gradient
        require(not np.isclose(step, -wanted), "That step goes uphill. Subtract, do not add.")
        require(not np.isclose(step, -gradient), "Multiply the gradient by the learning rate.")
        require(
            np.isclose(step, wanted, atol=1e-4),
            f"From {weight:g}, with a gradient of {gradient:g} and a learning rate of "
            f"{learning_rate:g}, the next value is {weight + wanted:g}, not {weight + step:g}.",
        )
    return "That is gradient descent. Every optimizer is a refinement of this step."
