"""The reference bundle, on pictures as people take them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageOps

from course_utils.data import mnist
from course_utils.export.bundle import REFERENCE, open_bundle
from course_utils.export.classifier import Classifier, fit_in_square
from course_utils.export.litert import LiteModel
from course_utils.handwriting.strokes import SAMPLES, make_pictures, render

READER = Classifier(open_bundle())


def page(digit=None, width=8, paper=235, ruled=False, shadow=0.0, table=False):
    sheet = Image.new("L", (800, 600), paper)
    pen = ImageDraw.Draw(sheet)
    if ruled:
        for y in range(30, 600, 70):
            pen.line((0, y, 800, y + 8), paper - 60, 2)
    if table:
        pen.polygon([(0, 0), (110, 0), (60, 600), (0, 600)], 50)
    if digit is not None:
        sheet.paste(40, (260, 150), ImageOps.invert(render(SAMPLES[digit], width)))
    light = 1 - shadow / (1 + np.exp(np.linspace(12, -8, 800)))
    grain = np.random.default_rng(0).normal(0, 3, (600, 800))
    return Image.fromarray((np.asarray(sheet) * light + grain).clip(0, 255).astype(np.uint8))


def tightly_cropped(digit):
    picture = render(SAMPLES[digit], 14)
    return picture.crop(ImageOps.invert(picture).getbbox())


PICTURES = {
    "thin": lambda digit: render(SAMPLES[digit], 3),
    "thick": lambda digit: render(SAMPLES[digit], 28),
    "chalk": lambda digit: ImageOps.invert(page(digit)),
    "cropped": tightly_cropped,
    "ruled in shadow": lambda digit: page(digit, ruled=True, shadow=0.5),
    "on a table": lambda digit: page(digit, table=True),
    "faint": lambda digit: page(digit).point(lambda value: 160 + value // 5),
}


@pytest.mark.parametrize("kind", PICTURES)
def test_reads_every_digit(kind):
    assert [READER.classify(PICTURES[kind](digit)).label for digit in range(10)] == mnist.LABELS


@given(
    digit=st.integers(0, 9),
    side=st.integers(50, 500),
    spare=st.tuples(st.integers(0, 700), st.integers(0, 700)),
    place=st.tuples(st.floats(0, 1), st.floats(0, 1)),
    inverted=st.booleans(),
)
def test_size_place_and_polarity_change_nothing(digit, side, spare, place, inverted):
    sheet = Image.new("L", (side + spare[0], side + spare[1]), 255)
    corner = tuple(int(room * share) for room, share in zip(spare, place, strict=True))
    sheet.paste(render(SAMPLES[digit], 12, side), corner)
    assert READER.classify(ImageOps.invert(sheet) if inverted else sheet).label == str(digit)


@pytest.mark.parametrize(
    "blank",
    [
        Image.new("L", (280, 280), 255),
        Image.new("L", (1, 1)),
        Image.new("RGB", (3000, 2), "blue"),
        page(),
        page(ruled=True, shadow=0.5),
    ],
)
def test_a_blank_is_no_digit(blank):
    assert READER.classify(blank).label is None


def test_a_stray_dot_changes_nothing():
    sheet = Image.new("L", (600, 600), 255)
    sheet.paste(render(SAMPLES[5]), (0, 0))
    ImageDraw.Draw(sheet).ellipse((560, 560, 572, 572), 0)
    assert READER.classify(sheet).label == "5"


def test_the_shipped_file_frames_as_the_source_does():
    from course_utils.handwriting.framing import SIDE, frame

    pictures = np.stack([fit_in_square(draw(4), SIDE) for draw in PICTURES.values()])
    model = LiteModel(open_bundle().tflite)
    seen = [model.run(picture)[1] for picture in pictures]
    assert np.abs(seen - frame(pictures).astype(float)).max() < 2


def test_the_reference_is_small_and_accurate():
    """A loose floor, on validation digits: a tight one on the test set invites choosing seeds."""
    images, labels = mnist.train_and_validation()[1]
    answers = [READER.classify(Image.fromarray(image[..., 0])).label for image in images]
    assert np.mean(np.array(answers) == labels.astype(str)) >= 0.993
    assert open_bundle().tflite.stat().st_size <= 250_000
    assert sum(file.stat().st_size for file in REFERENCE.glob("*.tflite")) <= 1_000_000


def test_made_up_drawings_repeat_with_their_seed():
    first, again, other = (make_pictures(20, seed)[0] for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
