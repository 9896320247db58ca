"""Keras to .tflite, for the lessons that do not teach it. Lesson 06 makes these calls itself."""

import ctypes
import platform
import tempfile
from collections.abc import Callable, Mapping
from typing import Any, Literal

from course_utils.export.joining import pack, unpack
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


def functions_to_tflite(functions: Mapping[str, tuple[Callable, tuple[int, ...]]]) -> bytes:
    """One quantised file with a signature for each function and shape. They share their weights."""
    import tensorflow as tf

    holder, signatures = tf.Module(), {}
    for name, (function, shape) in functions.items():
        picture = tf.TensorSpec((1, *shape), name="picture")
        signatures[name] = tf.function(function, autograph=False).get_concrete_function(picture)
    holder.weights = [list(graph.variables) for graph in signatures.values()]
    with tempfile.TemporaryDirectory() as folder, silenced():
        tf.saved_model.save(holder, folder, signatures)
        converter = tf.lite.TFLiteConverter.from_saved_model(folder)
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        model = unpack(converter.convert())
    for graph in model.subgraphs:
        for place, tensor in enumerate(graph.tensors):
            tensor.name = str(place).encode()  # the converter's names take 4% of the file
    return pack(model)
