"""A lesson as a page of the site: the learner's edition, with the solution's outputs."""

import base64
import json
import re
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any

from PIL import Image

from course_tools.authoring import colab
from course_tools.authoring.editions import edition, notebook_bytes, read_notebook
from course_tools.authoring.sources import Lesson, tags
from course_utils.explorables.widget import EXPLORABLE_TYPE, state_of
from course_utils.export.bundle import open_bundle
from course_utils.export.folder import write_files
from course_utils.export.tfjs import write_tfjs

FITS_A_PHONE = 640  # pixels; site.css lets a wider plot scroll
PHONE_LETTERS, PHONE_COLUMNS = 56, 6  # what fits of a printed table, and of a pandas one
_NOTEBOOK_LINK = re.compile(r"\]\((?!\w+:)([^)#]*?)(?:solutions/)?(\w+)\.ipynb(#[^)]*)?\)")
_REFERENCE = "the course's own digit model"
_SWIPE = '<p class="swipe">Swipe sideways to see all of it.</p>'
_APP = (
    '<iframe class="app" src="../app/" title="The app" allow="camera" loading="lazy"></iframe>\n'
    '<p class="aside">{} <a href="../app/">Open the app by itself</a>.</p>'
)
_OWN_PHOTOS = (
    "This site cannot hold a model of your photos, so here the same app starts with the digit "
    "model. Once you have run the lesson, open “Use a model of your own” in the app, and choose "
    "your model.tflite and labels.txt. They stay on your device."
)


def link_pages(markdown: str) -> str:
    """Point links to either edition of a lesson at its page."""
    return _NOTEBOOK_LINK.sub(r"](\1\2.md)", markdown)


def heading(lesson: Lesson) -> str:
    return lesson.cells()[0].source.partition("\n")[0].removeprefix("# ")


def _fenced(text: str, kind: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{kind}\n{text}\n{fence}"


def _boxed(markdown: str, classes: str) -> str:
    return f":::::{{container}} {classes}\n{markdown}\n:::::"


def _preformatted(text: str) -> str:
    """Printed text. Its sentences wrap; the rows of a table do not, and shrink to fit."""
    lines = text.strip("\n").split("\n")
    if not re.search(r"[─━│┃]|\w {4,}[\w\[]", text):
        return "<pre>{}</pre>".format(escape("\n".join(lines)))
    rows = [line for line in lines if re.search("[─━│┃]|  ", line)]
    letters = max(map(len, rows))
    shown = "\n".join(f"<span>{escape(n)}</span>" if n in rows else escape(n) for n in lines)
    hint = _SWIPE * (letters > PHONE_LETTERS)
    return f'<pre class="drawn" style="--letters: {letters}">{shown}</pre>{hint}'


class Page:
    """Writes a lesson's Markdown, and into `files` whatever the page loads or offers."""

    def __init__(self, lesson: Lesson, files: Path) -> None:
        self.lesson, self.files = lesson, files
        self._count = 0

    def markdown(self) -> str:
        learner = edition(self.lesson, solved=False)
        (self.files / self.lesson.name).mkdir(parents=True)
        (self.files / self.lesson.learner.name).write_bytes(notebook_bytes(learner))
        title, _, rest = "\n\n".join(self._blocks(learner)).partition("\n")
        return f"{title}\n\n{self._ways_to_run()}\n{rest}\n"

    def _ways_to_run(self) -> str:
        badge = colab.badge(self.lesson.learner)
        links = [f'href="{badge.rpartition("(")[2][:-1]}">Open in Colab'] if badge else []
        links.append(f'href="{self.lesson.learner.name}" download>Download the notebook')
        buttons = "".join(f'<a class="button" {link}</a> ' for link in links)
        help_link = '<a href="../get.html">How to run it</a>'
        return _boxed(f'<p class="buttons run">{buttons}{help_link}</p>', "no-search")

    def _blocks(self, learner: Any) -> Iterator[str]:
        # A cell's id comes from its text, so changed code never shows the old code's outputs.
        solved = read_notebook(self.lesson.solution).cells if self.lesson.solution.exists() else []
        outputs = {cell.id: cell.get("outputs", []) for cell in solved}
        for cell in learner.cells:
            labels = tags(cell)
            if "setup" in labels or cell.source == colab.badge(self.lesson.learner):
                continue
            if cell.cell_type == "markdown":
                text = link_pages(cell.source)
                secret = "quiz" in labels or text.startswith("<details>")
                yield _boxed(text, "folds no-search") if secret else text
            elif "exercise" in labels:
                yield _boxed(_fenced(cell.source, "python"), "exercise")
            else:
                yield _fenced(cell.source, "python")
                shown = [*map(self._output, outputs.get(cell.id, [])), self._live(cell)]
                for html in filter(None, shown):
                    yield _fenced(f'<div class="output">{html}</div>', "{raw} html")

    def _save(self, content: bytes, suffix: str) -> str:
        self._count += 1
        address = f"{self.lesson.name}/{self._count}.{suffix}"
        (self.files / address).write_bytes(content)
        return address

    def _output(self, output: Any) -> str:
        if output.output_type == "stream":
            return _preformatted(output.text)
        data = output.data
        about = output.metadata.get("image/png", {})
        words = about.get("alt") or data.get("text/plain", "")
        if "image/svg+xml" in data:
            address = self._save(data["image/svg+xml"].encode(), "svg")
            return f'<img src="{address}" alt="{escape(words)}">'
        if "image/png" in data:
            address = self._save(base64.b64decode(data["image/png"]), "png")
            with Image.open(self.files / address) as picture:
                width = about.get("width", picture.width)
                height = round(picture.height * width / picture.width)
            image = f'<img src="{address}" alt="{escape(words)}" width="{width}" height="{height}"'
            if explorable := data.get(EXPLORABLE_TYPE):
                return self._explorable(**explorable, still=f"{image}>")
            if width > FITS_A_PHONE:
                return f'{image} class="wide" style="--width: {width}px">{_SWIPE}'
            return f"{image}>"
        if "<table" in data.get("text/html", ""):
            table = re.sub("<style.*?</style>", "", data["text/html"], flags=re.S)
            return table + _SWIPE * (table.partition("</tr>")[0].count("<th>") > PHONE_COLUMNS)
        return _preformatted(words) if words.strip() else ""

    def _explorable(self, name: str, state: Any, still: str) -> str:
        if state is None:  # too large to be saved with the notebook
            return still
        address = self._save(json.dumps(state).encode(), "json")
        return f'<div data-explorable="{name}" data-state="{address}">{still}</div>'

    def _live(self, cell: Any) -> str:
        """What stands in for a pad or an app, which in the notebook need a kernel."""
        if "live" not in tags(cell):
            return ""
        if "DrawingPad(read_shrunk" in cell.source:  # the pad that is meant to fail
            state = state_of("network", open_bundle().load_keras()) | {"naive": True}
            pad = self._explorable("network", state, "The drawing pad needs JavaScript.")
            remark = "Here the pad runs the course's own digit model, which has the same problem."
            return f'{pad}<p class="aside">{remark}</p>'
        if "DrawingPad(" in cell.source:
            return _APP.format(
                f"Here the course's app is shown instead of the pad. It runs {_REFERENCE}."
            )
        if "index.html" in cell.source:
            names: dict[str, Any] = {}
            exec(self.lesson.code("page"), names)
            folder = write_tfjs(open_bundle().load_keras(), self.files / self.lesson.name / "page")
            write_files(folder, {"index.html": names["page"]})
            return (
                f'<iframe class="page" src="{self.lesson.name}/page/" title="The lesson\'s page" '
                'loading="lazy"></iframe>'
                f'<p class="aside">This is that page, with {_REFERENCE}.</p>'
            )
        if "show_app(" in cell.source:
            own_photos = "photos" in self.lesson.name or self.lesson.number == "C"
            return _APP.format(_OWN_PHOTOS if own_photos else f"Here it runs {_REFERENCE}.")
        return ""
