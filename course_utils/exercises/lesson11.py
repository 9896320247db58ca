"""Checks for lesson 11."""

from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

from course_utils.data import clothes
from course_utils.exercises.checking import Wrong, require
from course_utils.exercises.models import (
    outputs_of,
    require_accuracy,
    require_classifier,
    require_scaled_once,
)

MARK = 0.8


def shard_count(answer: Callable[..., Any]) -> str:
    for megabytes, computers in ((1250, 4), (800, 4), (30, 2), (801, 1), (15_000, 7), (401, 4)):
        count = answer(megabytes, computers)
        require(np.ndim(count) == 0, "Return one number: how many shards there are in all.")
        case = f"For {megabytes} MB and {computers} computers you gave {count}"
        require(count == int(count), f"{case}, which is not a whole number.")
        require(count * 100 >= megabytes, f"{case}, so a shard would hold over 100 MB.")
        require(count % computers == 0, f"{case}, which cannot be divided equally among them.")
        require((count - computers) * 100 < megabytes, f"{case}, but fewer would be enough.")
    return "No shard is too large, and every computer gets as many as the others."


def load_once(answer: Callable[..., Any]) -> str:
    for size in (4, 7):
        _require_loaded_once(answer, size)
    return "The slow step runs once, and every epoch still gets new distortions."


def _require_one_example(value: Any) -> None:
    require(
        not isinstance(value, tf.data.Dataset),
        "`load` and `distort` take one example, not a pipeline. Apply them as in `data.map(load)`.",
    )


def _require_loaded_once(answer: Callable[..., Any], size: int) -> None:
    # A counter stands in for chance, so that no two calls of `distort` can agree.
    loads, distortions = tf.Variable(0), tf.Variable(0, dtype=tf.int64)

    def load(number: Any) -> Any:
        _require_one_example(number)
        loads.assign_add(1)
        return number * 1000

    def distort(value: Any) -> Any:
        _require_one_example(value)
        return value + distortions.assign_add(1)

    pipeline = answer(tf.data.Dataset.range(size), load, distort)
    require(isinstance(pipeline, tf.data.Dataset), "Return the pipeline itself, a tf.data.Dataset.")
    require(pipeline.element_spec.shape.rank == 0, "Give single examples: leave out `batch`.")

    def epoch() -> Any:
        # `take` ends an endless pipeline, and its one extra lets a cache see the end of the data.
        values = np.sort(list(pipeline.take(size + 1).as_numpy_iterator()))
        require(len(values) <= size, "Leave out `repeat`: `fit` starts each epoch by itself.")
        require(len(values) == size, "An epoch should give every example, and some are missing.")
        return values

    first, second = epoch(), epoch()
    require(int(loads) > 0, "`load` never ran. Apply it with `map`.")
    require(int(distortions) > 0, "`distort` never ran. Apply it with `map`.")
    require(
        np.array_equal(first // 1000, range(size)) and np.all(first % 1000 > 0),
        "Apply `load` first and `distort` second, once each.",
    )
    require(
        not np.array_equal(first, second),
        "Two epochs gave the same distortions. Put `distort` after the cache.",
    )
    require(int(loads) == size, "`load` ran again in the second epoch. Put a cache after it.")


def replica_loss(answer: Callable[..., Any]) -> str:
    for slices in ([[1.0, 3.0], [2.0, 6.0]], [[1.0, 2.0, 3.0], [9.0], [4.0, 2.0]]):
        count = sum(map(len, slices))
        mean = sum(map(sum, slices)) / count
        shares = [answer(np.array(losses), count) for losses in slices]
        require(np.ndim(shares[0]) == 0, "Return one number: add up this replica's losses first.")
        require(
            np.isclose(sum(shares), mean),
            f"For replicas with the losses {slices}, your shares add up to {sum(shares):g}. They "
            f"should add up to the mean of all {count} losses, which is {mean:g}.",
        )
        require(
            np.allclose(shares, [sum(losses) / count for losses in slices]),
            "Each share should come from that replica's own losses: begin with their sum.",
        )
    return "`fit` does this for you. In a loop of your own, forgetting it enlarges every gradient."


def from_shards(model: Any) -> str:
    require_classifier(model, (28, 28, 1), 10)
    (training, _), held_out = clothes.train_and_validation(), clothes.held_out()
    # Biases start at zero. The optimizer cannot tell us, as a loop by hand keeps its own.
    biases = [weights.numpy() for weights in model.weights if weights.name == "bias"]
    require(
        not biases or any(bias.any() for bias in biases),
        "It is not trained: run `fit`, or your own loop, before the check.",
    )
    answers = np.bincount(outputs_of(model, held_out[0]).argmax(axis=1), minlength=10)
    if (used := np.sum(answers > 10)) <= 7:
        require_scaled_once(model)
        raise Wrong(
            f"Nearly all its answers fall in {used} of the 10 classes. That happens when a model "
            "sees the classes one after another, so mix all ten shards. If every batch is "
            "already mixed, check the learning rate, and train for longer."
        )
    advice = "Check that every batch mixes all ten shards, use a convolution, and train for longer."
    accuracy = require_accuracy(model, training, held_out, MARK, advice)
    return f"{accuracy:.1%} right. The same code would train on a thousand times as many shards."
