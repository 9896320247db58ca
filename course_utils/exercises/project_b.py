"""Checks for project B. Each takes a diagnosis and a repair."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PIL import Image

from course_utils.data import clothes
from course_utils.exercises.checking import Wrong, require
from course_utils.exercises.models import require_accuracy

# What each fault looks like, to tell someone who names it where it is not.
SYMPTOMS = {
    "pixel range": "shows in the range of the numbers that the first dense layer gets",
    "loss": "shows in the shape of the labels, and usually stops `fit` with an error",
    "learning rate": "needs an optimizer whose learning rate is far from its default",
    "output layer": "would be in `network()`, and would harm the healthy run too",
    "leak": "makes the validation score better than the score on new pictures",
    "sorted data": "shows when you count the labels of each set",
    "shuffled predictions": "makes your own count wrong, while `evaluate` is still right",
    "preparation": "shows when you compare a picture from real use with a training picture",
}


def _require_diagnosis(given: Any, fault: str) -> None:
    name = str(given).strip().lower().replace("_", " ")
    require(name in SYMPTOMS, f"`fault` should be one of these names: {', '.join(SYMPTOMS)}.")
    require(name == fault, f'It is not "{name}" here. That fault {SYMPTOMS[name]}.')


def _repaired(model: Any, advice: str = "Train it as the healthy run does.") -> str:
    training = clothes.train_and_validation()[0]
    return f"It now gets {require_accuracy(model, training, clothes.held_out(), 0.72, advice):.1%}."


def case_1(fault: Any, model: Any) -> str:
    _require_diagnosis(fault, "learning rate")
    try:
        repaired = _repaired(model, "Try the learning rate in steps of ten: 0.01, 0.001, 0.0001.")
    except Wrong as error:
        raise Wrong(
            f"{error} If you trained `patient` again, start from a new `network()` instead: "
            "the large steps have ruined its weights."
        ) from error
    return f"{repaired} A loss that jumps up means that the steps are too large."


def case_2(fault: Any, model: Any) -> str:
    _require_diagnosis(fault, "pixel range")
    return f"{_repaired(model)} Scale the pixels in one place only, inside the model."


def case_3(fault: Any, model: Any) -> str:
    _require_diagnosis(fault, "loss")
    return f"{_repaired(model)} Whole numbers need the sparse loss, and one-hot rows the other."


def case_4(fault: Any, model: Any) -> str:
    _require_diagnosis(fault, "sorted data")
    try:
        repaired = _repaired(
            model, "Has it seen every class? Shuffle before `fit` cuts the arrays."
        )
    except Wrong as error:
        if "guessing" not in str(error):
            raise
        raise Wrong(
            "It does little better than guessing. Do the images still match their labels? Make "
            "one shuffled array of positions, and use it for both."
        ) from error
    return f"{repaired} Shuffle before you split."


def case_5(fault: Any, answers_and_labels: Callable[..., Any]) -> str:
    import keras
    import tensorflow as tf

    _require_diagnosis(fault, "shuffled predictions")
    for count, size in ((200, 50), (130, 32)):
        # This model reads the class from a picture's first ten pixels, and three in four are right.
        labels = np.arange(count) % 10
        shown = (labels + (np.arange(count) % 4 == 0)) % 10
        images = 255 * np.eye(784, dtype="float32")[shown].reshape(-1, 28, 28, 1)
        model = keras.Sequential([keras.Input((28, 28, 1)), keras.layers.Flatten()])
        model.add(keras.layers.Dense(10, activation="softmax"))
        model.set_weights([np.eye(784, 10), np.zeros(10)])
        batches = tf.data.Dataset.from_tensor_slices((images, labels)).shuffle(count).batch(size)
        result = answers_and_labels(model, batches)
        require(len(result) == 2, "Return two arrays: the answers, and then the labels.")
        answers, truth = (np.asarray(part) for part in result)
        require(
            answers.shape == truth.shape == (count,),
            f"For {count} pictures, each array should hold {count} whole numbers. "
            f"Their shapes are {answers.shape} and {truth.shape}. Go through all of the "
            "function's own `batches`, and join the pieces with `np.concatenate`.",
        )
        pairs = sorted(zip(answers, truth, strict=True))
        require(
            pairs != sorted(zip(labels, shown, strict=True)),
            "Swap the two: the answers come first.",
        )
        require(
            pairs == sorted(zip(shown, labels, strict=True)),
            "The answers and the labels do not belong together. Take both from one pass, "
            "and use the function's own `model`.",
        )
    return "Better still, never shuffle a validation or test pipeline at all."


def case_6(fault: Any, honest_split: Callable[..., Any]) -> str:
    _require_diagnosis(fault, "leak")
    rng = np.random.default_rng(0)
    for thing in (np.repeat(np.arange(400), 10), rng.integers(0, 150, 1_000)):
        parts = honest_split(thing.copy())
        require(len(parts) == 2, "Return two arrays: `return training, validation`.")
        training, validation = (np.arange(len(thing))[np.asarray(part)] for part in parts)
        require(
            sorted([*training, *validation]) == list(range(len(thing))),
            "Give positions of pictures, not of things, and use each exactly once.",
        )
        require(
            not np.isin(thing[validation], thing[training]).any(),
            "Some things still have pictures in both sets. A thing's pictures need not be "
            "neighbours, so go by `thing`.",
        )
        share = len(validation) / len(thing)
        require(0.1 <= share <= 0.3, f"You kept {share:.0%} for validation. Keep about a fifth.")
    return "Keep all the pictures of one object, video or person in the same set."


def case_7(fault: Any, prepare: Callable[..., Any]) -> str:
    _require_diagnosis(fault, "preparation")
    for image, side in zip(clothes.held_out()[0], (112, 280, 56, 84), strict=False):
        photo = Image.fromarray(255 - image[..., 0]).resize((side, side)).convert("RGB")
        got = np.asarray(prepare(photo), float)
        require(got.shape == image.shape, f"The shape is {got.shape}, and should be (28, 28, 1).")
        require(got.max() > 1, "Keep the pixels from 0 to 255: the model scales them itself.")
        require(
            np.abs(255 - got - image).mean() > 15,
            "The background is still light. Compare your result with a training picture.",
        )
        require(np.abs(got - image).mean() < 15, "That does not look like a training picture yet.")
    return "When an app disagrees with the notebook, look first at what the model saw."
