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


def replica_loss(answer: Callable[..., Any]) -> str:
    for slices in ([[1.0, 3.0], [2.0, 6.0]], [[1.0, 2.0, 3.0], [6.0], [4.0, 2.0]]):
        count = sum(map(len, slices))
        shares = [answer(np.array(losses), count) for losses in slices]
        require(np.ndim(shares[0]) == 0, "Return one number for the whole slice.")
        require(
            np.isclose(sum(shares), 3),
            f"For the slices {slices}, your shares add up to {sum(shares):g}. The mean of all "
            f"{count} losses is 3.",
        )
    return "`fit` does this for you. In a loop of your own, forgetting it enlarges every gradient."
