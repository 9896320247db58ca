"""What the checks ask of a learner's .tflite file."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from course_utils.data.arrays import Labelled
from course_utils.exercises.checking import Wrong, require
from course_utils.export.litert import LiteModel

Change = Callable[[Any], Any]


def open_file(content: Any, input_shape: tuple[int, ...], classes: int) -> LiteModel:
    require(
        isinstance(content, bytes) and content[4:8] == b"TFL3",
        "That is not a .tflite file. Give the bytes that the converter returns.",
    )
    model = LiteModel(content)
    takes = model.input_shape
    require(takes == input_shape, f"The file takes {takes}, and should take {input_shape}.")
    gives = model.predict([np.zeros(input_shape)]).shape[1:]
    require(gives == (classes,), f"Wrong output layer: it gives {gives}, not ({classes},).")
    return model


def require_file_accuracy(
    model: LiteModel,
    held_out: Labelled,
    mark: float,
    prepare: Change = np.asarray,
    faults: Mapping[str, Change] | None = None,
) -> float:
    """`faults` maps a diagnosis to the change of input that a file with that fault prefers."""
    images, labels = held_out

    def accuracy_after(change: Change) -> float:
        outputs = model.predict(change(prepare(image)) for image in images)
        return float(np.mean(outputs.argmax(axis=1) == labels))

    if (accuracy := accuracy_after(np.asarray)) >= mark:
        return accuracy
    score = f"The file gets {accuracy:.1%} of the held-out pictures right, and needs {mark:.0%}."
    divided = "It does better on pixels divided by 255. Scale them once, inside the model."
    for diagnosis, change in {**(faults or {}), divided: lambda pixels: pixels / 255}.items():
        require(accuracy_after(change) < max(accuracy + 0.05, 0.5), f"{score} {diagnosis}")
    require(
        accuracy > 0.25,
        f"{score} That is little better than guessing, so it is not trained, or its pixels are "
        "scaled twice. Score the Keras model before you convert it.",
    )
    raise Wrong(f"{score} Train for more epochs, and check that the pixels are scaled once.")
