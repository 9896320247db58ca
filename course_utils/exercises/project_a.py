"""Checks for project A."""

from typing import Any

import numpy as np

from course_utils.data import clothes
from course_utils.exercises.checking import require
from course_utils.exercises.models import all_layers, require_accuracy, require_model
from course_utils.exercises.reports import require_report

PASS_MARK, STRETCH_MARK = 0.85, 0.89


def split(x_train: Any, y_train: Any, x_val: Any, y_val: Any) -> str:
    (images, labels), (test_images, _) = clothes.load_data()
    label_of = {image.tobytes(): label for image, label in zip(images, labels, strict=True)}
    in_test = {image.tobytes() for image in test_images}
    parts = []
    for name, x, y in (("train", x_train, y_train), ("val", x_val, y_val)):
        shape = np.shape(x)
        require(
            shape[1:] == (28, 28, 1),
            f"`x_{name}` has the shape {shape}, not (n, 28, 28, 1). "
            "`images[..., None]` adds the channel axis.",
        )
        require(np.max(x) > 1, "Keep the pixels from 0 to 255. The model will scale them itself.")
        require(np.shape(y) == shape[:1], f"`y_{name}` should hold one whole number per picture.")
        pictures = [image.tobytes() for image in np.asarray(x, np.uint8)]
        require(not in_test.intersection(pictures), "That uses the test set. Keep it for the end.")
        require(label_of.keys() >= set(pictures), "Some pictures have changed. Only split them.")
        require(
            np.array_equal([label_of[picture] for picture in pictures], y),
            f"`x_{name}` and `y_{name}` are in different orders. Use the same positions for both.",
        )
        parts.append(set(pictures))
    training, validation = parts
    require(not training & validation, "Some pictures are in both sets: that is a leak.")
    require(len(training | validation) == len(label_of), "Some of the 9,000 are in neither set.")
    share = len(x_val) / len(images)
    require(0.1 <= share <= 0.3, f"You kept {share:.0%} for validation. Keep 10% to 30%.")
    return f"{len(x_train):,} pictures to learn from, and {len(x_val):,} to choose with."


def _accuracy(model: Any, mark: float, advice: str) -> float:
    return require_accuracy(
        model,
        clothes.train_and_validation()[0],
        clothes.held_out(),
        mark,
        advice,
        "Try more dropout, or early stopping.",
    )


def baseline(answer: Any) -> str:
    require_model(answer)
    require(
        not any("Conv" in type(layer).__name__ for layer in all_layers(answer)),
        "The baseline should have no convolution. Keep that for the next milestone.",
    )
    return f"{_accuracy(answer, 0.78, 'Train for more epochs.'):.1%} is the score to beat."


def pass_mark(answer: Any) -> str:
    advice = "Use a convolution, add a hidden dense layer, or train for more epochs."
    return f"{_accuracy(answer, PASS_MARK, advice):.1%} passes the project."


def stretch_mark(answer: Any) -> str:
    advice = "Try more filters, more epochs, and a smaller learning rate for the last few."
    return f"{_accuracy(answer, STRETCH_MARK, advice):.1%}, from so few pictures, is very good."


def report(model: Any, interval: Any, weakest: Any) -> str:
    pass_mark(model)
    images, labels = clothes.load_data()[1]
    test_set = images[..., None], labels
    return require_report(model, test_set, "test", interval, weakest, clothes.LABELS)
