"""Checks for lesson 02."""

from typing import Any

import numpy as np

from course_utils.data import clothes
from course_utils.exercises.checking import require
from course_utils.exercises.models import (
    all_layers,
    require_classifier,
    require_clothes_accuracy,
    require_model,
    require_scaled_once,
)


def softmax(answer: Any) -> str:
    for logits in ([2.0, 1.0, 0.1], [-1.0, 3.0, 0.0, 0.5], [4.0, 4.0]):
        got, powers = np.asarray(answer(np.array(logits))), np.exp(logits)
        require(got.shape == powers.shape, "Return one probability for each logit.")
        require(not np.allclose(got, powers), "They must add up to 1. Divide them by their total.")
        require(
            not np.allclose(got, powers / sum(logits)),
            "Divide by the sum of `np.exp(logits)`, and not by the sum of the logits.",
        )
        require(
            np.allclose(got, powers / powers.sum()),
            f"{logits} should give {(powers / powers.sum()).round(2)}, not {got.round(2)}. "
            "Apply `np.exp`, and then divide by the sum of the results.",
        )
    return "The largest logit always gets the largest probability."


def left_edge(answer: Any) -> str:
    weights = np.asarray(answer, float)
    require(weights.shape == (3, 3), f"The filter's shape is {weights.shape}, not (3, 3).")
    require(np.isclose(weights.sum(), 0), "It responds to a flat area: the weights must sum to 0.")
    require(
        np.allclose(weights.sum(axis=1), 0), "It responds to horizontal edges. Turn it on its side."
    )
    response = (weights * [0, 0.5, 1]).sum()
    require(response >= 0, "It is the wrong way round: it finds light on the left.")
    require(response > 0, "It gives zero on a vertical edge too.")
    return "Trained networks nearly always discover filters like this one."


def conv_parameters(answer: Any) -> str:
    others = np.random.default_rng().integers(2, 12, (5, 3)).tolist()
    for channels, filters, size in ((1, 32, 3), (10, 10, 3), (3, 8, 5), *others):
        got, count = answer(channels, filters, size), (size * size * channels + 1) * filters
        require(got != count // filters, "That is one filter. There are `filters` of them.")
        require(got != count - filters + 1, "There is a bias for each filter, not one in all.")
        require(got != count - filters, "You have the weights. Each filter also has a bias.")
        require(
            got == count,
            f"`conv_parameters({channels}, {filters}, {size})` should be {count}, not {got}. Each "
            f"filter has {size} × {size} weights for every channel, and only one bias.",
        )
    return "The image's size does not matter, which is why convolutions have so few parameters."


def my_model(answer: Any) -> str:
    require_classifier(answer, (28, 28, 1), 10)
    stack = all_layers(answer)
    kinds = [type(layer).__name__ for layer in stack]
    require(sum("Conv" in kind for kind in kinds) >= 2, "It needs at least two convolutions.")
    count = answer.count_params()
    require(count < 10_000, f"It has {count:,} parameters. Pool again, or use fewer filters.")
    require_scaled_once(answer)
    bends = [
        "ReLU" in kind
        or layer.get_config().get("activation", "linear") not in ("linear", "softmax")
        for kind, layer in zip(kinds, stack, strict=True)
    ]
    require(any(bends), 'The convolutions need an activation. Give them `activation="relu"`.')
    return f"A working CNN with {count:,} parameters."


def clothes_cnn(answer: Any) -> str:
    require_model(answer)
    require(
        any("Conv" in type(layer).__name__ for layer in all_layers(answer)),
        "It has no convolution, so it is not a CNN. Add a `layers.Conv2D`.",
    )
    accuracy = require_clothes_accuracy(answer, clothes.train_and_validation()[0], 0.84)
    return f"{accuracy:.1%} of the held-out pictures, with a network that you built and trained."
