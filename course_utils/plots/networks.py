"""A picture of a network's layers."""

from typing import Any

import matplotlib.pyplot as plt
from matplotlib.patches import Rectangle

from course_utils.plots.style import BLUE, GREEN, ORANGE, WIDTH

COLOURS = {"Conv2D": BLUE, "MaxPooling2D": ORANGE, "Dense": GREEN}
KEEP_THE_SHAPE = {"Rescaling", "Dropout", "BatchNormalization", "ReLU"}


def show_layers(model: Any) -> None:
    """What each layer gives out: a stack of sheets for an image, a bar for a row of numbers."""
    stages = [("Input", model.input_shape[1:], 0)] + [
        (type(layer).__name__, layer.output.shape[1:], layer.count_params())
        for layer in model.layers
        if type(layer).__name__ not in KEEP_THE_SHAPE or layer.count_params()
    ]
    rows = [(kind, "×".join(map(str, shape)), f"{count:,}") for kind, shape, count in stages]
    _, axis = plt.subplots(figsize=(WIDTH, 0.45 * len(stages) + 0.7))
    for place, (kind, shape, _) in enumerate(stages):
        if len(shape) == 3:
            width = height = 0.7 * shape[0] / stages[0][1][0]
            sheets = round(shape[2] ** 0.5)
        else:
            width, height, sheets = min(0.22 * shape[0] ** 0.25, 1.7), 0.16, 1
        for sheet in range(sheets):
            back = (sheets - 1) / 2 - sheet
            corner = (4.7 - width / 2 + 0.1 * back, place - height / 2 - 0.02 * back)
            colour = COLOURS.get(kind, "#888888")
            axis.add_patch(Rectangle(corner, width, height, fc=colour, ec="white", lw=0.7))
        axis.axhline(place - 0.5, color="#dddddd", lw=0.8)
    for y, row in [(-0.8, ("layer", "output", "parameters")), *enumerate(rows)]:
        for text, x, side in zip(row, (0, 5.8, 11), ("left", "left", "right"), strict=True):
            axis.text(x, y, text, ha=side, va="center", weight=700 if y < 0 else 400)
    axis.set(xlim=(0, 11), ylim=(len(stages) - 0.5, -1.1), aspect="equal")
    axis.set_label(
        "; ".join(f"{kind} gives {shape}, with {n} parameters" for kind, shape, n in rows)
    )
    axis.set_title(f"{model.name}: {model.count_params():,} parameters")
    axis.set_axis_off()
    plt.show()
