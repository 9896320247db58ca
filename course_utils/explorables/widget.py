"""Shows a module of web/explorables. It keeps to the API of anywidget 0.9, which Colab has."""

import base64
import json
import re
from html import escape
from typing import Any

import anywidget
import traitlets
from IPython.display import display

from course_utils.data import mnist
from course_utils.explorables import network
from course_utils.plots.style import as_output
from course_utils.runtime import CourseError, paths

FOLDER = paths.WEB / "explorables"
EXPLORABLE_TYPE = "application/vnd.course.explorable+json"  # from which the site makes a live one
LARGEST_SAVED_STATE = 150_000  # characters; a larger model would bloat the saved notebook
DESCRIPTIONS = {
    "convolution": "A window on a digit, a filter, their nine products, and the feature map.",
    "softmax": "Sliders for four scores, their probabilities, and the loss on its curve.",
    "descent": "An optimizer's steps on a map of a narrow valley, and the loss at each step.",
    "network": "A digit, the feature maps that each layer makes of it, and the model's answer.",
}
# A widget lasts only as long as its kernel, so a still picture follows it as an output of its own.
# A live widget hides its still. The still hides JupyterLab's "model not found" for a dead one.
_HIDE_DEAD_WIDGET = (
    ".jp-OutputArea-child:has(+ * .explorable-still):not(:has(.explorable)) {display: none}"
)
_HIDE_STILL = """
export default {
  render({ model, el }) {
    const stop = render({ model, el });
    const style = el.appendChild(document.createElement("style"));
    style.textContent = `#${model.get("still")} {display: none}`;
    return stop;
  },
};"""


def _script(name: str) -> str:
    """One module with no imports, as a widget cannot load files."""
    needs = ["../app/ink.js", "layers.js"] if name == "network" else []
    files = [FOLDER / file for file in ("common.js", *needs, f"{name}.js")]
    joined = "\n".join(file.read_text("utf-8") for file in files)
    return re.sub(r"^(import|export default) .*\n", "", joined, flags=re.M) + _HIDE_STILL


def state_of(name: str, model: Any = None) -> dict[str, Any]:
    """What a module needs from Python."""
    if name == "network":
        return network.state_of(model)
    if name != "convolution":
        return {}
    images, labels = mnist.test_set()
    halved = images[:5].reshape(5, 14, 2, 14, 2).mean((2, 4)) / 255
    return {"digits": dict(zip(map(str, labels), halved.round(1).tolist(), strict=False))}


def explore(name: str, model: Any = None) -> None:
    """Play with "convolution", "softmax" or "descent", or with "network" and a digit model."""
    if name not in list(DESCRIPTIONS):
        names = ", ".join(f'"{known}"' for known in DESCRIPTIONS)
        raise CourseError(f"`explore` first needs one of these names: {names}.")
    if (name == "network") != (model is not None):
        call = 'explore("network", model)' if name == "network" else f'explore("{name}")'
        raise CourseError(f"Write it like this: {call}")

    class Explorable(anywidget.AnyWidget):
        _esm = _script(name)
        _css = (FOLDER / "explorables.css").read_text("utf-8")
        state = traitlets.Dict(state_of(name, model)).tag(sync=True)
        still = traitlets.Unicode().tag(sync=True)

        def __repr__(self) -> str:
            return f"Run this cell to explore the {name}."

    if name == "network":
        encoded = as_output(network.still(model))[0]["image/png"]
    else:
        encoded = base64.b64encode((FOLDER / f"{name}.png").read_bytes()).decode()
    widget = Explorable()
    widget.still = f"still-{widget.model_id}"
    words = f"{DESCRIPTIONS[name]} This is a still picture: run the cell to play with it."
    output: dict[str, Any] = {
        "text/html": f'<style>{_HIDE_DEAD_WIDGET}</style><img id="{widget.still}" '
        f'class="explorable-still" style="max-width:100%" alt="{escape(words)}" '
        f'src="data:image/png;base64,{encoded}">',
        "image/png": encoded,
        "text/plain": words,
    }
    small = len(json.dumps(widget.state)) <= LARGEST_SAVED_STATE
    output[EXPLORABLE_TYPE] = {"name": name, "state": widget.state if small else None}
    display(widget)
    display(output, metadata={"image/png": {"alt": words}}, raw=True)
