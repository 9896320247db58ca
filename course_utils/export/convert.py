"""Keras to .tflite, for the lessons that do not teach it. Lesson 06 makes these calls itself."""

import ctypes
import platform
from typing import Any, Literal

from course_utils.export.scales import with_one_scale_per_layer
from course_utils.runtime.quiet import silenced

Precision = Literal["float", "float16", "dynamic"]


def _hand_back_memory() -> None:
    """The converter needs 15 times a model's size, and glibc would keep that once it is freed."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def to_tflite(model: Any, precision: Precision = "float") -> bytes:
    """Convert for a batch of one, float in and out."""
    import tensorflow as tf

    # Tracing the model directly takes a third of the time of going through a SavedModel.
    predict = tf.function(lambda images: model(images, training=False), autograph=False)
    graph = predict.get_concrete_function(tf.TensorSpec((1, *model.input_shape[1:])))
    _hand_back_memory()
    with silenced():
        converter = tf.lite.TFLiteConverter.from_concrete_functions([graph])
        if precision != "float":
            converter.optimizations = [tf.lite.Optimize.DEFAULT]
        if precision == "float16":
            converter.target_spec.supported_types = [tf.float16]
        content = bytes(converter.convert())
    _hand_back_memory()
    return with_one_scale_per_layer(content) if precision == "dynamic" else content
