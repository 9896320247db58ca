"""From a picture to a label, through a bundle's .tflite files, as the app does it."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from course_utils.data.images import squash
from course_utils.export.answers import KNOWN, SURE, SURE_OF_DIGITS, Prediction, checked
from course_utils.export.bundle import Bundle
from course_utils.export.litert import LiteFunctions, LiteModel
from course_utils.export.numbers import fit_in_square
from course_utils.export.reading import PageReader
from course_utils.runtime import CourseError

FRAMING_OUTPUTS = [(28, 28, 1), (4,)]  # after a digit model's probabilities: seen and window


def _as_probabilities(scores: NDArray[np.float32]) -> NDArray[np.float32]:
    """A learner's model may end without softmax, or in sigmoids. The app does the same."""
    if scores.min() < -0.001 or scores.max() > 1.001:
        scores = np.exp(scores - scores.max())
    return scores / max(float(scores.sum()), 1)


class Classifier:
    """Use one instance a thread. `numbers_tflite` replaces the bundle's finder and reader."""

    def __init__(self, bundle: Bundle, numbers_tflite: bytes | None = None) -> None:
        self.bundle, self.labels = bundle, bundle.labels
        self._model = LiteModel(bundle.tflite)
        shapes = self._model.output_shapes
        if shapes[1:] not in ([], FRAMING_OUTPUTS) or len(shapes[0]) != 1:
            raise CourseError(f"{bundle.tflite} is not a classifier: its outputs are {shapes}.")
        if shapes[0] != (len(self.labels),):
            raise CourseError(
                f"labels.txt in {bundle.folder} has {len(self.labels)} lines, "
                f"but its model.tflite has {shapes[0][0]} classes."
            )
        self.side = self._model.input_shape[0]
        self.frames_digits = len(shapes) > 1
        self.page_reader = None
        if self.frames_digits and self.labels == list("0123456789"):
            networks = LiteFunctions(numbers_tflite or bundle.numbers)
            # A borrowed reader must not outvote a learner's own model.
            own = bool(numbers_tflite) or bundle.numbers.parent == bundle.folder
            self.page_reader = PageReader(networks, self.classify_whole, reader_votes=own)

    def classify(self, picture: Image.Image) -> Prediction:
        """A photo's class, or all the numbers that are written in a picture."""
        if self.page_reader:
            return self.page_reader.read(picture.convert("L"))
        return self.classify_whole(picture)

    def classify_whole(self, picture: Image.Image) -> Prediction:
        """What model.tflite alone makes of the picture, as one digit or one photo."""
        if self.frames_digits:
            square = fit_in_square(picture.convert("L"), self.side)
            probabilities, framed, _ = self._model.run(square)
            seen = framed[..., 0]
        else:
            rows, columns, channels = self._model.input_shape
            picture = picture.convert("L" if channels == 1 else "RGB")
            seen = np.asarray(squash(picture, columns, rows))
            probabilities = self._model.run(seen)[0]
        probabilities = _as_probabilities(checked(probabilities))
        confidence, known = float(probabilities.max()), float(probabilities.sum())
        best = self.labels[probabilities.argmax()] if known else None
        withheld: str | None
        if known < KNOWN:
            withheld = "no digit found" if self.frames_digits else "none of these"
        else:
            sure = SURE_OF_DIGITS if self.frames_digits else SURE * known
            withheld = "not sure" if confidence < sure else None
        return Prediction(best, confidence, probabilities, seen.astype(np.uint8), withheld)
