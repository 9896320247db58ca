"""Checks for lesson 02."""

from typing import Any

import numpy as np

from course_utils.exercises.checking import require
from course_utils.exercises.models import require_classifier


def left_edge(answer: Any) -> str:
    weights = np.asarray(answer, float)
    require(weights.shape == (3, 3), f"The filter's shape is {weights.shape}, not (3, 3).")
    require(np.isclose(weights.sum(), 0), "It responds to a flat area: the weights must sum to 0.")
    require(np.allclose(weights.sum(axis=1), 0), "It responds to level edges. Turn it on its side.")
    response = (weights * [0, 0.5, 1]).sum()
    require(response >= 0, "It is the wrong way round: it finds light on the left.")
    require(response > 0, "It gives zero on an upright edge too.")
    return "Trained networks nearly always discover filters like this one."


def conv_parameters(answer: Any) -> str:
    for channels, filters, size, count in ((1, 32, 3, 320), (10, 10, 3, 910), (3, 8, 5, 608)):
        got = answer(channels, filters, size)
        require(got != count - filters, "You have the weights. Each filter also has a bias.")
        require(
            got == count,
            f"{filters} filters of size {size} on {channels} channels have {count}, not {got}.",
        )
    return "The size of the image plays no part, which is why convolutions are so cheap."


def my_model(answer: Any) -> str:
    require_classifier(answer, (28, 28, 1), 10)
    kinds = [type(layer).__name__ for layer in answer.layers]
    require(sum("Conv" in kind for kind in kinds) >= 2, "It needs at least two convolutions.")
    count = answer.count_params()
    require(count < 10_000, f"It has {count:,} parameters. Pool again, or use fewer filters.")
    scaled = np.asarray(answer.layers[kinds[0] == "InputLayer"](np.full((1, 28, 28, 1), 255.0)))
    require(np.abs(scaled).max() < 5, "Scale the pixels first, with `layers.Rescaling(1 / 255)`.")
    bends = [
        "ReLU" in kind
        or layer.get_config().get("activation", "linear") not in ("linear", "softmax")
        for kind, layer in zip(kinds, answer.layers, strict=True)
    ]
    require(any(bends), 'It is all sums of sums. Give the convolutions `activation="relu"`.')
    return f"A working CNN with {count:,} parameters."
