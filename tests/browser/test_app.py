"""The app, as it is used, and held to the Python on the same files."""

import io
import time
import zipfile

import numpy as np
import pytest
from browser.driving import (
    choose,
    draws_in_a_frame,
    encoded,
    open_app,
    pick_each,
    plain,
    quick,
    touch,
)
from browser.models import COLOURS, SIDE, bundle_of, converted
from PIL import Image, ImageOps
from playwright.sync_api import expect
from skimage import data
from written_pages import page_of

from benchmarks.browser import draw, on_screen
from course_utils.data import hand_signs, mnist
from course_utils.data.images import open_image, photo_pixels
from course_utils.export.app import write_app
from course_utils.export.bundle import open_bundle
from course_utils.export.classifier import Classifier
from course_utils.handwriting.scenes import make_pages
from course_utils.handwriting.strokes import SAMPLES, number_strokes, on_pad, render, write_digit

PAINTED = "pad.toDataURL()"


def digit_files():
    """Either polarity, on paper or on nothing, from filling the picture to a speck in it."""
    rng = np.random.default_rng(0)
    for number in range(198):
        strokes = on_pad(write_digit(number % 10, rng), rng)
        digit = render(strokes, rng.uniform(6, 20), rng.integers(28, 150))
        size = (digit.width * rng.uniform(1, 1 + number % 7, 2)).astype(int)
        grey = Image.new("L", tuple(size), 255)
        grey.paste(digit, tuple(rng.integers(0, size - digit.width + 1)))
        kind = number // 10 % 5
        if kind < 2:
            yield encoded(ImageOps.invert(grey) if kind else grey)
        elif kind < 4:
            ink = Image.new("RGBA", grey.size, "white" if kind == 2 else "navy")
            ink.putalpha(ImageOps.invert(grey))
            yield encoded(ink)
        else:
            yield encoded(ImageOps.colorize(grey, "#203080", "#e0d8c0"), "JPEG")
    yield encoded(Image.new("L", (300, 1), 255))
    yield encoded(Image.new("RGBA", (40, 60)))


def test_mouse_finger_and_keyboard_all_draw(page, digits):
    open_app(page, digits.url)
    answer = page.locator("#answer")
    draw(page, quick(3))
    expect(answer).to_have_text("3")
    expect(page.locator("#spoken")).to_contain_text("3, probability")
    page.click("#clear")
    expect(answer).to_be_empty()

    page.click("summary")  # now the page is long enough to scroll
    page.evaluate("scrollTo(0, 40)")
    touch(page, quick(7))
    expect(answer).to_have_text("7")
    assert page.evaluate("[scrollY, document.documentElement.scrollWidth]") == [40, 390]

    page.press("#clear", "Enter")
    page.focus("#pad")
    for key in ["Space", *["ArrowDown"] * 9, "Space"]:
        page.keyboard.press(key)
    expect(answer).to_have_text("1")

    choose(page, "#take-file", "<b>notes.jpg", b"not a picture")
    expect(page.locator("#message")).to_contain_text("<b>notes.jpg is not a picture")
    expect(answer).to_be_empty()


def test_it_draws_inside_a_frame_as_on_the_site(page, serve, tmp_path):
    write_app(open_bundle(), tmp_path / "app")
    frame = '<iframe src="app/" style="margin: 90px 300px; width: 700px; height: 500px"></iframe>'
    (tmp_path / "index.html").write_text(frame)
    page.set_viewport_size({"width": 1200, "height": 700})
    page.goto(serve(tmp_path).url)
    draws_in_a_frame(page, page.frame_locator("iframe"))


def test_clear_takes_a_tap_just_after_a_fast_stroke(page, digits):
    open_app(page, digits.url)
    session = page.context.new_cdp_session(page)
    (stroke,) = on_screen(page, [[(140, 20 + 40 * step) for step in range(7)]], "#pad")
    box = page.locator("#clear").bounding_box()
    clear = (box["x"] + 30, box["y"] + 30)
    events = [("Start", stroke[0]), *[("Move", point) for point in stroke[1:]], ("End", None)]
    for _ in range(3):
        start = time.time()  # the events say when they happened, however busy the computer is
        for number, (kind, point) in enumerate([*events, ("Start", clear), ("End", None)]):
            points = [{"x": point[0], "y": point[1]}] if point else []
            event = {"type": f"touch{kind}", "touchPoints": points}
            session.send("Input.dispatchTouchEvent", event | {"timestamp": start + number / 100})
        expect(page.locator("#stage")).to_contain_class("blank")


def test_a_picked_photo_stays_until_it_is_cleared(page, digits):
    open_app(page, digits.url)
    choose(page, "#pick-file", "five.png", encoded(render(SAMPLES[5])))
    expect(page.locator("#answer")).to_have_text("5")
    photo = page.evaluate(PAINTED)
    touch(page, [[(140, 140)]])
    draw(page, [[(140, 50), (140, 230)]])
    page.press("#pad", "Space")
    assert page.evaluate(PAINTED) == photo
    expect(page.locator("#answer")).to_have_text("5")
    page.click("#clear")
    draw(page, [[(140, 50), (135, 230)]])
    expect(page.locator("#answer")).to_have_text("1")


def test_a_photo_model_takes_no_ink_and_lists_its_classes(page, serve, colours, tmp_path):
    open_app(page, serve(write_app(colours, tmp_path)).url)
    blank = page.evaluate(PAINTED)
    draw(page, [[(140, 50), (135, 230)]])
    touch(page, [[(50, 140), (230, 140)]])
    page.press("#pad", "Space")
    assert page.evaluate(PAINTED) == blank
    expect(page.locator("#answer")).to_be_empty()
    expect(page.locator("#classes li")).to_have_text(COLOURS)
    expect(page.locator("#classes")).to_be_visible()


def test_long_labels_can_be_read_and_move_nothing(page, serve, colours, tmp_path):
    start = "Tomato___leaf_with_the_early_signs_of_"
    labels = [f"{start}yellow_leaf_curl_virus", "W" * 11, "Golden retriever or a similar dog"]
    bundle = bundle_of(tmp_path / "long", colours.tflite.read_bytes(), labels)
    open_app(page, serve(write_app(bundle, tmp_path / "app")).url)
    cut_off = """[...document.querySelectorAll("html, #answer, #bars bdi, #classes li")]
      .filter((e) => e.scrollWidth > e.clientWidth || (e.id && e.scrollHeight > e.clientHeight))
      .length"""
    place = page.locator("#stage").bounding_box()
    for label, colour in zip(labels, ("red", "green", "blue"), strict=True):
        assert next(pick_each(page, [plain(colour)]))[0] == label
        assert page.evaluate(cut_off) == 0, label
        assert page.locator("#stage").bounding_box() == place


def test_answers_are_withheld_as_in_python(page, serve, tmp_path):
    """The model's probabilities are the picture's red, green and blue, in 200ths."""
    cases = {
        (200, 0, 0): "a",
        (0, 0, 0): "none of these",
        (0, 99, 0): "none of these",
        (0, 100, 0): "b",
        (33, 33, 33): "none of these",
        (34, 34, 33): "not sure",
        (0, 81, 119): "not sure",
        (0, 79, 121): "c",
        (74, 46, 0): "a",  # under 0.6, but over 0.6 of the sum
        (70, 50, 0): "not sure",
    }
    tflite = io.BytesIO(converted(lambda x: x[:, 0, 0] / 200, (1, SIDE, SIDE, 3)))
    with zipfile.ZipFile(tflite, "a") as metadata:  # as photo models carry their labels
        metadata.writestr("labels.txt", "a\nb\nc\n")
    bundle = bundle_of(tmp_path / "shares", tflite.getvalue(), [*"abc"])
    open_app(page, serve(write_app(bundle, tmp_path / "app")).url)
    files = [plain(colour) for colour in cases]
    in_python = [Classifier(bundle).classify(open_image(file)) for file in files]
    said, shares, _ = zip(*pick_each(page, files), strict=True)
    assert [*said] == [p.label or p.withheld for p in in_python] == [*cases.values()]
    assert shares == pytest.approx([p.confidence for p in in_python], abs=1e-6)
    expect(page.locator("#answer")).to_be_empty()
    expect(page.locator("#withheld")).to_be_visible()
    expect(page.locator("#spoken")).to_have_text("Not sure, best guess: a")


def test_digits_get_the_same_answer_as_in_python(page, digits):
    files = list(digit_files())
    classifier = Classifier(open_bundle())
    wanted = [classifier.classify(open_image(file)) for file in files]
    assert {p.label for p in wanted} >= {*"0123456789", None}
    open_app(page, digits.url)
    pairs = list(zip(wanted, pick_each(page, files), strict=True))
    assert sum((p.label or p.withheld) == label for p, (label, _, _) in pairs) >= 198
    alike = [seen[..., 0] - p.seen for p, (_, _, seen) in pairs if seen.shape[:2] == p.seen.shape]
    assert sum(np.abs(difference).mean() < 3 for difference in alike) >= 190
    expect(page.locator("#withheld")).to_have_text("No digit found")


@pytest.mark.parametrize("own_model", [False, True])
def test_pages_get_the_same_numbers_and_boxes_as_in_python(page, serve, tmp_path, own_model):
    bundle = open_bundle()
    if own_model:  # it has no numbers.tflite, so it borrows the reference's
        bundle = bundle_of(tmp_path / "own", bundle.tflite.read_bytes(), bundle.labels)
    made_up = make_pages(40, mnist.train_and_validation()[1], seed=5)[0]
    pictures = [Image.fromarray(np.uint8(pixels[..., 0].clip(0))) for pixels in made_up]
    pictures += [picture.resize((32, 32)) for picture in pictures[:8]]
    pictures += [open_image(file).resize((400, 400)) for file in hand_signs.files("held out")[:8]]
    one = render(SAMPLES[1], 20)
    pictures.append(one.crop(one.point(lambda shade: shade < 255).getbbox()))
    pictures.append(page_of([["31415926535897932384"], ["2", "7", "1"]], tall=24, turn=3))
    pictures += [render(number_strokes(text, -2), 7) for text in ("10", "77", "100")]
    lines = [["2027", "314"], ["5"], ["860"]]
    pictures += [
        page_of(lines, turn=turn, tall=tall) for turn, tall in ((5, 40), (-4, 90), (0, 60))
    ]
    files = [encoded(picture) for picture in pictures]
    wanted = [Classifier(bundle).classify(picture) for picture in pictures]
    assert wanted[-1].label == "2027 314\n5\n860"
    open_app(page, serve(write_app(bundle, tmp_path / "app")).url)
    said = [label for label, _, _ in pick_each(page, files)]
    same = [label == (p.label or p.withheld) for p, label in zip(wanted, said, strict=True)]
    assert sum(same) >= len(same) - 2
    assert all(same[-8:])
    assert page.inner_text("#note") == f"probability {wanted[-1].confidence:.0%}"
    middles = """[...document.querySelectorAll("#boxes rect")].map((box) => box.getBBox())
      .map(({ x, y, width, height }) => [x + width / 2, y + height / 2])"""
    in_python = [np.reshape(number.box, (2, 2)).mean(0) for number in wanted[-1].numbers]
    assert np.abs(np.subtract(page.evaluate(middles), in_python)).max() < 3


def test_a_drawn_number_is_read_and_a_tap_is_not(page, digits):
    open_app(page, digits.url)
    draw(page, [stroke[::2] for stroke in number_strokes("24")])
    expect(page.locator("#answer")).to_have_text("24")
    expect(page.locator("#boxes rect")).to_have_count(1)
    page.click("#clear")
    expect(page.locator("#boxes rect")).to_have_count(0)
    touch(page, [[(140, 140)]])
    expect(page.locator("#withheld")).to_have_text("No digit found")
    expect(page.locator("#answer")).to_be_empty()


def test_a_1_that_is_drawn_along_the_side_of_a_0_is_in_doubt(page, digits):
    open_app(page, digits.url)
    draw(page, number_strokes("10", -2))
    expect(page.locator("#withheld")).to_have_text("Not sure")


def test_training_predict_and_the_app_prepare_a_photo_alike(page, serve, colours, tmp_path):
    cat = Image.fromarray(data.chelsea())
    cat.paste("green", (0, 0, 150, 100))
    turned = Image.Exif()
    turned[0x0112] = 6
    cut_out = cat.convert("RGBA")
    cut_out.putalpha(Image.linear_gradient("L").resize(cat.size))
    files = {
        "png": encoded(cat),
        "enlarged": encoded(cat.resize((30, 21))),
        "grey": encoded(cat.convert("L")),
        "palette": encoded(cat.quantize(64), "GIF"),
        "transparent": encoded(cut_out),
        "webp": encoded(cat, "WEBP"),
        "turned": encoded(cat, "JPEG", exif=turned),
        "turned png": encoded(cat, exif=turned),
        "cmyk": encoded(cat.convert("CMYK"), "JPEG"),
        "16 bits": encoded(Image.fromarray(np.asarray(cat.convert("L"), np.uint16) * 257)),
        "phone": encoded(cat.resize((4000, 2250), 0), "JPEG", exif=turned),
    }
    open_app(page, serve(write_app(colours, tmp_path)).url)
    answers = list(pick_each(page, files.values()))
    for (kind, file), (label, share, seen) in zip(files.items(), answers, strict=True):
        wanted = Classifier(colours).classify(open_image(file))
        assert label == (wanted.label or wanted.withheld), kind
        assert share == pytest.approx(wanted.confidence, abs=0.005), kind
        assert np.abs(seen - wanted.seen).max() <= (0 if kind in ("png", "enlarged") else 2), kind
        assert np.abs(seen - photo_pixels(file, SIDE)).mean() < 1.5, kind

    assert sorted(page.locator("#bars bdi").all_text_contents()) == sorted(COLOURS)
    assert page.locator("#result b, #result img").count() == 0
    assert page.title() == "A&amp;b"


def test_the_live_camera_is_read_and_released(page, serve, colours, tmp_path):
    open_app(page, serve(write_app(colours, tmp_path)).url)
    page.click("#live")
    expect(page.locator("#answer")).to_have_text(COLOURS[1])  # Chromium's test film is green
    track = page.evaluate_handle("video.srcObject.getTracks()[0]")
    page.click("#clear")
    assert track.evaluate("track => track.readyState") == "ended"
    expect(page.locator("#answer")).to_be_empty()

    page.click("#live")
    expect(page.locator("#answer")).to_have_text(COLOURS[1])
    page.evaluate("video.srcObject.getTracks()[0].stop()")  # as if unplugged
    expect(page.locator("#message")).to_contain_text("The camera has stopped")
    expect(page.locator("#answer")).to_be_empty()
    expect(page.locator("#live")).to_have_attribute("aria-pressed", "false")


def test_over_plain_http_it_reads_and_says_what_the_camera_needs(page, digits):
    open_app(page, f"http://phone.test:{digits.port}/")
    assert not page.evaluate("isSecureContext")
    page.click("#live")
    expect(page.locator("#message")).to_contain_text("HTTPS")
    choose(page, "#take-file", "five.jpg", encoded(render(SAMPLES[5]), "JPEG"))
    expect(page.locator("#answer")).to_have_text("5")


def test_from_disk_or_with_a_file_missing_it_says_what_is_wrong(page, serve, tmp_path):
    folder = write_app(open_bundle(), tmp_path)
    page.goto((folder / "index.html").as_uri())
    expect(page.locator("#message")).to_contain_text("python -m http.server")
    (folder / "model.tflite").unlink()
    page.goto(serve(folder).url)
    expect(page.locator("#message")).to_contain_text("model.tflite could not be loaded")
    expect(page.locator("#clear")).to_be_disabled()
