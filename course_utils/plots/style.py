"""One look for every figure."""

import base64
import io
import warnings
from collections.abc import Iterable
from typing import Any

import matplotlib as mpl
import numpy as np
import seaborn as sns
from IPython import get_ipython
from matplotlib import font_manager
from matplotlib.figure import Figure

# From Okabe and Ito's palette, which stays distinct under colour blindness.
BLUE, ORANGE, GREEN, RED, PINK, SKY = COLOURS = [
    "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9",
]  # fmt: skip
WIDTH = 5  # inches; the text of a wider figure cannot be read once it is shrunk to a phone
LETTER = 0.1  # inches, about the width of a letter in a label
Output = tuple[dict[str, Any], dict[str, Any]]  # a notebook output's data and metadata


def number_format(table: Any) -> str:
    """For the cells of a table: decimals only for small fractions."""
    return ".2f" if np.any(table % 1) and np.abs(table).max() < 10 else ".0f"


def describe(figure: Figure) -> str:
    """A figure in words, for a screen reader: its titles, its axes and what its legend names."""
    parts = [figure.get_suptitle()]
    captions = [axis.get_title() for axis in figure.axes if axis.get_title()]
    parts.append("; ".join(captions[:20]))
    for axis in figure.axes:
        x, y = axis.get_xlabel(), axis.get_ylabel()
        names = ", ".join(axis.get_legend_handles_labels()[1])
        parts.append(str(axis.get_label()).replace("<colorbar>", ""))
        if x and y:
            parts.append(f"{y} against {x}" + (f", for {names}" if names else ""))
    return " ".join(". ".join(filter(None, parts)).split()) or "A plot"


def _alt_text(figure: Figure) -> Output:
    words = describe(figure)
    return {"text/plain": words}, {"image/png": {"alt": words}}


def as_output(figure: Figure) -> Output:
    """A figure as a PNG with its alt text, whichever backend is in use."""
    figure.savefig(buffer := io.BytesIO(), format="png")
    data, metadata = _alt_text(figure)
    return data | {"image/png": base64.b64encode(buffer.getvalue()).decode()}, metadata


def use_style() -> None:
    if shell := get_ipython():  # so that figures which a lesson draws itself have alt text too
        shell.display_formatter.mimebundle_formatter.for_type(Figure, _alt_text)
    sns.set_theme(context="notebook", style="whitegrid", palette=COLOURS, font="DejaVu Sans")
    mpl.rcParams.update(
        {
            "figure.constrained_layout.use": True,
            "figure.figsize": (WIDTH, 3.2),
            "figure.dpi": 100,
            "figure.titlesize": 13,
            "image.cmap": "gray",
            "text.parse_math": False,  # a class called "$5 or $10" is text, not a formula
            "axes.formatter.use_mathtext": False,
            "axes.spines.top": False,
            "axes.spines.right": False,
        }
    )


def allow_names(names: Iterable[str]) -> None:
    """If the font lacks a letter of these names, leave the text of figures to the browser."""
    known = font_manager.get_font(font_manager.findfont("DejaVu Sans")).get_charmap()
    if any(ord(letter) not in known for name in names for letter in name):
        from matplotlib_inline.backend_inline import set_matplotlib_formats

        set_matplotlib_formats("svg")
        mpl.rcParams.update({"svg.fonttype": "none", "font.family": "sans-serif"})
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
