"""Describes a learner's digit model to web/explorables/layers.js, and draws a still of it."""

import base64
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from course_utils.data import mnist
from course_utils.handwriting.strokes import SAMPLES
from course_utils.plots.style import WIDTH
from course_utils.runtime import CourseError

MOST_PARAMETERS = 5_000_000
ACTIVATIONS = {"linear": "", "relu": "ReLU"} | {n: n for n in ("sigmoid", "tanh", "softmax")}
OPERATIONS = {
    "Conv2D": "convolve",
    "Dense": "dense",
    **dict.fromkeys(["Rescaling", "BatchNormalization"], "scale"),
    **dict.fromkeys(["MaxPooling2D", "GlobalMaxPooling2D"], "max"),
    **dict.fromkeys(["AveragePooling2D", "GlobalAveragePooling2D"], "mean"),
    **dict.fromkeys(["Flatten", "Reshape", "ReLU", "Softmax", "Activation"], "keep"),
}
# Settings that layers.js does not implement, with the values that it assumes.
ASSUMED: dict[str, list[Any]] = {
    "dilation_rate": [(1, 1)],
    "groups": [1],
    "data_format": ["channels_last"],
    "axis": [-1, 3],
    "max_value": [None],
    "negative_slope": [0],
    "threshold": [0],
}


def _working_layers(model: Any) -> Iterator[Any]:
    """The layers in order, without those that act only during training."""
    for layer in model.layers:
        kind = type(layer).__name__
        built_in = type(layer).__module__.startswith("keras.")
        random = kind.startswith(("Random", "Gaussian")) and kind != "RandomCrop"  # it always crops
        if kind == "Sequential":
            yield from _working_layers(layer)
        elif not (built_in and (random or "Dropout" in kind)):
            if not (built_in and kind in OPERATIONS):
                what = f"{kind} layer" if built_in else f"{kind} layer of your own"
                raise CourseError(
                    f"`explore` cannot run a {what}. It knows {', '.join(OPERATIONS)}, "
                    "dropout and random augmentation."
                )
            yield layer


def _weights(layer: Any) -> dict[str, Any]:
    own = {weight.name: weight.numpy() for weight in layer.weights}
    if "kernel" in own:
        return {"bias": np.zeros(own["kernel"].shape[-1])} | own
    if "moving_mean" in own:
        scale = own.get("gamma", 1) / np.sqrt(own["moving_variance"] + layer.epsilon)
        return {"scale": scale, "offset": own.get("beta", 0) - own["moving_mean"] * scale}
    return {name: getattr(layer, name) for name in ("scale", "offset") if hasattr(layer, name)}


def _describe(layer: Any, given: tuple[int, ...]) -> dict[str, Any]:
    kind, config, weights = type(layer).__name__, layer.get_config(), _weights(layer)
    shape = tuple(layer.compute_output_shape((1, *given))[1:])
    is_activation = kind.lower() in ACTIVATIONS
    activation = config.setdefault("activation", kind.lower() if is_activation else "linear")
    allowed = [name for name in ACTIVATIONS if name != "softmax" or len(shape) == 1]
    for setting, values in (ASSUMED | {"activation": allowed}).items():
        if (value := config.get(setting, values[0])) not in values:
            raise CourseError(f"`explore` cannot run a {kind} layer with {setting}={value!r}.")
    if not all(np.isfinite(array).all() for array in weights.values()):
        raise CourseError(
            f"The {kind} layer has weights that are nan or infinite, so training went wrong. "
            "Build the model again, and train it with a smaller learning rate."
        )
    fused = "" if is_activation else ACTIVATIONS[activation]
    return {
        "name": f"{kind} + {fused}" if fused else kind,
        "operation": OPERATIONS[kind],
        "activation": activation,
        "input": given,
        "shape": shape,
        "grid": (1, 1) if kind.startswith("Global") else shape[:2],
        "size": config.get("kernel_size") or config.get("pool_size") or given[:2],
        "strides": config.get("strides", (1, 1)),
        "weights": {
            name: base64.b64encode(np.asarray(array, "<f4").tobytes()).decode()
            for name, array in weights.items()
        },
    }


def state_of(model: Any) -> dict[str, Any]:
    import keras

    if not isinstance(model, keras.Sequential):
        raise CourseError(
            f"`explore` needs a keras.Sequential model, not a {type(model).__name__}."
        )
    if not model.built:
        raise CourseError("The model has no weights yet. Start it with keras.Input((28, 28, 1)).")
    shape = model.input_shape[1:]
    if shape not in [(28, 28, 1), (28, 28), (784,)] or model.output_shape[1:] != (10,):
        raise CourseError(
            "`explore` needs a digit model, which takes (28, 28, 1) and gives (10,). "
            f"This one takes {shape} and gives {model.output_shape[1:]}."
        )
    if model.count_params() > MOST_PARAMETERS:
        raise CourseError(f"`explore` can run a model of up to {MOST_PARAMETERS:,} parameters.")
    layers = []
    for layer in _working_layers(model):
        layers.append(_describe(layer, shape))
        shape = layers[-1]["shape"]
    samples = [[np.round(line).astype(int).tolist() for line in s] for s in SAMPLES.values()]
    return {"layers": layers, "samples": samples}


def still(model: Any) -> Figure:
    """An MNIST digit, each layer's first five maps, and the answer."""
    digit = mnist.test_set()[0][0]
    values = np.float32(digit).reshape(1, *model.input_shape[1:])
    rows = [("Input", digit)]
    for layer in _working_layers(model):
        values = np.asarray(layer(values))
        if values.ndim == 4 and type(layer).__name__ != "Rescaling":
            rows.append((type(layer).__name__, values[0]))
    figure = Figure((WIDTH, 0.75 * len(rows) + 0.7))
    figure.suptitle(f"Inside your network: it reads this digit as {values.argmax()}")
    figure.supxlabel("This is a still picture. Run the cell to draw your own digit.", size=11)
    for row, (name, maps) in enumerate(rows, 1):
        axis = figure.add_subplot(len(rows), 1, row)
        limit = np.abs(maps).max() or 1.0
        for place in range(min(maps.shape[2], 5)):
            colours = ("gray", 0) if name == "Input" else ("RdBu_r", -limit)
            box = (place, place + 0.94, 0, 0.94)
            axis.imshow(maps[..., place], colours[0], vmin=colours[1], vmax=limit, extent=box)
        label = f"{name}\n{' × '.join(map(str, maps.shape))}"
        axis.text(-0.15, 0.47, label, ha="right", va="center", size=11)
        axis.set(xlim=(-2.4, 5), ylim=(0, 0.94))
        axis.set_axis_off()
    return figure
