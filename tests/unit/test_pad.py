"""The pad's Python half. tests/browser/test_jupyterlab.py draws on the whole."""

import io
import json

import numpy as np
import pytest
from PIL import Image

from course_utils.export.bundle import open_bundle
from course_utils.export.classifier import Classifier
from course_utils.handwriting.strokes import SAMPLES, number_strokes, render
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


def test_a_classifier_gives_the_pad_a_whole_number_or_a_refusal():
    pad = DrawingPad(Classifier(open_bundle()).classify, strokes=number_strokes("58"))
    assert (pad.reading["best"], pad.reading["withheld"]) == ("58", None)
    ((left, top, right, bottom),) = [number["box"] for number in pad.reading["numbers"]]
    assert 0 < left < 140 < right < 280 and 0 < top < 140 < bottom < 280
    json.dumps(pad.reading)  # as it must be sent to the browser
    pad.strokes = [[(140, 140)]]
    assert (pad.reading["withheld"], pad.reading["numbers"]) == ("no digit found", [])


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
    pad.set_state({"photo": "", "asked": 5})  # as Clear does
    assert (pad.reading, pad.image.size) == ({}, (280, 280))


def test_clear_takes_away_the_message_about_a_bad_file():
    pad = DrawingPad(read)
    pad._received(pad, {"name": "a.png", "start": 0, "last": True, "number": 1}, [memoryview(b"x")])
    assert "a.png" in pad.reading["error"]
    pad.set_state({"asked": 2})  # the browser sends only what Clear has changed
    assert (pad.reading, pad.answered) == ({}, 2)
