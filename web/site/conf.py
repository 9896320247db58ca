"""Sphinx's settings. course_tools/authoring/site.py puts the pages beside this file."""

import re
from collections.abc import Iterator
from typing import Any

from docutils import nodes
from latex2mathml.converter import convert
from pygments.formatters import HtmlFormatter
from sphinx.highlighting import PygmentsBridge

project = html_title = "Image classification, hands on"
language = "en"
extensions = ["myst_parser", "sphinx_copybutton"]
exclude_patterns = ["extra"]
templates_path = ["templates"]

myst_enable_extensions = ["colon_fence", "dollarmath"]
myst_dmath_allow_space = False  # "$5 or $10" is no formula
myst_heading_anchors = 3
smartquotes = False  # it would turn --quick into a dash
highlight_language = "none"
suppress_warnings = ["misc.highlighting_failure"]
copybutton_selector = "div:not(.highlight-none) > .highlight pre"

html_theme = "furo"
html_theme_options = {
    "light_css_variables": {"color-brand-primary": "#0068a5", "color-brand-content": "#0068a5"},
    "dark_css_variables": {"color-brand-primary": "#6cbcf0", "color-brand-content": "#6cbcf0"},
    "top_of_page_buttons": [],
}
pygments_style, pygments_dark_style = "a11y-light", "github-dark"
html_show_copyright = html_show_sphinx = html_copy_source = html_use_index = False
html_static_path = ["static"]
html_extra_path = ["extra"]
html_css_files = ["site.css", "explorables/explorables.css"]
html_js_files = ["search.js", "layout.js", ("explorables/page.js", {"type": "module"})]
html_math_renderer = "mathml"


def _write_formula(writer: Any, node: Any) -> None:
    """Browsers show MathML themselves, so a formula needs no script and no other host."""
    display = "block" if isinstance(node, nodes.math_block) else "inline"
    writer.body.append(convert(node.astext(), display=display))
    raise nodes.SkipNode


class _IndentedLines(HtmlFormatter):
    """Marks each line with its indent, and a long expression with places where it may wrap."""

    def wrap(self, source: Any) -> Iterator[tuple[int, str]]:
        def marked(line: str) -> str:
            text = re.sub("<.*?>", "", line)
            indent = len(text) - len(text.lstrip(" "))
            if re.search(r"\S{28}", text):
                line = re.sub(r'(?<=\()(?!\))|(?=<span class="o">\.<)', "<wbr>", line)
            return f'<span class="line" style="--indent: {indent + 2}ch">{line[:-1]}</span>\n'

        return super().wrap((kind, marked(line)) for kind, line in source)


def setup(app: Any) -> None:
    PygmentsBridge.html_formatter = _IndentedLines
    app.add_html_math_renderer("mathml", (_write_formula, None), (_write_formula, None))
