"""Keras to TensorFlow.js's layers format. The official converter no longer installs."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from course_utils.export import runtimes
from course_utils.export.folder import write_files
from course_utils.runtime import CourseError

_WINDOW = ("strides", "padding")
# The layers that TensorFlow.js has too, each with the settings that matter for predicting.
LAYERS = {
    "Activation": ("activation",),
    "AveragePooling2D": ("pool_size", *_WINDOW),
    "BatchNormalization": ("axis", "epsilon", "center", "scale"),
    "Conv2D": ("filters", "kernel_size", *_WINDOW, "dilation_rate", "activation", "use_bias"),
    "Dense": ("units", "activation", "use_bias"),
    "Dropout": ("rate",),
    "Flatten": (),
    "GlobalAveragePooling2D": (),
    "MaxPooling2D": ("pool_size", *_WINDOW),
    "ReLU": ("max_value",),
    "Rescaling": ("scale", "offset"),
    "Reshape": ("target_shape",),
    "Softmax": ("axis",),
}
ACTIVATIONS = ("linear", "relu", "relu6", "elu", "selu", "sigmoid", "softmax", "softplus", "tanh")
# Settings that TensorFlow.js would ignore, and so give other answers than Keras.
_ONLY = {
    "data_format": "channels_last",
    "groups": 1,
    "keepdims": False,
    "negative_slope": 0,
    "threshold": 0,
}


def _refusal(what: str) -> CourseError:
    return CourseError(
        f"The TensorFlow.js export cannot write {what}. It takes a keras.Sequential of "
        f"{', '.join(LAYERS)}. For any other model, export a .tflite and use the app."
    )


def _settings(layer: Any) -> dict[str, Any]:
    kind = type(layer).__name__
    what = f'the {kind} layer "{layer.name}"'
    if kind not in LAYERS or not type(layer).__module__.startswith("keras."):
        raise _refusal(what)
    config = layer.get_config()
    odd = [key for key, usual in _ONLY.items() if config.get(key, usual) != usual]
    odd += [key for key in ("scale", "offset") if not np.isscalar(config.get(key, 0))]
    if config.get("activation", "linear") not in ACTIVATIONS:
        odd.append("activation")
    if odd:
        raise _refusal(f"{what} with {odd[0]}={config[odd[0]]!r}")
    return {key: config[key] for key in LAYERS[kind]}


def to_tfjs(model: Any) -> dict[str, bytes]:
    """model.json, which lists the layers, and weights.bin, which holds their numbers."""
    import keras

    if not isinstance(model, keras.Sequential):
        raise _refusal(f"a {type(model).__name__} model")
    if not model.built:
        raise _refusal("a model with no input shape: start it with keras.Input")
    first = {"name": "input", "batch_input_shape": [None, *model.input_shape[1:]]}
    layers = [{"class_name": "InputLayer", "config": {**first, "dtype": "float32"}}]
    listed, numbers = [], []
    for place, layer in enumerate(model.layers, 1):
        kind = type(layer).__name__
        name = f"{kind.lower()}_{place}"  # Keras allows names that TensorFlow.js does not
        layers.append({"class_name": kind, "config": {"name": name, **_settings(layer)}})
        for weight in layer.weights:
            values = np.asarray(weight.numpy(), "<f4")
            listed.append(
                {"name": f"{name}/{weight.name}", "shape": values.shape, "dtype": "float32"}
            )
            numbers.append(values.tobytes())
    description = {
        "format": "layers-model",
        "modelTopology": {
            "class_name": "Sequential",
            "config": {"name": "model", "layers": layers},
        },
        "weightsManifest": [{"paths": ["weights.bin"], "weights": listed}],
    }
    return {"model.json": json.dumps(description).encode(), "weights.bin": b"".join(numbers)}


def write_tfjs(model: Any, folder: str | Path) -> Path:
    """Write the model for `tf.loadLayersModel("./model.json")`, with TensorFlow.js beside it."""
    files = to_tfjs(model)
    return write_files(folder, {**files, "tf.min.js": runtimes.fetch("tf.min.js").read_bytes()})
