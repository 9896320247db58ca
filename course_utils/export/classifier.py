"""From a picture to a label, through a bundle's .tflite, as the app does it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from course_utils.data.images import squash
from course_utils.export.bundle import Bundle
from course_utils.export.litert import LiteModel
from course_utils.runtime import CourseError

FRAMING_OUTPUTS = [(28, 28, 1), (4,)]  # after a digit model's probabilities: seen and window
SMALL_WINDOW = 0.6
MOST_LOOKS = 3
# What a photo model's probabilities lack of 1 is the probability of "none of these".
KNOWN = 0.5  # the least that they must add up to
SURE = 0.6  # the least share of that sum for the best class


@dataclass(frozen=True)
class Prediction:
    best: str | None  # the likeliest label, if any has a chance
    confidence: float  # its probability
    probabilities: NDArray[np.float32]
    seen: NDArray[np.uint8]
    withheld: str | None  # why there is no answer: "no digit found", "none of these" or "not sure"

    @property
    def label(self) -> str | None:
        return None if self.withheld else self.best


def fit_in_square(picture: Image.Image, side: int) -> NDArray[np.float32]:
    """Scale a grey picture to fit, centre it, and mark the rest of the square with -1."""
    width, height = (max(int(n * side / max(picture.size) + 0.5), 1) for n in picture.size)
    left, top = (side - width) // 2, (side - height) // 2
    square = np.full((side, side), -1, np.float32)
    small = squash(picture, width, height)
    square[top : top + height, left : left + width] = np.asarray(small)
    return square


def crop_to_window(picture: Image.Image, window: NDArray[np.float32]) -> Image.Image:
    """`window` is left, top, right and bottom, from 0 to 1, in the square round the picture."""
    size, longest = np.tile(picture.size, 2), max(picture.size)
    left, top, right, bottom = np.floor(window * longest - (longest - size) / 2 + 0.5).clip(0, size)
    return picture.crop((left, top, max(right, left + 1), max(bottom, top + 1)))


class Classifier:
    """Use one instance a thread."""

    def __init__(self, bundle: Bundle) -> None:
        self.labels = bundle.labels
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

    def classify(self, picture: Image.Image) -> Prediction:
        read = self._read_digit if self.frames_digits else self._read_photo
        probabilities, seen = read(picture)
        if not np.isfinite(probabilities).all():
            raise CourseError("The model's .tflite is damaged: it gives no usable numbers.")
        best = self.labels[probabilities.argmax()] if probabilities.any() else None
        confidence, withheld = float(probabilities.max()), self._doubt(probabilities)
        return Prediction(best, confidence, probabilities, seen.astype(np.uint8), withheld)

    def _doubt(self, probabilities: NDArray[np.float32]) -> str | None:
        if self.frames_digits:
            return None if probabilities.any() else "no digit found"
        if probabilities.sum() < KNOWN:
            return "none of these"
        return "not sure" if probabilities.max() < SURE * probabilities.sum() else None

    def _read_photo(self, picture: Image.Image) -> tuple[NDArray[np.float32], NDArray]:
        height, width, channels = self._model.input_shape
        picture = picture.convert("L" if channels == 1 else "RGB")
        pixels = np.asarray(squash(picture, width, height))
        return self._model.run(pixels)[0], pixels

    def _read_digit(self, picture: Image.Image) -> tuple[NDArray[np.float32], NDArray]:
        """A digit that is small in its picture gets a closer look."""
        picture = picture.convert("L")
        for _ in range(MOST_LOOKS):
            probabilities, seen, window = self._model.run(fit_in_square(picture, self.side))
            if not probabilities.any() or window[2] - window[0] >= SMALL_WINDOW:
                break
            picture = crop_to_window(picture, window)
        return probabilities, seen[..., 0]
