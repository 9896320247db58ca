"""What several lessons' checks ask of a learner's model."""

from typing import Any

import numpy as np

from course_utils.exercises.checking import require


def require_classifier(model: Any, input_shape: tuple[int, ...], classes: int) -> None:
    """A built Keras model that turns this input into a probability for each class."""
    require(hasattr(model, "layers"), "That is not a Keras model. Use `keras.Sequential([...])`.")
    require(model.built, f"The model needs `keras.Input({input_shape})` as its first item.")
    takes, gives = model.input_shape[1:], model.output_shape[1:]
    require(takes == input_shape, f"The model takes {takes}, and should take {input_shape}.")
    require(len(gives) == 1, f"The output has the shape {gives}. Is `Flatten` missing?")
    require(gives == (classes,), f"The model has {gives[0]} outputs, and should have {classes}.")
    examples = np.random.default_rng(0).random((4, *input_shape), np.float32)
    outputs = np.asarray(model(examples, training=False))
    require(
        outputs.min() >= 0 and np.allclose(outputs.sum(axis=1), 1, atol=1e-3),
        "The outputs are not probabilities that add up to 1. End with softmax.",
    )
