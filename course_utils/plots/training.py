"""Pictures of training runs and of comparisons."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.ticker import MaxNLocator, PercentFormatter


def show_curves(history: Any, *, title: str) -> None:
    """Loss and accuracy by epoch, from what `fit` returned."""
    figure, axes = plt.subplots(1, 2, figsize=(9, 3.3))
    figure.suptitle(title)
    for axis, name in zip(axes, ("loss", "accuracy"), strict=True):
        for key, label, line in ((name, "training", "o-"), (f"val_{name}", "validation", "s--")):
            if values := history.history.get(key):
                axis.plot(range(1, len(values) + 1), values, line, label=label, markersize=4)
        axis.set(xlabel="epoch", ylabel=name)
        axis.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes[1].yaxis.set_major_formatter(PercentFormatter(1))
    axes[0].legend()
    plt.show()


def show_bars(values: Mapping[str, float], *, title: str, label: str, form: str = "{:.1%}") -> None:
    """One bar a name, from zero, with its value written beside it in `form`."""
    _, axis = plt.subplots(figsize=(8, 1.1 + 0.36 * len(values)))
    bars = axis.barh(range(len(values)), list(values.values()), tick_label=list(values))
    axis.bar_label(bars, fmt=form, padding=3)
    axis.set(title=title, xlabel=label)
    if "%}" in form:
        axis.xaxis.set_major_formatter(PercentFormatter(1))
    axis.margins(x=0.12)
    axis.grid(axis="y", visible=False)
    axis.invert_yaxis()
    plt.show()
