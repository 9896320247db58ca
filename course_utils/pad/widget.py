"""The pad's Python half. It keeps to the API of anywidget 0.9, which Colab has."""

import base64
import io
from collections.abc import Callable, Iterable
from typing import Any

import anywidget
import numpy as np
import traitlets
from IPython.display import display
from numpy.typing import ArrayLike
from PIL import Image

from course_utils.data.images import DIGIT_DETAIL, BadImage, open_image
from course_utils.export.answers import Prediction
from course_utils.handwriting.strokes import BOX, Strokes, render
from course_utils.runtime import CourseError, paths

Reader = Callable[[Image.Image], Prediction | tuple[ArrayLike, ArrayLike]]


def _source(*names: str) -> str:
    return "\n".join((paths.WEB / name).read_text("utf-8") for name in names)


def _data_url(picture: Image.Image, form: str) -> str:
    buffer = io.BytesIO()
    picture.save(buffer, form)
    return f"data:image/{form};base64,{base64.b64encode(buffer.getvalue()).decode()}"


class DrawingPad(anywidget.AnyWidget):
    """Calls `read(image)` at each change, and shows what it returns.

    That is a `Classifier`'s prediction, or `(probabilities, seen)`, where `seen` has pixels of 0 to
    255 and probabilities that are all zero mean "no digit".
    `image` is the picture on the pad now.
    """

    _esm = _source("app/ink.js", "pad/pad.js")
    _css = _source("pad/pad.css")

    labels = traitlets.List(traitlets.Unicode()).tag(sync=True)
    strokes: traitlets.List[Any] = traitlets.List().tag(sync=True)
    photo = traitlets.Unicode().tag(sync=True)  # a small copy of the upload, to show
    reading = traitlets.Dict().tag(sync=True)  # what to show, or an error, or nothing
    # The browser numbers its changes, so that it knows when `reading` is for an earlier one.
    asked = traitlets.Int().tag(sync=True)
    answered = traitlets.Int().tag(sync=True)

    def __init__(
        self, read: Reader, labels: Iterable[Any] = range(10), strokes: Strokes | None = None
    ) -> None:
        start = [np.asarray(s, float).tolist() for s in (() if strokes is None else strokes)]
        super().__init__(labels=[str(label) for label in labels], strokes=start)
        self._read = read
        self._upload = bytearray()
        self.image = render(start)
        if start:
            self.reading = self._reading()  # a mistake in `read` stops the cell, with its traceback
        self.observe(self._redrawn, "strokes")
        self.on_msg(self._received)

    def __repr__(self) -> str:
        return "DrawingPad (run this cell to draw)"

    def _ipython_display_(self) -> None:
        data, metadata = self._repr_mimebundle_() or ({}, {})
        display(data, metadata=metadata, raw=True)
        display({"text/html": _source("pad/reopened.html")}, raw=True)

    def set_state(self, sync_data: dict[str, Any]) -> None:
        super().set_state(sync_data)
        if not (self.photo or self.strokes):  # Clear was pressed
            self._redrawn()
        self.answered = max(self.answered, self.asked)

    def _reading(self) -> dict[str, Any]:
        result = self._read(self.image.copy())
        probabilities, seen = (
            (result.probabilities, result.seen) if isinstance(result, Prediction) else result
        )
        probabilities = np.asarray(probabilities, float).ravel()
        if len(probabilities) != len(self.labels) or not np.isfinite(probabilities).all():
            raise CourseError(
                f"`read` must give {len(self.labels)} probabilities, one per label, with no "
                f"nan. It gave {np.array2string(probabilities, precision=2, threshold=12)}."
            )
        pixels = np.asarray(seen, float).squeeze().clip(0, 255).astype(np.uint8)
        best = self.labels[probabilities.argmax()] if probabilities.any() else None
        if not isinstance(result, Prediction):
            withheld = None if best else "no digit found"
            result = Prediction(best, probabilities.max(), probabilities, pixels, withheld)
        return {
            "best": result.best,
            "confidence": float(result.confidence),
            "withheld": result.withheld,
            "numbers": [{"box": n.box, "confidence": n.confidence} for n in result.numbers],
            "size": list(self.image.size),
            "probabilities": probabilities.tolist(),
            "seen": _data_url(Image.fromarray(pixels), "png"),
        }

    def _show(self, image: Image.Image) -> None:
        self.image = image
        try:
            self.reading = self._reading()
        except Exception as error:  # in a callback, Jupyter would hide it in the log console
            self.reading = {"error": f"`read` stopped with {type(error).__name__}: {error}"}

    def _redrawn(self, _change: Any = None) -> None:
        self.photo = ""
        if self.strokes:
            self._show(render(self.strokes))
        else:
            self.image, self.reading = render([]), {}

    def _received(self, _pad: Any, message: dict[str, Any], buffers: list[memoryview]) -> None:
        """A photo comes in pieces, as a whole one may be more than a kernel's message can hold."""
        self._upload[message["start"] :] = buffers[0]
        if message["last"]:
            content, self._upload = self._upload, bytearray()
            self._open(message["name"], content)
            self.answered = max(self.answered, message["number"])

    def _open(self, name: str, content: bytearray) -> None:
        self.strokes = []
        self._redrawn()
        try:
            image = open_image(bytes(content), DIGIT_DETAIL)
        except BadImage as error:
            self.reading = {"error": f"{name} {error.reason}"}
            return
        preview = image.copy()
        preview.thumbnail((2 * BOX, 2 * BOX))
        self.photo = _data_url(preview, "jpeg")
        self._show(image)
