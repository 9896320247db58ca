"""Checks for project C. The photos are the learner's own, so every check measures on those."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
from PIL import Image
from scipy.stats import binomtest

from course_utils.backbones import cached_features, load_backbone
from course_utils.data.images import open_image, photo_pixels
from course_utils.data.photos import Photo, PhotoSet, in_turn, labels_of
from course_utils.data.series import new_series
from course_utils.exercises.checking import require
from course_utils.exercises.models import require_accuracy, require_model
from course_utils.export.answers import Prediction
from course_utils.export.bundle import Bundle
from course_utils.export.classifier import Classifier

MARK = 0.75
_MOST_SCORED = 150
_STRANGERS = ("astronaut", "brick", "chelsea", "coffee", "coins", "grass", "page", "rocket")


def collection(album: Any) -> str:
    require(isinstance(album, PhotoSet), "Give what `read_photos` returns.")
    counts = album.counts
    require(len(counts) >= 3, f"There are {len(counts)} classes. Add a third.")
    short = ", ".join(f"{name} ({count})" for name, count in counts.items() if count < 30)
    require(not short, f"Each class needs 30 different photos. Take more of {short}.")
    return f"{sum(counts.values()):,} photos in {len(counts)} classes."


def split(train: Any, validation: Any, field: Any) -> str:
    import keras

    sets = {"train_photos": train, "val_photos": validation, "field_photos": field}
    for name, photos in sets.items():
        require(
            len(photos),
            f"`{name}` is empty. If you have no test folder, take all three lists from "
            "`album.for_learning`.",
        )
        require(
            all(isinstance(photo, Photo) for photo in photos),
            f"`{name}` should be a list of the album's photos, not of paths or pixels.",
        )
    everything = [*train, *validation, *field]
    twice = len(everything) - len({photo.digest for photo in everything})
    require(not twice, f"That is a leak: {twice} photos are used more than once.")
    for name, photos in sets.items():
        counts = Counter(photo.label for photo in photos)
        rarest = min(everything, key=lambda photo: counts[photo.label])
        require(
            counts[rarest.label] >= 5,
            f"`{name}` has {counts[rarest.label]} photos in the class of {rarest.name}. "
            "Each set needs five or more of every class.",
        )
    pooling = keras.layers.GlobalAveragePooling2D()
    extractor = keras.Sequential([load_backbone("resnet-18", 96), pooling])
    described = {}
    for name, photos in sets.items():
        photos = sorted(photos, key=lambda photo: photo.name)
        described[name] = cached_features(extractor, photos, "dynamic"), labels_of(photos)
    for earlier, later in combinations(sets, 2):
        leaked = np.mean(new_series(described[earlier], described[later]) == -1)
        require(
            leaked < 0.25,
            f"{leaked:.0%} of `{later}` look like other shots of a scene in `{earlier}`. Keep "
            "each series in one set. If a class is all one scene, take photos of others.",
        )
    return (
        f"{len(train):,} to train on, {len(validation):,} to choose with, {len(field):,} to test."
    )


def _arrays(photos: Sequence[Photo], size: int) -> tuple[Any, Any]:
    photos = in_turn(photos)[:_MOST_SCORED]
    pixels = np.stack([photo_pixels(photo.path, size) for photo in photos])
    return pixels, labels_of(photos)


def model(answer: Any, train: Any, validation: Any) -> str:
    require_model(answer)
    shape = answer.input_shape[1:]
    require(
        len(shape) == 3 and shape[0] == shape[1] and shape[2] == 3,
        f"The model takes {shape}, and should take a square photo, such as (224, 224, 3). "
        "If that is the head, put the extractor in front of it.",
    )
    accuracy = require_accuracy(
        answer,
        _arrays(train, shape[0]),
        _arrays(validation, shape[0]),
        MARK,
        "Look at its mistakes. Try another backbone or pooling, or take more photos.",
        "Try a frozen backbone, dropout, or more varied photos.",
    )
    return f"About {accuracy:.0%} of the validation photos are right."


def _answers(bundle: Any, photos: Sequence[Photo]) -> list[tuple[Prediction, str]]:
    """The file's answer for each photo, and the right one."""
    require(isinstance(bundle, Bundle), "Give the bundle that `save_bundle` returns.")
    classifier = Classifier(bundle)
    return [
        (classifier.classify(open_image(p.path, 2 * classifier.side)), bundle.labels[p.label])
        for p in photos
    ]


def export(bundle: Any, validation: Any) -> str:
    import skimage.data

    answers = _answers(bundle, in_turn(validation)[:_MOST_SCORED])
    refused = np.mean([answer.withheld == "none of these" for answer, _ in answers])
    require(
        refused <= 0.15,
        f'It answers "none of these" to {refused:.0%} of your own validation photos. Are they '
        "prepared as the training photos were? If so, train on more varied photos.",
    )
    accuracy = np.mean([answer.best == label for answer, label in answers])
    require(
        accuracy >= MARK,
        f"The file gets {accuracy:.0%} of the validation photos right, and needs {MARK:.0%}. If "
        'the Keras model does better, compute the features and export with "float16".',
    )
    classifier = Classifier(bundle)
    strangers = [Image.fromarray(getattr(skimage.data, name)()) for name in _STRANGERS]
    count = sum(classifier.classify(picture).withheld == "none of these" for picture in strangers)
    require(
        count >= 5,  # a few of them may be of the learner's own subject
        f"It refuses {count} of {len(strangers)} unrelated pictures. Softmax alone cannot say "
        '"none of these": use `add_doubt`. If you did, try the backbone "dinov2-small".',
    )
    return (
        f"It gets {accuracy:.0%} right, and refuses {count} of {len(strangers)} unrelated pictures."
    )


def report(accuracy: Any, interval: Any, bundle: Any, field: Any) -> str:
    require(np.ndim(accuracy) == 0 and 0 <= accuracy <= 1, "Give `accuracy` from 0 to 1.")
    right = [answer.label == label for answer, label in _answers(bundle, field)]
    # A large photo may be decoded at another size, which can tip one close answer.
    slack = 0.01 + 1 / len(right)
    require(
        accuracy > 0 or np.mean(right) <= slack,
        "The file does better than 0%. Did you compare a name with a number? The answer's `.label` "
        "is a class's name, so compare it with `album.classes[photo.label]`.",
    )
    require(
        abs(accuracy - np.mean(right)) <= slack,
        f"The exported file does not get {accuracy:.0%} of `field_photos` right. Score the file, "
        'and count "not sure" and "none of these" as not right.',
    )
    wanted = binomtest(round(accuracy * len(right)), len(right)).proportion_ci(method="wilson")
    require(
        np.shape(interval) == (2,) and np.allclose(interval, wanted, atol=slack),
        f"`interval` should be the low and high ends of the 95% interval for {len(right)} photos.",
    )
    return f"{accuracy:.0%}, between {wanted.low:.0%} and {wanted.high:.0%}. Now write it up."
