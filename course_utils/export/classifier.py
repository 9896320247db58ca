"""From a picture to a label, through a bundle's .tflite, as the app does it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from course_utils.data.images import squash
from course_utils.export.bundle import Bundle
from course_utils.export.litert import LiteModel
from course_utils.runtime import CourseError

SEEN_SHAPE, WINDOW_SHAPE = (28, 28, 1), (4,)
SMALL_WINDOW = 0.6
MOST_LOOKS = 3


@dataclass(frozen=True)
class Prediction:
    label: str | None  # None: the picture holds no digit
    confidence: float
    probabilities: NDArray[np.float32]
    seen: NDArray[np.uint8]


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

    def __init__(self, bundle: Bundle, threads: int = 1) -> None:
        self.labels = bundle.labels
        self._model = LiteModel(bundle.tflite, threads)
        shapes = self._model.output_shapes
        if (len(self.labels),) not in shapes:
            raise CourseError(
                f"labels.txt in {bundle.folder} has {len(self.labels)} lines, "
                "which is not the number of classes that its model.tflite has."
            )
        self.side = self._model.input_shape[0]
        self.frames_digits = SEEN_SHAPE in shapes

    def classify(self, picture: Image.Image) -> Prediction:
        read = self._read_digit if self.frames_digits else self._read_photo
        probabilities, seen = read(picture)
        best = int(probabilities.argmax())
        label = self.labels[best] if probabilities.any() else None
        return Prediction(label, float(probabilities[best]), probabilities, seen.astype(np.uint8))

    def _read_photo(self, picture: Image.Image) -> tuple[NDArray[np.float32], NDArray]:
        height, width, channels = self._model.input_shape
        picture = picture.convert("L" if channels == 1 else "RGB")
        pixels = np.asarray(squash(picture, width, height))
        return self._model.run(pixels)[0], pixels

    def _read_digit(self, picture: Image.Image) -> tuple[NDArray[np.float32], NDArray]:
        """A digit that is small in its picture gets a closer look."""
        picture = picture.convert("L")
        for _ in range(MOST_LOOKS):
            outputs = {out.shape: out for out in self._model.run(fit_in_square(picture, self.side))}
            probabilities, window = outputs[len(self.labels),], outputs[WINDOW_SHAPE]
            if not probabilities.any() or window[2] - window[0] >= SMALL_WINDOW:
                break
            picture = crop_to_window(picture, window)
        return probabilities, outputs[SEEN_SHAPE][..., 0]
