"""The pad's Python half. tests/browser/test_jupyterlab.py draws on the whole."""

import io

import numpy as np
import pytest
from PIL import Image

from course_utils.handwriting.strokes import SAMPLES, render
from course_utils.pad import DrawingPad
from course_utils.runtime import CourseError


def read(image):
    return np.eye(10)[None, 3], np.zeros((1, 28, 28, 1))


def test_starting_strokes_are_read_and_clearing_forgets_them():
    pad = DrawingPad(read, strokes=SAMPLES[3])
    assert pad.image.tobytes() == render(SAMPLES[3]).tobytes()
    assert np.argmax(pad.reading["probabilities"]) == 3
    pad.strokes = []
    assert (pad.reading, pad.image.getextrema()) == ({}, (255, 255))


def test_a_mistake_in_read_stops_the_cell_or_shows_in_the_pad():
    with pytest.raises(CourseError, match="must give 2 probabilities"):
        DrawingPad(read, labels=["a", "b"], strokes=SAMPLES[1])
    pad = DrawingPad(lambda image: 1 / 0)
    pad.strokes = SAMPLES[1]
    assert "ZeroDivisionError" in pad.reading["error"]


def test_an_upload_is_joined_from_its_pieces_after_a_broken_one():
    buffer = io.BytesIO()
    Image.new("RGB", (900, 600), "teal").save(buffer, "PNG")
    content, pad = buffer.getvalue(), DrawingPad(read, strokes=SAMPLES[3])
    for start, piece, last in (
        (0, bytes(9999), False),
        (0, content[:50], False),
        (50, content[50:], True),
    ):
        message = {"name": "a.png", "start": start, "last": last, "number": 4}
        pad._received(pad, message, [memoryview(piece)])
        assert pad.answered == 4 * last
    assert (pad.image.size, pad.strokes) == ((900, 600), [])
    pad.photo = ""  # as Clear does
    assert (pad.reading, pad.image.size) == ({}, (280, 280))
