"""One look for every figure."""

import warnings
from collections.abc import Iterable

import matplotlib as mpl
import seaborn as sns
from matplotlib import font_manager

# From Okabe and Ito's palette, which stays distinct under colour blindness.
BLUE, ORANGE, GREEN, RED, PINK, SKY = COLOURS = [
    "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9",
]  # fmt: skip


def use_style() -> None:
    sns.set_theme(context="notebook", style="whitegrid", palette=COLOURS, font="DejaVu Sans")
    mpl.rcParams.update(
        {
            "figure.constrained_layout.use": True,
            "figure.figsize": (7, 3.4),
            "figure.dpi": 90,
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
