"""MNIST recipes: the peers' as published, and the course's own, taken from the lessons' cells.

Each prepares what it can without the data, and returns the function that is timed.
"""

import time
from collections.abc import Callable
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import layers

from course_tools.authoring.lesson_cells import LessonCells
from course_utils.data import mnist
from course_utils.runtime import Run

Training = Callable[[Any, Any], Any]
UNTIMED: list[float] = []  # seconds within a training that do not count against it


def _batches(run: Run, images: Any, labels: Any, size: int) -> Any:
    data = tf.data.Dataset.from_tensor_slices((images, labels)).shuffle(len(images))
    return data.batch(size).prefetch(2).with_options(run.data_options)


def _fit(model: Any, optimizer: Any, data: Any, epochs: int, *callbacks: Any) -> Any:
    """Peers get every saving of the course's that is not part of a recipe."""
    optimizer.build(model.trainable_weights)
    model.compile(optimizer, "sparse_categorical_crossentropy", steps_per_execution=32)
    model.fit(data, epochs=epochs, callbacks=list(callbacks), verbose=0)
    return model


def _from_lesson(number: str, seed: int, model_name: str) -> Training:
    cells, rest = LessonCells(number, seed=seed), slice(mnist.VALIDATION_SIZE, None)
    return lambda x, y: cells.run("recipe", images=x[rest], labels=y[rest])[model_name]


def course(run: Run, seed: int) -> Training:
    return _from_lesson("03", seed, "fast_model")


def best(run: Run, seed: int) -> Training:
    return _from_lesson("05", seed, "model")


def speedrun(run: Run, seed: int) -> Training:
    """tuomaso/train_mnist_fast, in Keras."""

    def train(images: Any, labels: Any) -> Any:
        model = keras.Sequential([keras.Input((28, 28, 1)), layers.Rescaling(1 / 78.6, -0.424)])
        for filters, size in ((24, 5), (32, 3)):
            for layer in (layers.Conv2D(filters, size), layers.MaxPooling2D(), layers.ReLU()):
                model.add(layer)
        for layer in (layers.Flatten(), layers.Dense(256, "relu"), layers.Dense(10, "softmax")):
            model.add(layer)
        order = np.random.permutation(len(images))[: len(images) // 256 * 256].reshape(-1, 256)
        data = tf.data.Dataset.from_tensor_slices((images[order], labels[order]))
        data = data.with_options(run.data_options)
        rise = round(0.3 * len(data))
        rate = keras.optimizers.schedules.CosineDecay(
            0.01 / 25, len(data) - rise, warmup_target=0.01, warmup_steps=rise
        )
        return _fit(model, keras.optimizers.Adam(rate, 0.7, 0.9), data, 1)

    return train


def kerasio(run: Run, seed: int, *callbacks: Any) -> Training:
    """keras.io's "Simple MNIST convnet", without its validation pass."""

    def train(images: Any, labels: Any) -> Any:
        model = keras.Sequential([keras.Input((28, 28, 1)), layers.Rescaling(1 / 255)])
        for filters in (32, 64):
            model.add(layers.Conv2D(filters, 3, activation="relu"))
            model.add(layers.MaxPooling2D())
        for layer in (layers.Flatten(), layers.Dropout(0.5), layers.Dense(10, "softmax")):
            model.add(layer)
        data = _batches(run, images[:54_000], labels[:54_000], 128)
        return _fit(model, keras.optimizers.Adam(), data, 15, *callbacks)

    return train


class _StopAt99(keras.callbacks.Callback):
    def __init__(self) -> None:
        super().__init__()
        self.images, self.labels = mnist.test_set()

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        began = time.perf_counter()
        answers = self.model.predict(self.images, 500, verbose=0).argmax(axis=1)
        self.model.stop_training = bool(np.mean(answers == self.labels) >= 0.99)
        UNTIMED.append(time.perf_counter() - began)


def kerasio_to_99(run: Run, seed: int) -> Training:
    """The same, stopped once it has 99% on the test set. Looking is free, which favours it."""
    return kerasio(run, seed, _StopAt99())


def _classic(
    run: Run, seed: int, name: str, optimizer: Any, size: int, epochs: int, change: Any
) -> Training:
    cells = LessonCells("02", seed=seed)

    def train(images: Any, labels: Any) -> Any:
        data = _batches(run, images, labels, size)
        if change:
            data = data.map(lambda x, y: (change(x, training=True), y)).prefetch(2)
        return _fit(cells.run(name.replace("_", "-"))[name], optimizer, data, epochs)

    return train


def one_conv(run: Run, seed: int) -> Training:
    return _classic(run, seed, "one_conv", keras.optimizers.RMSprop(), 128, 5, None)


def tiny_vgg(run: Run, seed: int) -> Training:
    return _classic(run, seed, "tiny_vgg", keras.optimizers.Adam(), 32, 10, None)


def deep(run: Run, seed: int) -> Training:
    """Rotation is as published. Shift, shear and zoom, at 10% each, are our choice of size."""
    augment = keras.Sequential(
        [
            layers.RandomRotation(30 / 360, fill_mode="constant"),
            layers.RandomTranslation(0.1, 0.1, fill_mode="constant"),
            layers.RandomShear(0.1, fill_mode="constant"),
            layers.RandomZoom(0.1, fill_mode="constant"),
        ]
    )
    return _classic(run, seed, "deep", keras.optimizers.RMSprop(1e-4), 32, 15, augment)
