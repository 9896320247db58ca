"""Turns a full run into the committed solution: no litter, no local paths, no borrowed photos."""

import base64
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nbformat.v4 import new_output
from PIL import Image

from course_tools.authoring.editions import notebook_bytes, with_outputs
from course_tools.authoring.running import results, run_lesson
from course_tools.authoring.sources import Lesson, tags
from course_utils.explorables.widget import EXPLORABLE_TYPE
from course_utils.runtime import CourseError, paths
from course_utils.runtime.results import RESULTS_TYPE

LEFT_OUT = "[These photos may not be republished. Run the lesson to see them.]\n"
_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_OVERWRITTEN = re.compile(r"^.*[\r\x08]", re.M)
_KERAS_BAR = re.compile(r"^ *(\d+)/\1 ━+ \S+ \S+/step(?: - |\n)", re.M)
_TITLE = re.compile(r'(?<=[(\[= ])"([A-Z][a-z][^"\n]*)"')
_TQDM_BAR = re.compile(r"^.*\d+%\|.*\|.*\n?", re.M)


def tidy_text(text: str, aliases: dict[str, str]) -> str:
    """Keep what a terminal would show in the end, less progress bars and this machine's paths."""
    text = _OVERWRITTEN.sub("", _COLOUR.sub("", text).replace("\r\n", "\n"))
    text = _TQDM_BAR.sub("", _KERAS_BAR.sub("", text))
    for path, alias in aliases.items():
        text = text.replace(path, alias)
    return text


def _smaller_png(encoded: str) -> str:
    picture = Image.open(io.BytesIO(base64.b64decode(encoded))).convert("RGB")
    buffer = io.BytesIO()
    picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1).save(buffer, "PNG", optimize=True)
    return base64.b64encode(buffer.getvalue()).decode()


def _joined_streams(outputs: list[Any]) -> list[Any]:
    joined: list[Any] = []
    for output in outputs:
        if "'tfg.While' op" in output.get("text", ""):
            continue  # TensorFlow's harmless remark on a second CTC loss, amid a progress bar
        if "name" in output and joined and joined[-1].get("name") == output.name:
            joined[-1].text += output.text
        else:
            joined.append(output)
    return joined


def tidy_outputs(cell: Any, aliases: dict[str, str]) -> Iterator[Any]:
    for output in _joined_streams(cell.outputs):
        if output.output_type == "stream":
            output.text = tidy_text(output.text, aliases)
            if output.text.strip():
                yield output
            continue
        data = output.data
        if "application/vnd.jupyter.widget-view+json" in data or "live" in tags(cell):
            continue  # these need a running kernel
        if "photos" in tags(cell) and any(kind.startswith("image/") for kind in data):
            yield new_output("stream", name="stdout", text=LEFT_OUT)
            continue
        if EXPLORABLE_TYPE in data:
            del data["text/html"]  # the same still as the PNG, tied to a widget that is now gone
        data.get(RESULTS_TYPE, {}).pop("summary", None)  # for `course run`; it names local folders
        if "image/png" in data:
            data["image/png"] = _smaller_png(data["image/png"])
            # A lesson without course_utils.plots has no alt text, but its titles are in the cell.
            if titles := _TITLE.findall(cell.source):
                output.metadata.setdefault("image/png", {}).setdefault("alt", "; ".join(titles))
        for kind in data.keys() & {"text/plain", "text/html", "text/markdown"}:
            data[kind] = tidy_text(data[kind], aliases)
        yield output


def publish(lesson: Lesson, folder: Path) -> bytes:
    """Run a lesson in full in `folder`, and return what its committed solution should hold."""
    executed = run_lesson(lesson, folder, {"profile": "full"})
    if results(executed).get("practice"):
        raise CourseError(
            f"Lesson {lesson.name} ran on the practice set. Published outputs need the real "
            "photos: point COURSE_DATA at a folder that holds cats_and_dogs_filtered."
        )
    places = {folder: "~/image-course", paths.extra_data(): "$COURSE_DATA", paths.ASSETS: "."}
    aliases = {
        spelling: alias
        for place, alias in places.items()
        if place
        for spelling in (str(place), paths.shown(place))
    }
    solution = with_outputs(lesson, executed)
    for cell in solution.cells:
        if cell.cell_type == "code":
            cell.outputs = list(tidy_outputs(cell, aliases))
    return notebook_bytes(solution)
