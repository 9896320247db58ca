"""A small pen for SVG, which gives all diagrams one style."""

import math
from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np

WIDTH = 380  # about a phone's screen, so that text is never shrunk much
MIDDLE = WIDTH / 2
INHERITED = {"font_size": 14, "stroke_width": 1}  # from the root, to keep the files small
Point = tuple[float, float]

# Light theme, dark theme. The hues are the plots' own, with enough contrast to serve as text.
COLOURS = {
    "paper": ("#ffffff", "#1a1e24"),
    "ink": ("#1c2430", "#e8ecf1"),
    "grey": ("#5b6675", "#a3adba"),
    "blue": ("#0068a5", "#6cbcf0"),
    "orange": ("#a84d00", "#f5ad42"),
    "green": ("#007354", "#4fd1a5"),
    "pink": ("#a03d74", "#e9a0c9"),
    "line": ("#c9d0d9", "#47505c"),
    "pale-grey": ("#f1f3f6", "#272d35"),
    "pale-blue": ("#dcedf8", "#17374d"),
    "pale-orange": ("#fdebcd", "#4a3413"),
    "pale-green": ("#d8f2e8", "#143e32"),
    "pale-pink": ("#f8e2ee", "#48273a"),
}


def signed(number: float, form: str = "g") -> str:
    return f"{number + 0:{form}}".replace("-", "−")


def grey(pixel: int) -> str:
    return "#" + f"{pixel:02x}" * 3


class Drawing:
    """A titled card. It brings its own background, so it can be read on any page."""

    def __init__(self, title: str, description: str, height: int) -> None:
        self.title, self.description, self.height = title, description, height
        self._parts: list[str] = []
        self._painted: set[tuple[str, str]] = set()
        self.rect(0.5, 0.5, WIDTH - 1, height - 1, "paper", "line", radius=10, weight=1)
        self.text(MIDDLE, 26, title, size=16, bold=True)

    def add(self, tag: str, fill: str = "", stroke: str = "", text: str = "", **rest: Any) -> None:
        paints = {"fill": fill or "none", "stroke": stroke}
        themed = [(kind, colour) for kind, colour in paints.items() if colour in COLOURS]
        self._painted.update(themed)
        rest |= {kind: colour for kind, colour in paints.items() if colour not in COLOURS}
        rest["class"] = " ".join(f"{kind[0]}-{colour}" for kind, colour in themed)
        attributes = "".join(_attribute(name, value) for name, value in rest.items())
        self._parts.append(f"<{tag}{attributes}" + (f">{escape(text)}</{tag}>" if text else "/>"))

    def text(
        self, x: float, y: float, text: str, colour: str = "ink",
        *, size: float = 14, anchor: str = "", bold: bool = False,
    ) -> None:  # fmt: skip
        """Lines of text, with the middle of the first at `y`."""
        for row, line in enumerate(text.splitlines()):
            style = {"font_size": size, "text_anchor": anchor, "font_weight": "bold" * bold}
            self.add("text", colour, "", line, x=x, y=y + size * (0.35 + 1.3 * row), **style)

    def note(self, x: float, y: float, text: str, anchor: str = "") -> None:
        self.text(x, y, text, "grey", size=13, anchor=anchor)

    def rect(
        self, x: float, y: float, width: float, height: float, fill: str = "", stroke: str = "",
        *, radius: float = 0, weight: float = 1.5, dashed: bool = False,
    ) -> None:  # fmt: skip
        edge = {"stroke_width": weight if stroke else "", "stroke_dasharray": "4 3" * dashed}
        size = {"width": width, "height": height, "rx": radius or ""}
        self.add("rect", fill, stroke, x=x, y=y, **size, **edge)  # type: ignore[arg-type]

    def box(
        self, x: float, y: float, width: float, height: float,
        colour: str, name: str, more: str = "",
    ) -> None:  # fmt: skip
        """A tinted box round the point (x, y), with a name and perhaps more lines below it."""
        self.rect(x - width / 2, y - height / 2, width, height, f"pale-{colour}", colour, radius=7)
        top = y - 8.7 * len(more.splitlines())
        self.text(x, top, name, "ink" if colour == "grey" else colour, bold=True)
        self.text(x, top + 18, more, size=13)

    def dot(self, x: float, y: float, radius: float, fill: str, stroke: str = "") -> None:
        self.add("circle", fill, stroke, cx=x, cy=y, r=radius, stroke_width=1.5)

    def line(
        self, *points: Point, colour: str = "grey", weight: float = 1.5, dashed: bool = False
    ) -> None:
        style = {"stroke_width": weight, "stroke_dasharray": "4 4" * dashed}
        self.add("polyline", "", colour, "", points=_path(points), **style)

    def rule(self, y: float) -> None:
        self.line((16, y), (WIDTH - 16, y), colour="line", weight=1)

    def shape(self, *points: Point, fill: str) -> None:
        self.add("polygon", fill, points=_path(points))

    def arrow(self, *points: Point, colour: str = "grey", weight: float = 1.5) -> None:
        (x0, y0), (x, y) = points[-2:]
        scale = (5 + 1.5 * weight) / math.hypot(x - x0, y - y0)
        dx, dy = (x - x0) * scale, (y - y0) * scale
        self.line(*points[:-1], (x - dx, y - dy), colour=colour, weight=weight)
        wings = [(x - dx + side * dy, y - dy - side * dx) for side in (0.5, -0.5)]
        self.shape((x, y), *wings, fill=colour)

    def grid(
        self, x: float, y: float, cell: float, fills: Sequence[Sequence[str]], values: Any = None
    ) -> None:
        for row, colours in enumerate(fills):
            for column, fill in enumerate(colours):
                left, top = x + column * cell, y + row * cell
                self.rect(left, top, cell, cell, fill, "line", weight=1)
                if values is not None:
                    self.text(left + cell / 2, top + cell / 2, signed(values[row][column]))

    def image(self, x: float, y: float, cell: float, pixels: np.ndarray) -> None:
        """Grey pixels on black, as one path for each of a few shades, to keep the file small."""
        self.rect(x, y, cell * pixels.shape[1], cell * pixels.shape[0], "#000")
        shades = np.round(pixels / 17).astype(int) * 17
        place = f"translate({x} {y}) scale({cell})"
        for shade in np.unique(shades[shades > 0]):
            squares = "".join(f"M{c} {r}h1v1h-1z" for r, c in np.argwhere(shades == shade))
            self.add("path", grey(shade), d=squares, transform=place, shape_rendering="crispEdges")

    def svg(self) -> str:
        light, dark = (
            "".join(f".{k[0]}-{c}{{{k}:{COLOURS[c][theme]}}}" for k, c in sorted(self._painted))
            for theme in (0, 1)
        )
        return "\n".join(
            [
                f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {self.height}" '
                'width="500" role="img" font-family="Helvetica,Arial,sans-serif" '
                'font-size="14" text-anchor="middle" stroke-linejoin="round">',
                f"<title>{escape(self.title)}</title><desc>{escape(self.description)}</desc>",
                f"<style>{light}@media(prefers-color-scheme:dark){{{dark}}}</style>",
                "".join(self._parts),
                "</svg>\n",
            ]
        )


def _attribute(name: str, value: str | float) -> str:
    if value == INHERITED.get(name, "") or value == "":
        return ""
    written = value if isinstance(value, str) else f"{round(value, 1):g}"
    return f' {name.replace("_", "-")}="{written}"'


def _path(points: Sequence[Point]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
