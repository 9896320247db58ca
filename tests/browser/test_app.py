"""The app, as it is used, and held to the Python on the same files."""

import base64
import io
import json

import numpy as np
import pytest
from browser.driving import choose, encoded, open_app, quick, touch
from PIL import Image, ImageOps
from playwright.sync_api import expect
from skimage import data

from benchmarks.browser import draw
from course_utils.data.images import open_image, photo_pixels
from course_utils.export.app import write_app
from course_utils.export.bundle import Bundle, open_bundle
from course_utils.export.classifier import Classifier
from course_utils.export.server import Server
from course_utils.handwriting.strokes import SAMPLES, render, write_digit

COLOURS = ["<b>red</b>", "緑 & co", "<img src=x onerror=alert(1)>"]
SIDE = 64
PICK_EACH = """async (files) => {
  const $ = (id) => document.getElementById(id), answers = [];
  for (const file of files) {
    const chosen = new DataTransfer();
    chosen.items.add(new File([Uint8Array.from(atob(file), (c) => c.charCodeAt(0))], "file"));
    $("pick-file").files = chosen.files;
    $("pick-file").dispatchEvent(new Event("change"));
    while ($("result").classList.contains("empty")) {
      if ($("message").textContent) throw new Error($("message").textContent);
      await new Promise((resolve) => setTimeout(resolve, 2));
    }
    const share = $("bars").firstElementChild.style.getPropertyValue("--share");
    answers.push([$("answer").textContent || null, Number(share), $("seen").toDataURL()]);
  }
  return answers;
}"""


def pick_each(page, files):
    """The label, its probability and the model's view, as the page shows them for each file."""
    answers = page.evaluate(PICK_EACH, [base64.b64encode(file).decode() for file in files])
    for label, share, seen in answers:
        picture = Image.open(io.BytesIO(base64.b64decode(seen.partition(",")[2])))
        yield label, share, np.asarray(picture.convert("RGB"), int)


def converted(function, shape, dtype="float32"):
    import tensorflow as tf

    traced = tf.function(function, autograph=False).get_concrete_function(
        tf.TensorSpec(shape, dtype)
    )
    return tf.lite.TFLiteConverter.from_concrete_functions([traced], tf.Module()).convert()


@pytest.fixture(scope="module")
def digits(tmp_path_factory):
    with Server(write_app(open_bundle(), tmp_path_factory.mktemp("digits"))) as server:
        yield server


@pytest.fixture(scope="module")
def colours(tmp_path_factory):
    """A bundle whose model names the strongest colour in the top left quarter of a photo."""
    import keras

    from course_utils.export.convert import to_tflite

    half = ((0, SIDE // 2), (0, SIDE // 2))
    layers = keras.layers
    model = keras.Sequential(
        [
            keras.Input((SIDE, SIDE, 3)),
            layers.Rescaling(1 / 50),
            layers.Cropping2D(half),
            layers.GlobalAveragePooling2D(),
            layers.Softmax(),
        ]
    )
    bundle = Bundle(tmp_path_factory.mktemp("models") / "a&amp;b", COLOURS, (SIDE, SIDE, 3), {})
    bundle.folder.mkdir()
    bundle.tflite.write_bytes(to_tflite(model))
    return bundle


def digit_files():
    """Either polarity, on paper or on nothing, from filling the picture to a speck in it."""
    rng = np.random.default_rng(0)
    for number in range(198):
        digit = render(write_digit(number % 10, rng), rng.uniform(6, 20), rng.integers(28, 150))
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


def test_digits_get_the_same_answer_as_in_python(page, digits):
    files = list(digit_files())
    classifier = Classifier(open_bundle())
    wanted = [classifier.classify(open_image(file)) for file in files]
    assert {p.label for p in wanted} == {*"0123456789", None}
    open_app(page, digits.url)
    pairs = list(zip(wanted, pick_each(page, files), strict=True))
    assert sum(p.label == label for p, (label, _, _) in pairs) >= 199
    assert sum(np.abs(seen[..., 0] - p.seen).max() <= 3 for p, (_, _, seen) in pairs) >= 195
    expect(page.locator("#note")).to_have_text("No digit found")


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
        assert label == wanted.label, kind
        assert share == pytest.approx(wanted.confidence, abs=0.005), kind
        assert np.abs(seen - wanted.seen).max() <= (0 if kind in ("png", "enlarged") else 2), kind
        assert np.abs(seen - photo_pixels(file, SIDE)).mean() < 1.5, kind

    assert sorted(page.locator("#bars bdi").all_text_contents()) == sorted(COLOURS)
    assert page.locator("#result b, #result img").count() == 0
    assert page.title() == "A&amp;b"


def test_it_installs_works_offline_and_takes_a_new_export(page, colours, tmp_path):
    def stored():
        return page.evaluate("caches.keys()")

    folder = write_app(open_bundle(), tmp_path / "my site")
    with Server(tmp_path) as server:  # in a subfolder, as on GitHub Pages
        open_app(page, f"{server.url}my site/")
        page.wait_for_function("navigator.serviceWorker.controller")
        session = page.context.new_cdp_session(page)
        problems = session.send("Page.getInstallabilityErrors")["installabilityErrors"]
        assert {problem["errorId"] for problem in problems} <= {"in-incognito"}
        manifest = json.loads(session.send("Page.getAppManifest")["data"])
        assert manifest["name"] == "Digit reader"
    open_app(page, page.url)
    draw(page, quick(2))
    expect(page.locator("#answer")).to_have_text("2")

    (old,) = stored()
    write_app(colours, folder)
    green = [encoded(Image.new("RGB", (9, 9), "green"))]
    with Server(tmp_path, port=server.port):
        open_app(page, page.url)
        assert next(pick_each(page, green))[0] == COLOURS[1]
        for _ in range(300):
            if old not in stored():
                break
            page.wait_for_timeout(100)
    open_app(page, f"{page.url}index.html?from=home")
    assert next(pick_each(page, green))[0] == COLOURS[1]
    assert len(stored()) == 1


def test_a_model_of_ones_own(page, digits):
    import tensorflow as tf

    def gives(label, share):
        expect(page.locator("#answer")).to_have_text(label)
        expect(page.locator("#note")).to_have_text(f"probability {share:.0%}")

    def top(*scores):
        return np.exp(max(scores)) / np.exp(scores).sum()

    def use(name, content, said):
        choose(page, "#model-file", name, content)
        expect(page.locator("#own-message")).to_contain_text(said)

    # As the converter makes it by default: with an open batch size. Its scores are raw.
    means = converted(lambda x: tf.reduce_mean(x, (1, 2)), (None, 8, 6, 3))
    open_app(page, digits.url)
    page.click("summary")
    use("cat.jpg", encoded(render([])), "cat.jpg is not a .tflite model")
    use("half.tflite", means[: len(means) // 2], "half.tflite is damaged")
    use("blur.tflite", converted(lambda x: x / 2, (1, 8, 8, 3)), "not an image classifier")
    use("means.tflite", means, "Choose its labels")
    choose(page, "#labels-file", "labels.txt", b"one\ntwo\n")
    expect(page.locator("#own-message")).to_contain_text("2 lines, but means.tflite has 3 classes")
    choose(page, "#labels-file", "labels.txt", "\ufeffred\r\ngreen\r\nblue\r\n\r\n".encode())
    expect(page.locator("#own-message")).to_have_text("Using means.tflite.")

    choose(page, "#pick-file", "orange.png", encoded(Image.new("RGB", (20, 20), (255, 102, 0))))
    gives("red", 1)
    page.select_option("#range", "signed")
    gives("red", top(1, -0.2, -1))
    page.check("[name=invert]")
    gives("blue", top(-1, 0.2, 1))
    page.check("[name=grayscale]")
    gives("red", 1 / 3)
    page.uncheck("[name=grayscale]")

    planes = converted(lambda x: tf.reduce_mean(x, (2, 3)), (1, 3, 8, 6))
    page.uncheck("[name=invert]")
    use("planes.tflite", planes, "Using planes.tflite")
    gives("red", top(1, -0.2, -1))
    use(
        "bytes.tflite", converted(lambda x: x[:, 0, 0], (1, 8, 8, 3), "uint8"), "Using bytes.tflite"
    )
    gives("red", 1)

    # A flat picture in, and one sigmoid out: how bright it is.
    flat = converted(lambda x: tf.sigmoid(tf.reduce_mean(x, 1, keepdims=True)), (1, 784))
    choose(page, "#labels-file", "labels.txt", b"dark\nlight")
    use("flat.tflite", flat, "Using flat.tflite")
    gives("light", top(0, 136 / 127.5 - 1))
    use("int8.tflite", converted(lambda x: x[:, 0, 0], (1, 8, 8, 3), "int8"), "float32 or uint8")

    choose(page, "#labels-file", "labels.txt", "\n".join("abcdefghij").encode())
    use("digits.tflite", open_bundle().tflite.read_bytes(), "Using digits.tflite")
    choose(page, "#pick-file", "four.png", encoded(render(SAMPLES[4])))
    expect(page.locator("#answer")).to_have_text("e")


def test_the_live_camera_is_read_and_released(page, serve, colours, tmp_path):
    open_app(page, serve(write_app(colours, tmp_path)).url)
    page.click("#live")
    expect(page.locator("#answer")).to_have_text(COLOURS[1])  # Chromium's test film is green
    track = page.evaluate_handle("video.srcObject.getTracks()[0]")
    page.click("#clear")
    assert track.evaluate("track => track.readyState") == "ended"
    expect(page.locator("#answer")).to_be_empty()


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
