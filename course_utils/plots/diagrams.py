"""Pictures of ideas. course_tools/diagrams draws them."""

import base64
from html import escape
from xml.etree import ElementTree

from IPython.display import display

from course_utils.runtime import CourseError, paths

FOLDER = paths.WEB / "diagrams"


def show_diagram(name: str) -> None:
    """Show one of the course's diagrams, such as "convolution"."""
    names = sorted(path.stem for path in FOLDER.glob("*.svg"))
    if name not in names:
        raise CourseError(f'There is no diagram "{name}". The diagrams are {", ".join(names)}.')
    svg = (FOLDER / f"{name}.svg").read_text("utf-8")
    root = ElementTree.fromstring(svg)
    words = f"{root.findtext('{*}title')}. {root.findtext('{*}desc')}"
    # JupyterLab hides plain SVG in a notebook that someone else ran, but shows it in an <img>.
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
    html = f'<img src="{source}" alt="{escape(words)}" style="max-width:100%">'
    display({"text/html": html, "image/svg+xml": svg, "text/plain": words}, raw=True)
