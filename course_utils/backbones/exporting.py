"""Makes one model, for Keras and for LiteRT, of a frozen network and the head trained on it."""

from collections.abc import Sequence
from typing import Any

from course_utils.backbones.features import cached_tflite
from course_utils.export.convert import Precision, to_tflite
from course_utils.export.joining import join
from course_utils.export.metadata import pack_with_metadata


def export_photo_model(
    extractor: Any, head: Any, labels: Sequence[str], precision: Precision = "float"
) -> tuple[Any, bytes]:
    """The Keras model from pixels to probabilities, and its .tflite with the labels inside.

    Give the `precision` that `cached_features` had. The file then holds the very network that
    computed the features, so a score of the head on them is a score of the file.
    """
    import keras

    model = keras.Sequential([keras.Input(extractor.input_shape[1:]), extractor, head])
    joined = join(cached_tflite(extractor, precision), to_tflite(head))
    return model, pack_with_metadata(joined, labels)
