"""What several lessons' checks ask of a learner's model."""

from typing import Any

import numpy as np
from scipy.special import softmax

from course_utils.data import clothes, mnist
from course_utils.data.arrays import Labelled
from course_utils.exercises.checking import Wrong, require

OVERFITTING_GAP = 0.08  # between the accuracies on training and on held-out examples


class Underfit(Wrong):
    """A model below its mark, with none of the usual faults. A checker may know more."""

    def __init__(self, score: str, advice: str) -> None:
        super().__init__(f"{score} {advice}")
        self.score = score


def require_classifier(model: Any, input_shape: tuple[int, ...], classes: int) -> None:
    """A built Keras model, trained or not, that turns this input into a score for each class."""
    require_model(model)
    takes = model.input_shape[1:]
    require(takes == input_shape, f"The model takes {takes}, and should take {input_shape}.")
    examples = np.random.default_rng(0).random((4, *input_shape))
    _require_output_layer(model, outputs_of(model, examples), classes)


def require_model(model: Any) -> None:
    require(
        type(model).__name__ != "History",
        "That is the history which `fit` returns. Give the model itself.",
    )
    require(hasattr(model, "layers"), "That is not a Keras model. Use `keras.Sequential([...])`.")
    require(model.built, "The model needs a `keras.Input(...)` as its first item.")


def all_layers(model: Any) -> list[Any]:
    """The layers in order, with any model inside a model opened up."""
    return [
        inner
        for layer in model.layers
        for inner in (all_layers(layer) if hasattr(layer, "layers") else [layer])
    ]


def require_scaled_once(model: Any) -> None:
    """Follow black and white through the `Rescaling` layers, if scaling is left to those."""
    kinds = [(type(layer).__name__, layer) for layer in all_layers(model)]
    scales = [np.abs(layer.scale).max() for kind, layer in kinds if kind == "Rescaling"]
    span = 255 * np.prod(scales)
    require(
        span > 0.1,
        f"Inside the model, black and white differ by only {span:.2g}, so it sees an almost blank "
        "picture. Are the pixels scaled twice? Use one `layers.Rescaling(1 / 255)`.",
    )
    require(
        span < 20 or any("Normalization" in kind for kind, _ in kinds),
        "The model takes pixels of 0 to 255, so it must scale them itself. Begin it with "
        "`layers.Rescaling(1 / 255)`, and do not divide the images.",
    )


def outputs_of(model: Any, images: Any) -> Any:
    images = np.asarray(images, np.float32)
    # By bytes, as Keras holds every layer's output, and a photo's are large.
    batches = np.array_split(images, min(images.nbytes // 2_000_000 + 1, len(images)))
    return np.concatenate([model(batch, training=False) for batch in batches])


def accuracy_of(model: Any, images: Any, labels: Any) -> float:
    return float(np.mean(outputs_of(model, images).argmax(axis=1) == labels))


def _are_probabilities(outputs: Any) -> bool:
    return bool(outputs.min() >= 0 and np.allclose(outputs.sum(axis=1), 1, atol=1e-3))


def _require_output_layer(model: Any, outputs: Any, classes: int) -> None:
    require(
        outputs.ndim == 2, f"The output has the shape {outputs.shape[1:]}. Is `Flatten` missing?"
    )
    require(
        outputs.shape[1] == classes,
        f"Wrong output layer: it has {outputs.shape[1]} units, and there are {classes} classes.",
    )
    require(
        np.isfinite(outputs).all(),
        "Its outputs are `nan`, so training failed. Build it again, with a smaller learning rate.",
    )
    loss = getattr(model, "loss", None)
    if getattr(loss, "from_logits", False):
        require(
            outputs.min() < 0 or outputs.max() > 1,
            "Wrong output layer: with `from_logits=True`, the last layer must have no activation.",
        )
    else:
        require(
            _are_probabilities(outputs),
            "Wrong output layer: its outputs are not probabilities that add up to 1. "
            'End with `activation="softmax"`.',
        )


def _loss(outputs: Any, labels: Any) -> float:
    probabilities = outputs if _are_probabilities(outputs) else softmax(outputs, axis=1)
    return float(-np.log(probabilities[np.arange(len(labels)), labels] + 1e-9).mean())


def _require_trained_on_whole_pixels(model: Any, images: Any, labels: Any) -> None:
    """A model that learned from divided pixels is far too sure of itself on whole ones."""
    as_given, divided = (_loss(outputs_of(model, x), labels) for x in (images, images / 255))
    guessing = np.log(labels.max() + 1.0)
    if divided < min(as_given - 0.3, guessing - 0.01):
        require_scaled_once(model)
        raise Wrong(
            "The pixels were scaled twice in training: the images were divided by 255, and the "
            "model scales them too. Give `fit` pixels of 0 to 255."
        )


def _has_taken_steps(model: Any) -> bool:
    """Whether it, or a model inside it such as a head, has been through `fit`."""
    optimizer = getattr(model, "optimizer", None)
    inner = getattr(model, "layers", [])
    return bool(optimizer and int(optimizer.iterations)) or any(map(_has_taken_steps, inner))


def require_accuracy(
    model: Any,
    training: Labelled,
    held_out: Labelled,
    mark: float,
    advice: str = "Train for more epochs, or use more filters.",
    against_overfitting: str = "Try a `Dropout` layer, fewer epochs or a smaller dense layer.",
) -> float:
    """Score a trained model on examples that it has not seen. Below the mark, find out why.

    `advice` is for a model that has none of the usual faults, and is just not good enough yet.
    """
    require_model(model)
    images, labels = held_out
    classes = int(labels.max()) + 1
    try:
        outputs = outputs_of(model, images)
    except ValueError:
        takes, wanted = model.input_shape[1:], images.shape[1:]
        raise Wrong(f"The model takes {takes}, and should take {wanted}.") from None
    _require_output_layer(model, outputs, classes)
    accuracy = float(np.mean(outputs.argmax(axis=1) == labels))
    are_pictures = images.ndim == 4
    if are_pictures:
        _require_trained_on_whole_pixels(model, images[:100], labels[:100])
    if accuracy >= mark:
        return accuracy

    score = f"It gets {accuracy:.1%} of the held-out examples right, and needs {mark:.0%}."
    guessing = accuracy < 1 / classes + 0.15
    require(
        not guessing or _has_taken_steps(model),
        f"{score} It is not trained: call `compile` and then `fit` before the check.",
    )
    if are_pictures:
        require_scaled_once(model)
    require(
        not guessing,
        f"{score} That is little better than guessing. Did the loss fall? If not, check the "
        "learning rate, and that the loss suits the labels. If it did, train for longer.",
    )
    step = len(training[1]) // 500 + 1
    seen = accuracy_of(model, training[0][::step], training[1][::step])
    require(
        seen < max(mark, accuracy + OVERFITTING_GAP),
        f"{score} It gets {seen:.1%} of its training examples right, so it is overfitting. "
        f"{against_overfitting}",
    )
    raise Underfit(score, advice)


def require_clothes_accuracy(model: Any, training: Labelled, mark: float, *advice: str) -> float:
    """For a lesson that still holds digits, which a copied `fit` line trains on with no error."""
    require_model(model)
    try:
        return require_accuracy(model, training, clothes.held_out(), mark, *advice)
    except Wrong:
        if model.input_shape[1:] == (28, 28, 1) and model.output_shape[1:] == (10,):
            digits, labels = mnist.train_and_validation()[1]
            require(
                accuracy_of(model, digits[:200], labels[:200]) < 0.5,
                "It has learned digits, and not clothes. Build it again, and give `fit` "
                "`x_train` and `y_train`.",
            )
        raise
