"""Pictures of training runs and of comparisons."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import seaborn as sns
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


def show_lines(
    lines: Mapping[str, Any], *, title: str, x_label: str, y_label: str, first: int = 1
) -> None:
    """One line a name, over the whole numbers from `first`."""
    _, axis = plt.subplots()
    for (name, values), marker in zip(lines.items(), cycle("os^Dv")):
        steps = range(first, first + len(values))
        axis.plot(
            steps, values, marker=marker if len(values) < 50 else "", markersize=4, label=name
        )
    axis.set(title=title, xlabel=x_label, ylabel=y_label)
    axis.xaxis.set_major_locator(MaxNLocator(integer=True))
    if "accuracy" in y_label:
        axis.yaxis.set_major_formatter(PercentFormatter(1))
    if len(lines) > 1:
        axis.legend()
    plt.show()


def show_confusion(counts: Any, names: Sequence[str], *, title: str) -> None:
    """A confusion matrix in which the mistakes, not the right answers, carry the colour."""
    counts = np.asarray(counts)
    right = np.eye(len(names), dtype=bool)
    side = min(2.6 + 0.36 * len(names), 14)
    _, axis = plt.subplots(figsize=(side + 0.8, side))
    for hidden, colours in ((right, "Oranges"), (~right, ["#dcebf5"])):
        sns.heatmap(
            counts, mask=hidden, cmap=colours, vmin=0, vmax=max(counts[~right].max(), 3),
            annot=len(names) <= 30, fmt="d", annot_kws={"size": 9}, cbar=False, linewidths=0.5,
            xticklabels=names, yticklabels=names, ax=axis,
        )  # fmt: skip
    axis.set(title=title, xlabel="the model's answer", ylabel="true label")
    axis.tick_params(axis="y", labelrotation=0)
    axis.grid(False)
    plt.show()
