"""MNIST recipes: the peers' as published, and the course's own, taken from the lessons' cells."""

from functools import cache
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import layers

from course_utils.authoring.sources import lessons

SPARSE = "sparse_categorical_crossentropy"
NO_IDLING = tf.data.Options()
NO_IDLING.autotune.enabled = False


@cache
def lesson_code(number: str, tag: str) -> str:
    return lessons(number)[0].code(tag)


def from_lesson(number: str, tag: str, name: str, **given: Any) -> Any:
    names = {"keras": keras, "layers": layers, "np": np, "tf": tf, **given}
    exec(lesson_code(number, tag), names)
    return names[name]


def batches(images: Any, labels: Any, size: int) -> Any:
    data = tf.data.Dataset.from_tensor_slices((images, labels)).shuffle(len(images))
    return data.batch(size).prefetch(2).with_options(NO_IDLING)


def fit(model: Any, optimizer: Any, data: Any, epochs: int) -> Any:
    model.compile(optimizer, SPARSE, steps_per_execution=8)
    model.fit(data, epochs=epochs, verbose=0, shuffle=False)
    return model


def one_conv(images: Any, labels: Any) -> Any:
    return fit(
        from_lesson("02", "one-conv", "one_conv"), "rmsprop", batches(images, labels, 128), 5
    )


def tiny_vgg(images: Any, labels: Any) -> Any:
    return fit(from_lesson("02", "tiny-vgg", "tiny_vgg"), "adam", batches(images, labels, 32), 10)


def deep(images: Any, labels: Any) -> Any:
    """Rotation is as published. Shift, shear and zoom, at 10% each, are our choice of size."""
    augment = keras.Sequential(
        [
            layers.RandomRotation(30 / 360, fill_mode="constant"),
            layers.RandomTranslation(0.1, 0.1, fill_mode="constant"),
            layers.RandomShear(0.1, fill_mode="constant"),
            layers.RandomZoom(0.1, fill_mode="constant"),
        ]
    )
    data = batches(images, labels, 32).map(lambda x, y: (augment(x, training=True), y)).prefetch(2)
    return fit(from_lesson("02", "deep", "deep"), keras.optimizers.RMSprop(1e-4), data, 15)
