"""A picture of a network's layers."""

from typing import Any

import matplotlib.pyplot as plt
from matplotlib.patches import Rectangle

from course_utils.plots.style import BLUE, GREEN, ORANGE

COLOURS = {"Conv2D": BLUE, "MaxPooling2D": ORANGE, "Dense": GREEN}
KEEP_THE_SHAPE = {"Rescaling", "Dropout", "BatchNormalization", "ReLU"}


def show_layers(model: Any) -> None:
    """What each layer gives out: a stack of sheets for an image, a bar for a row of numbers."""
    stages = [("Input", model.input_shape[1:], 0)] + [
        (type(layer).__name__, layer.output.shape[1:], layer.count_params())
        for layer in model.layers
        if type(layer).__name__ not in KEEP_THE_SHAPE
    ]
    _, axis = plt.subplots(figsize=(min(1.5 * len(stages), 12), 2.9))
    for place, (kind, shape, parameters) in enumerate(stages):
        if len(shape) == 3:
            width = height = 0.62 * shape[0] / stages[0][1][0]
            sheets = round(shape[2] ** 0.5)
        else:
            width, height, sheets = 0.07, min(0.1 * shape[0] ** 0.28, 1), 1
        for sheet in range(sheets):
            back = 0.028 * ((sheets - 1) / 2 - sheet)
            corner = (place - width / 2 + back, back - height / 2)
            colour = COLOURS.get(kind, "#888888")
            axis.add_patch(Rectangle(corner, width, height, fc=colour, ec="white", lw=0.7))
        lines = [kind, "×".join(map(str, shape)), f"{parameters:,}" if parameters else "–"]
        axis.text(place, -0.58, "\n".join(lines), ha="center", va="top", fontsize=9)
    axis.text(-0.6, -0.58, "layer\noutput\nparameters", ha="right", va="top", fontsize=9, c="#666")
    axis.set(xlim=(-1.3, len(stages) - 0.5), ylim=(-1.1, 0.55), aspect="equal")
    axis.set_title(f"{model.name}: {model.count_params():,} parameters")
    axis.set_axis_off()
    plt.show()
