"""Pictures of training runs and of comparisons."""

import textwrap
import time
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import seaborn as sns
from IPython.display import DisplayHandle
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from course_utils.plots.style import LETTER, WIDTH, as_output, number_format

DRAWING_SHARE = 0.05  # of the training time, at most, goes into redrawing live curves


Curves = dict[str, dict[int, float]]  # each metric's value by epoch, counted from 1


def _draw_curves(figure: Figure, logs: Curves, title: str) -> list[Any]:
    axes = figure.subplots(1, 2)
    figure.suptitle(title, wrap=True)
    for axis, name in zip(axes, ("loss", "accuracy"), strict=True):
        # The metric goes by the name it was given, such as "sparse_categorical_accuracy".
        name = next((key for key in logs if key.endswith(name)), name).removeprefix("val_")
        for key, label, line in ((name, "training", "o-"), (f"val_{name}", "validation", "s--")):
            if values := logs.get(key):
                axis.plot(list(values), list(values.values()), line, label=label, markersize=4)
        axis.set(xlabel="epoch", ylabel=name)
        axis.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
        axis.tick_params(pad=0)
    figure.legend(handles=axes[0].lines, loc="outside lower center", ncols=2, frameon=False)
    axes[1].yaxis.set_major_formatter(PercentFormatter(1))
    if not axes[1].lines:
        axes[1].set_axis_off()
        axes[1].text(0, 0.5, 'To see accuracy too,\ncompile with\nmetrics=["accuracy"].')
    return list(axes)


def show_curves(history: Any, *, title: str) -> None:
    """Loss and accuracy by epoch, from what `fit` returned."""
    logs = history.history
    whole = {key: dict(enumerate(v, 1)) for key, v in logs.items() if len(v) == len(logs["loss"])}
    if len(whole) < len(logs):
        print("`fit` did not record which epochs it validated. To see those, use `live_curves`.")
    _draw_curves(plt.figure(), whole, title)
    plt.show()


def live_curves(title: str = "Loss and accuracy by epoch") -> Any:
    """A callback for `fit` that draws the curves as they grow, and leaves the last picture."""
    import keras

    class LiveCurves(keras.callbacks.Callback):
        def on_train_begin(self, logs: Any = None) -> None:
            self.logs: Curves = {}
            self.rest_until = 0.0
            self.place = DisplayHandle()
            self.place.display({"text/plain": "The curves start after one epoch."}, raw=True)

        def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
            for key, value in logs.items():
                self.logs.setdefault(key, {})[epoch + 1] = value
            began = time.monotonic()
            if began >= self.rest_until and epoch + 1 < self.params["epochs"]:
                self.draw(last=self.params["epochs"])
                self.rest_until = began + (time.monotonic() - began) / DRAWING_SHARE

        def on_train_end(self, logs: Any = None) -> None:
            if self.logs:
                self.draw(last=max(self.logs["loss"]))

        def draw(self, last: int) -> None:
            figure = Figure()  # not pyplot's, which the notebook would show again
            for axis in _draw_curves(figure, self.logs, title):
                if axis.lines:
                    axis.set_xlim(min(self.logs["loss"]) - 0.3, last + 0.3)
            data, metadata = as_output(figure)
            self.place.update(data, metadata=metadata, raw=True)

    return LiveCurves()


def show_bars(values: Mapping[str, float], *, title: str, label: str, form: str = "{:.1%}") -> None:
    """One bar per name, from zero, with its value written beside it in `form`."""
    names = [textwrap.fill(str(name), 24) for name in values]
    lines = max(name.count("\n") + 1 for name in names)
    figure, axis = plt.subplots(figsize=(WIDTH, 1.1 + (0.12 + 0.18 * lines) * len(values)))
    figure.suptitle(title, wrap=True)
    bars = axis.barh(range(len(values)), list(values.values()), tick_label=names)
    axis.bar_label(bars, fmt=form, padding=3)
    written = "; ".join(f"{name}: {form.format(value)}" for name, value in values.items())
    axis.set_label(f"Bars of {label}. {written}")  # for the alt text
    axis.set_xlabel(label, wrap=True)
    axis.set_xticks([])  # every bar has its value, and long numbers would run into each other
    axis.margins(x=0.3)
    axis.grid(False)
    axis.invert_yaxis()
    plt.show()


def show_lines(
    lines: Mapping[str, Any], *, title: str, x_label: str, y_label: str, first: int = 1
) -> None:
    """One line per name, over the whole numbers from `first`."""
    figure, axis = plt.subplots()
    for (name, values), marker in zip(lines.items(), cycle("os^Dv")):
        steps = range(first, first + len(values))
        axis.plot(
            steps, values, marker=marker if len(values) < 50 else "", markersize=4, label=name
        )
    axis.set_title(title, wrap=True)
    axis.set(xlabel=x_label, ylabel=y_label)
    axis.xaxis.set_major_locator(MaxNLocator(integer=True))
    if "accuracy" in y_label:
        axis.yaxis.set_major_formatter(PercentFormatter(1))
    if len(lines) > 1:
        figure.legend(loc="outside lower center", ncols=2, frameon=False)  # it covers no point
    plt.show()


def show_confusion(counts: Any, names: Sequence[str], *, title: str) -> None:
    """A confusion matrix in which the mistakes, not the right answers, carry the colour."""
    counts = np.asarray(counts)
    right, form = np.eye(len(names), dtype=bool), number_format(counts)
    longest = min(max(len(str(name)) for name in names), 30)
    side = min(max(0.36 * len(names), 2.4) + LETTER * longest + 0.7, 14)
    _, axis = plt.subplots(figsize=(side, side))
    for shown, colours in ((~right, "Oranges"), (right, ["#dcebf5"])):
        size = min(
            38 / len(format(counts[shown].max(), form)), 12
        )  # the largest that fits a square
        sns.heatmap(
            counts, mask=~shown, cmap=colours, vmin=0, vmax=max(counts[~right].max(), 3),
            annot=len(names) <= 30, fmt=form, annot_kws={"size": size}, cbar=False, linewidths=0.5,
            xticklabels=names, yticklabels=names, ax=axis,
        )  # fmt: skip
    axis.set(title=title, xlabel="the model's answer", ylabel="true label")
    axis.tick_params(axis="x", labelrotation=90 if longest > 2 else 0)
    axis.tick_params(axis="y", labelrotation=0)
    axis.grid(False)
    plt.show()
