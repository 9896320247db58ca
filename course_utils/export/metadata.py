"""TFLite metadata for a photo model: MediaPipe, ML Kit and Android Studio need it.

The libraries that write it do not install beside this TensorFlow. The numbers below are the
places of fields, and the values of enums, in version 1.0.0 of `metadata_schema.fbs`.
"""

import io
import zipfile
from collections.abc import Sequence
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from course_utils.export.joining import pack

_LABELS = "labels.txt"
_FEATURES, _IMAGE, _RGB, _NORMALISATION, _AXIS_LABELS = 1, 2, 1, 1, 2


def _write(builder: Any, value: Any) -> int:
    """A dict is a table from place to field, a list holds tables, and an int is a one-byte enum."""
    if isinstance(value, str):
        return int(builder.CreateString(value))
    if isinstance(value, np.ndarray):
        return int(builder.CreateNumpyVector(value))
    if isinstance(value, list):
        tables = [_write(builder, table) for table in value]
        builder.StartVector(4, len(tables), 4)
        for table in reversed(tables):
            builder.PrependUOffsetTRelative(table)
        return int(builder.EndVector())
    parts = {place: _write(builder, v) for place, v in value.items() if not isinstance(v, int)}
    builder.StartObject(max(value, default=0) + 1)
    for place, field in value.items():
        if place in parts:
            builder.PrependUOffsetTRelativeSlot(place, parts[place], 0)
        else:
            builder.PrependUint8Slot(place, field, 0)
    return int(builder.EndObject())


def _description() -> bytes:
    zero, one = np.zeros(1, np.float32), np.ones(1, np.float32)
    image = {
        0: "image",
        1: "The whole photo in RGB, resized to a square, with pixels of 0 to 255.",
        3: {0: _IMAGE, 1: {0: _RGB}},
        4: [{0: _NORMALISATION, 1: {0: zero, 1: one}}],  # mean and deviation: scaling is inside
        5: {0: 255 * one, 1: zero},
    }
    probability = {
        0: "probability",
        1: 'One for each class. 1 minus their sum is the probability of "none of these".',
        3: {0: _FEATURES, 1: {}},
        5: {0: one, 1: zero},
        6: [{0: _LABELS, 2: _AXIS_LABELS}],
    }
    model = {0: "Photo classifier", 3: [{2: [image], 3: [probability]}], 7: "1.0.0"}
    builder = flatbuffers.Builder()
    builder.Finish(_write(builder, model), b"M001")
    return bytes(builder.Output())


def pack_with_metadata(model: Any, labels: Sequence[str]) -> bytes:
    """The file of an unpacked model. Its labels follow it, as a zip archive."""
    entry = schema.MetadataT()
    buffer: Any = schema.BufferT()
    entry.name, entry.buffer = "TFLITE_METADATA", len(model.buffers)
    buffer.data = np.frombuffer(_description(), np.uint8)
    model.buffers.append(buffer)
    model.metadata = [*(model.metadata or []), entry]
    file = io.BytesIO(pack(model))
    with zipfile.ZipFile(file, "a") as archive:
        # A ZipInfo has no date, so the same model gives the same bytes.
        archive.writestr(zipfile.ZipInfo(_LABELS), "".join(f"{label}\n" for label in labels))
    return file.getvalue()
