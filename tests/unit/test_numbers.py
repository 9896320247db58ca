"""Whole numbers, pages and refusals, through the reference bundle."""

import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageOps
from written_pages import ink_of, page_of

from course_utils.data import hand_signs, mnist
from course_utils.data.images import open_image
from course_utils.export.bundle import REFERENCE, open_bundle, read_bundle
from course_utils.export.classifier import Classifier
from course_utils.export.numbers import ALPHABET, cut_strip, find_numbers, join_marks
from course_utils.handwriting.doodles import make_doodles
from course_utils.handwriting.scenes import encode, make_pages, make_strips
from course_utils.handwriting.strokes import SAMPLES, number_strokes, render

READER = Classifier(open_bundle())
VALIDATION = mnist.train_and_validation()[1]


@pytest.mark.parametrize("gap", [30, 8, -2])
def test_numbers_are_read_apart_or_touching(gap):
    texts = ["24", "10", "77", "200", "2027", "5838", "96", "437"]
    assert [READER.classify(render(number_strokes(t, gap), 7)).label for t in texts] == texts


def test_a_number_is_in_doubt_if_a_mark_is_found_but_not_read(tmp_path):
    apart, overlapping = (render(number_strokes("100", gap), 7) for gap in (8, -2))
    for reader in (READER, own_bundle(tmp_path / "own", mnist.LABELS)):
        assert reader.classify(apart).label == "100"
        assert reader.classify(overlapping).withheld == "not sure"


@pytest.mark.parametrize("width", [7, 12])
@pytest.mark.parametrize("gap", [0, -2, -4])
@pytest.mark.parametrize("text", ["10", "14", "18"])
def test_a_1_along_the_side_of_a_digit_is_not_dropped_with_confidence(text, gap, width):
    prediction = READER.classify(render(number_strokes(text, gap), width))
    assert prediction.label != text[1:] or prediction.confidence < 0.7


@pytest.mark.parametrize("width", [4, 10, 18])
@pytest.mark.parametrize("text", ["10", "11", "71", "101"])
def test_a_perfectly_straight_1_is_not_taken_for_a_ruled_line(text, width):
    strokes = number_strokes(text.replace("1", "0"), 10)
    zeros = [place for place, line in enumerate(strokes) if np.allclose(line[0], line[-1])]
    for place, digit in zip(zeros, text.replace("7", ""), strict=True):
        if digit == "1":
            x, y = strokes[place].T
            strokes[place] = [(x.mean(), y.min()), (x.mean(), y.max())]
    assert READER.classify(render(strokes, width)).label == text


@pytest.mark.parametrize("tall", [22, 45, 90])
@pytest.mark.parametrize("turn", [-6, 0, 6])
def test_a_page_is_read_line_by_line(tall, turn):
    prediction = READER.classify(page_of([["2027", "314"], ["5"], ["860"]], tall, turn))
    assert prediction.label == "2027 314\n5\n860"
    assert not prediction.probabilities.any()


def test_each_box_fits_its_number():
    page = page_of([["472"]])
    (number,) = READER.classify(page).numbers
    assert np.abs(np.subtract(number.box, page.point(lambda v: v < 200).getbbox())).max() < 12


def test_digits_that_all_stand_apart_are_one_number():
    assert READER.classify(page_of([[*"2459"]])).label == "2459"
    assert READER.classify(page_of([["3", "4", "2027"]])).label == "3 4 2027"


@pytest.mark.parametrize("tall", [28, 36, 50])
@pytest.mark.parametrize("turn", [-8, -5, 0, 5, 8])
def test_a_table_keeps_its_rows_and_no_column_is_taken_for_one_mark(turn, tall):
    rows = [["12", "34", "56"], ["78", "90", "21"], ["43", "65", "87"]]
    page = ImageOps.expand(page_of(rows, tall), 80, 225).rotate(turn, 2, fillcolor=225)
    assert READER.classify(page).label == "\n".join(map(" ".join, rows))


def test_a_tall_mark_does_not_hide_the_writing_beside_it():
    page = page_of([["47"], ["53"]], tall=50)
    ImageDraw.Draw(page).polygon([(200, 240), (400, 240), (300, 70)], None, 40, 5)
    assert READER.classify(page).label == "47\n53"
    page = page_of([["47"]], tall=40)
    ImageDraw.Draw(page).polygon([(500, 640), (850, 640), (680, 340)], None, 40, 7)
    assert READER.classify(page).label == "47"


@pytest.mark.parametrize(
    ("sign", "stroke"), [(".", [(0, 0), (1, 1)]), (",", [(3, -4), (2, 8), (-5, 20)])]
)
def test_a_point_or_comma_is_kept_only_between_digits(sign, stroke):
    def read(x):
        page = Image.new("L", (500, 200), 255)
        page.paste(0, (100, 60), first := ink_of("38", 70))
        page.paste(0, (136 + first.width, 60), second := ink_of("25", 70))
        x = {"between": 118 + first.width, "after": 150 + first.width + second.width}[x]
        pen = ImageDraw.Draw(page)
        pen.line([(x + dx, 126 + dy) for dx, dy in stroke], 0, 6)
        pen.circle((x + stroke[0][0], 126 + stroke[0][1]), 4, 0)
        return READER.classify(page).label

    assert (read("between"), read("after")) == (f"38{sign}25", "3825")


@pytest.mark.parametrize("surround", ["rectangle", "ellipse", "line"])
def test_a_box_a_circle_or_a_line_is_not_read(surround):
    def read(digit):
        page = Image.new("L", (400, 400), 255)
        ink = ink_of(str(digit), 130)
        page.paste(0, (200 - ink.width // 2, 135), ink)
        place = (90, 280, 310, 284) if surround == "line" else (80, 80, 320, 320)
        colour = {"fill" if surround == "line" else "outline": 0}
        getattr(ImageDraw.Draw(page), surround)(place, width=5, **colour)
        return READER.classify(page).label

    assert [read(digit) for digit in range(10)] == mnist.LABELS


def test_small_print_beside_large_writing_is_left_out():
    page = page_of([["64"]], tall=130)
    ImageDraw.Draw(page).text((700, 640), "page 12", 0, font_size=34)
    assert READER.classify(page).label == "64"


def test_a_small_digit_is_in_doubt_in_a_busy_photo_but_not_on_squared_paper():
    busy = np.random.default_rng(0).integers(100, 256, (20, 20), np.uint8)
    photo, paper = Image.fromarray(busy).resize((600, 600)), Image.new("L", (600, 600), 220)
    photo.paste(220, (200, 200, 400, 400))
    for place in range(0, 600, 45):
        ImageDraw.Draw(paper).line(
            [(place, 600), (place, 0), (0, 0), (0, place), (600, place)], 170, 2
        )
    for picture in (photo, paper):
        picture.paste(20, (270, 250), ink_of("3", 100))
    assert (READER.classify(photo).withheld, READER.classify(photo).best) == ("not sure", "3")
    assert READER.classify(paper).label == "3"


def test_a_date_stamp_is_in_doubt():
    busy = np.random.default_rng(0).integers(100, 256, (20, 20), np.uint8)
    photo = Image.fromarray(busy).resize((600, 600))
    photo.paste(220, (330, 440, 600, 600))
    ImageDraw.Draw(photo).text((420, 510), "2027", 0, font_size=44)
    assert (READER.classify(photo).withheld, READER.classify(photo).best) == ("not sure", "2027")


def with_outputs(monkeypatch, prefix, **outputs):
    """A classifier whose signatures that start with `prefix` give these outputs."""
    classifier = Classifier(open_bundle())
    run = classifier.page_reader.networks.run

    def changed(signature, picture):
        given = outputs if signature.startswith(prefix) else {}
        return run(signature, picture) | {name: np.float32(given[name]) for name in given}

    monkeypatch.setattr(classifier.page_reader.networks, "run", changed)
    return classifier


@pytest.mark.parametrize(("confidence", "label"), [(0.6, "7.4"), (0.95, "1.4")])
def test_the_digit_model_corrects_only_a_hesitant_reader(monkeypatch, confidence, label):
    reader = with_outputs(monkeypatch, "read", characters=[2, 11, 5], confidence=[confidence])
    assert reader.classify(render(number_strokes("74"), 7)).label == label


@pytest.mark.parametrize(("read", "text"), [("74", "734"), ("7", "71")])
def test_a_digit_that_a_hesitant_reader_skips_is_put_back(monkeypatch, read, text):
    reader = with_outputs(monkeypatch, "read", characters=encode([read])[0], confidence=[0.6])
    assert reader.classify(render(number_strokes(text, 8), 7)).label == text


@pytest.mark.parametrize(("left", "count"), [(28, 2), (40, 1), (57, 2)])
def test_a_narrow_mark_is_kept_beside_another_but_not_in_its_middle(monkeypatch, left, count):
    boxes = [[0.9, 30, 20, 62, 70], [0.7, left, 20, left + 7, 70]]
    networks = with_outputs(monkeypatch, "find", boxes=boxes).page_reader.networks
    (marks,) = find_numbers(networks, Image.new("L", (96, 96)))
    assert len(marks) == count


def test_a_box_that_takes_in_part_of_a_circle_is_cut_down(monkeypatch):
    page = Image.new("L", (96, 96), 255)
    ImageDraw.Draw(page).circle((48, 48), 30, None, 0, 2)
    ink = ink_of("4", 30)
    page.paste(0, (48 - ink.width // 2, 33), ink)
    loose = with_outputs(monkeypatch, "find", boxes=[[0.9, 20, 20, 76, 76]])
    assert loose.classify(page).label == "4"


def test_part_of_a_large_digit_does_not_take_its_place(monkeypatch):
    only_the_loop = with_outputs(monkeypatch, "find_256", boxes=[[0.85, 100, 105, 160, 175]])
    assert only_the_loop.classify(render(SAMPLES[6], 12, 400)).label == "6"


def test_a_plain_thumbnail_is_read_even_if_nothing_is_found(monkeypatch):
    blind = with_outputs(monkeypatch, "find", boxes=[[0] * 5])
    digit = render(SAMPLES[3], 20, 32)
    grainy = np.array(digit) // 2 + np.random.default_rng(0).integers(0, 20, (32, 32), np.uint8)
    pictures = [digit, Image.fromarray(grainy), Image.new("L", (32, 32))]
    assert [blind.classify(picture).label for picture in pictures] == ["3", None, None]


def test_a_clear_digit_gets_nearly_all_the_probability():
    assert min(READER.classify(render(strokes)).confidence for strokes in SAMPLES.values()) > 0.97


def test_confidence_is_borne_out():
    strips, texts = make_strips(400, VALIDATION, seed=7)
    cut = [strip[(strip >= 0).any(1)][:, (strip >= 0).any(0)] for strip in strips[..., 0]]
    read = [READER.classify(Image.fromarray(np.uint8(pixels))) for pixels in cut]
    digits = str.maketrans("", "", "., ")
    answers = [
        (p.confidence, p.best.translate(digits) == text.translate(digits))
        for p, text in zip(read, texts, strict=True)
        if p.best
    ]
    confidence, accuracy = np.mean(answers, axis=0)
    assert abs(confidence - accuracy) < 0.07
    assert "not sure" in {p.withheld for p in read}


def test_doodles_photos_noise_and_dots_are_refused():
    def refused(pictures):
        return np.mean([READER.classify(picture).label is None for picture in pictures])

    rng = np.random.default_rng(0)
    assert refused(map(Image.fromarray, make_doodles(200, seed=9, size=280))) > 0.9
    assert refused(map(open_image, hand_signs.files("held out")[:100])) > 0.97
    assert (
        refused(Image.fromarray(rng.integers(0, 256, (n, n), np.uint8)) for n in (28, 99, 500)) == 1
    )
    assert (
        refused(render([[rng.uniform(20, 260, 2)]], width) for width in [*range(4, 31)] * 4) > 0.99
    )


@given(size=st.tuples(st.integers(1, 400), st.integers(1, 400)), seed=st.integers(0, 99))
def test_boxes_stay_inside_a_picture_of_any_shape(size, seed):
    page = ImageOps.fit(page_of([["17", "3"], ["88"]], turn=4 * seed), size, centering=(0, 0))
    prediction = READER.classify(page)
    assert prediction.seen.size
    for left, top, right, bottom in (number.box for number in prediction.numbers):
        assert 0 <= left < right <= size[0] and 0 <= top < bottom <= size[1]
    assert 0 <= prediction.confidence <= 1


def own_bundle(folder, labels):
    shutil.copytree(REFERENCE, folder, ignore=shutil.ignore_patterns("numbers.tflite"))
    (folder / "labels.txt").write_text("\n".join(labels))
    return Classifier(read_bundle(folder))


def test_a_bundle_without_a_reader_borrows_one_but_reads_lone_digits_itself(tmp_path, monkeypatch):
    own = own_bundle(tmp_path / "own", mnist.LABELS)
    run = own._model.run
    monkeypatch.setattr(own._model, "run", lambda square: [np.eye(10)[8], *run(square)[1:]])
    pictures = [render(number_strokes("24")), render(SAMPLES[3]), render([[(99, 99)]])]
    assert [own.classify(picture).label for picture in pictures] == ["24", "8", None]


def test_a_framed_model_of_other_classes_reads_the_whole_picture(tmp_path):
    assert own_bundle(tmp_path / "own", "abcdefghij").classify(render(SAMPLES[2])).label == "c"


def test_a_sloping_line_stays_one_row_beside_the_next():
    upper = [(30 * i, 6 * i, 30 * i + 20, 6 * i + 30) for i in range(12)]
    lower = [(left, top + 45, right, bottom + 45) for left, top, right, bottom in upper]
    assert join_marks(lower + upper) == [upper, lower]


def test_a_strip_is_level_and_marks_what_is_beyond_the_picture():
    page = Image.new("L", (400, 200), 255)
    marks = [(30 * i, 20 + 5 * i, 30 * i + 24, 44 + 5 * i) for i in range(12)]
    for mark in marks:
        page.paste(0, mark)
    strip = cut_strip(page, marks)
    assert (strip[:, :10] == -1).all() and (strip[:, 400:] == -1).all()
    assert (strip[10:22, 22:40] < 128).any(0).sum() > 10 and strip[8:24, 345].max() < 128


def test_made_up_pictures_repeat_with_their_seed_and_fit_their_labels():
    (first, texts), (again, _) = (make_strips(60, VALIDATION, 1) for _ in range(2))
    assert np.array_equal(first, again)
    assert ["".join(ALPHABET[n] for n in row if n) for row in encode(texts)] == texts
    assert "" in texts


@pytest.mark.parametrize("side", [96, 192])
def test_made_up_pages_have_an_answer_for_each_cell(side):
    pages, answers = make_pages(60, VALIDATION, 1, side=side)
    assert (pages.shape, answers.shape) == ((60, side, side, 1), (60, side // 4, side // 4, 5))
    assert (pages.min(), pages.max()) == (-1, 255)
    assert set(answers[..., 0].max((1, 2))) == {0, 1}


def test_more_photos_become_pages_with_nothing_to_find(tmp_path):
    Image.new("L", (300, 200), 77).save(tmp_path / "wall.png")
    pages, answers = make_pages(60, VALIDATION, 1, [tmp_path / "wall.png"] * 500)
    walls = np.isin(pages, (-1, 77)).all((1, 2, 3))
    assert walls.any() and not answers[walls].any()
