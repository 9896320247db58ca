"""Gives a head probabilities that can be believed, and the answer "none of these"."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from course_utils.runtime import CourseError

PHOTOS_PER_PROTOTYPE, MOST_PROTOTYPES = 10, 8  # in each class
# The line lies a quarter below the least familiar twentieth of the photos. It is not let down to
# where strangers lie, unless those photos are there too. It is capped, or photos that are all alike
# would have the same thing refused in another light.
PERCENTILE, SLACK, LOW_LINE, HIGHEST_LINE = 5, 0.75, 0.23, 0.65
_STRANGERS = 0.5  # with MobileNet; with DINOv2 they stay under 0.3
_STEEPNESS = 300  # from refused to answered within 0.01 on either side of the line


def best_temperature(scores: NDArray, labels: NDArray) -> float:
    """What to divide held-out scores by before softmax, for the lowest loss."""
    count, classes = scores.shape
    # A few photos that are all right do not prove that the next one will be.
    unseen_mistakes = 1 / (count + 2)
    truth = np.eye(classes)[labels] * (1 - unseen_mistakes) + unseen_mistakes / classes

    def loss(power: float) -> float:
        return float(-(truth * log_softmax(scores / np.exp(power), axis=1)).sum())

    return float(np.exp(minimize_scalar(loss, bounds=(-5, 5), method="bounded").x))


def directions(features: Any) -> NDArray[np.float32]:
    """A row of length 1 for each photo, such that `a @ b` is the correlation of two of them."""
    features = np.asarray(features, np.float32)
    rows = features.reshape(len(features), -1, features.shape[-1]).mean(axis=1)
    # Features are mostly positive, so without this every two photos would seem alike.
    rows -= rows.mean(axis=1, keepdims=True)
    return np.asarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-12))


def _prototypes(rows: NDArray, labels: NDArray) -> NDArray[np.float32]:
    from sklearn.cluster import KMeans

    centres = []
    for label in np.unique(labels):
        members = np.unique(rows[labels == label], axis=0)
        count = int(np.clip(len(members) // PHOTOS_PER_PROTOTYPE, 1, MOST_PROTOTYPES))
        centres.append(KMeans(count, random_state=0).fit(members).cluster_centers_)
    return directions(np.vstack(centres))


@dataclass(frozen=True)
class Familiar:
    """What a model's own kind of photo looks like."""

    prototypes: NDArray[np.float32]  # each is the mean direction of some similar photos
    similarities: NDArray[np.float32]  # of held-out photos to their nearest prototype
    line: float  # a photo that is less similar than this is "none of these"


def find_familiar(features: NDArray, labels: NDArray, folds: NDArray) -> Familiar:
    """Each fold is held out in turn, to learn how similar a new photo is likely to be."""
    rows, found = directions(features), []
    for fold in np.unique(folds):
        rest = folds != fold
        judged = ~rest & np.isin(labels, labels[rest])
        if judged.any():
            found += list((rows[judged] @ _prototypes(rows[rest], labels[rest]).T).max(axis=1))
    edge = np.percentile(found or [1], PERCENTILE)
    line = np.clip(SLACK * edge, min(LOW_LINE, edge), HIGHEST_LINE)
    return Familiar(_prototypes(rows, labels), np.array(found, np.float32), float(line))


def can_refuse(features: NDArray, labels: NDArray, folds: NDArray) -> bool:
    """Whether a small backbone puts the line above what unrelated photos reach with it."""
    return find_familiar(features, labels, folds).line >= _STRANGERS


def with_refusal(head: Any, familiar: Familiar) -> Any:
    """The head, with its probabilities multiplied by 0 for a photo below the line."""
    import keras
    from keras import layers

    count, width = familiar.prototypes.shape
    features = keras.Input(head.input_shape[1:])
    compare = layers.Dense(count, use_bias=False, trainable=False, name="prototypes")
    steps = [
        layers.Reshape((-1, width)),
        layers.GlobalAveragePooling1D(),
        layers.LayerNormalization(epsilon=1e-9, center=False, scale=False),
        compare,
        layers.Reshape((count, 1)),
        layers.GlobalMaxPooling1D(),
        layers.Rescaling(_STEEPNESS, -_STEEPNESS * familiar.line),
        layers.Activation("sigmoid"),
    ]
    gate = keras.Sequential(steps, name="familiar")(features)
    compare.set_weights([familiar.prototypes.T / np.sqrt(width)])  # a normalised row's length
    return keras.Model(features, layers.Multiply()([head(features), gate]))


def add_doubt(
    head: Any, training: tuple[NDArray, NDArray], validation: tuple[NDArray, NDArray]
) -> Any:
    """A calibrated copy of a trained head that also refuses. Each pair is (features, labels).

    The head is a `Sequential` that ends in a `Dense` layer.
    """
    import keras

    *body, last = head.layers
    if not isinstance(last, keras.layers.Dense) or last.units < 2:
        raise CourseError("`add_doubt` needs a head that ends in `Dense`, with one unit per class.")
    hidden, labels = validation
    for layer in body:
        hidden = layer(hidden, training=False)
    kernel, bias = last.get_weights()
    temperature = best_temperature(np.asarray(hidden) @ kernel + bias, labels)
    dense = keras.layers.Dense(len(bias), activation="softmax")
    calibrated = keras.Sequential([keras.Input(head.input_shape[1:]), *body, dense])
    dense.set_weights([kernel / temperature, bias / temperature])
    folds = np.random.default_rng(0).permutation(len(training[1])) % 5
    return with_refusal(calibrated, find_familiar(*training, folds))
