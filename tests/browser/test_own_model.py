"""The app with a visitor's own model and labels."""

import numpy as np
import pytest
from browser.driving import choose, encoded, open_app, pick_each, plain, quick
from browser.models import converted
from playwright.sync_api import expect

from benchmarks.browser import draw
from course_utils.export.bundle import open_bundle
from course_utils.handwriting.strokes import SAMPLES, render

ORANGE = plain((255, 102, 0))


@pytest.fixture(scope="module")
def tf():
    import tensorflow

    return tensorflow


@pytest.fixture(scope="module")
def means(tf):
    """As the converter makes it by default: with an open batch size. Its scores are raw."""
    return converted(lambda x: tf.reduce_mean(x, (1, 2)), (None, 8, 6, 3))


@pytest.fixture
def page(page, digits):
    open_app(page, digits.url)
    page.click("summary")
    return page


def offer(page, name, content, said):
    choose(page, "#model-file" if name.endswith(".tflite") else "#labels-file", name, content)
    expect(page.locator("#own-message")).to_contain_text(said)


def use(page, name, content, labels=b"red\ngreen\nblue"):
    offer(page, name, content, name)
    offer(page, "labels.txt", labels, f"Using {name}")


def gives(page, label, share):
    expect(page.locator("#answer")).to_have_text(label)
    expect(page.locator("#note")).to_have_text(f"probability {share:.0%}")


def top(*scores):
    return np.exp(max(scores)) / np.exp(scores).sum()


def test_the_model_in_use_stays_until_the_new_one_and_its_labels_are_good(page, means):
    offer(page, "cat.tflite", ORANGE, "cat.tflite is not a .tflite model")
    offer(page, "half.tflite", means[: len(means) // 2], "half.tflite is damaged")
    offer(page, "blur.tflite", converted(lambda x: x / 2, (1, 8, 8, 3)), "not an image classifier")
    signed = converted(lambda x: x[:, 0, 0], (1, 8, 8, 3), "int8")
    offer(page, "int8.tflite", signed, "float32 or uint8")
    offer(page, "means.tflite", means, "Choose its labels")
    offer(page, "labels.txt", b"one\ntwo\n", "2 lines, but means.tflite has 3 classes")
    expect(page.locator("#title")).to_have_text("Digit reader")
    offer(page, "labels.txt", b"one\n \nthree\n", "Line 2 of labels.txt is blank")
    draw(page, quick(3))
    expect(page.locator("#answer")).to_have_text("3")

    offer(page, "labels.txt", "\ufeffred\r\ngreen\r\nblue\r\n\r\n".encode(), "Using means.tflite")
    expect(page.locator("#classes li")).to_have_text(["red", "green", "blue"])
    expect(page.locator("#stage")).to_contain_class("blank")  # a photo model reads no ink


def test_a_corrected_file_can_be_chosen_again(page, means, tmp_path):
    for kind, wrong, right in (("model", b"oops", means), ("labels", b"a", b"a\nb\nc")):
        for content, failed in ((wrong, 1), (right, 0)):
            (tmp_path / kind).write_bytes(content)
            page.set_input_files(f"#{kind}-file", tmp_path / kind)
            expect(page.locator("#own-message.failed")).to_have_count(failed)
            # A browser reports no change if the input still holds that file.
            expect(page.locator(f"#{kind}-file")).to_have_value("")
    expect(page.locator("#own-message")).to_have_text("Using model.")


def test_labels_and_settings_stay_with_their_model(page, means, tf):
    offer(page, "labels.txt", b"red\ngreen\nblue", "Now choose the model")
    offer(page, "means.tflite", means, "Using means.tflite")
    choose(page, "#pick-file", "orange.png", ORANGE)
    gives(page, "red", 1)
    page.select_option("#range", "signed")
    gives(page, "red", top(1, -0.2, -1))
    page.check("[name=invert]")
    gives(page, "blue", top(-1, 0.2, 1))
    page.check("[name=grayscale]")
    expect(page.locator("#bars span")).to_have_text(["33%"] * 3)

    planes = converted(lambda x: tf.reduce_mean(x, (2, 3)), (1, 3, 8, 6))
    offer(page, "planes.tflite", planes, "Choose its labels")
    page.click("#no-labels")
    gives(page, "0", 1)

    page.click("#built-in")
    expect(page.locator("#title")).to_have_text("Digit reader")
    page.click("#clear")
    draw(page, quick(3))
    expect(page.locator("#answer")).to_have_text("3")


def test_bytes_become_probabilities(page, tf):
    use(page, "bytes.tflite", converted(lambda x: x[:, 0, 0], (1, 8, 8, 3), "uint8"))
    choose(page, "#pick-file", "orange.png", ORANGE)
    gives(page, "red", 255 / (255 + 102))

    def raw(x):
        return x[:, 0, 0] / 64 - 2

    quantised = {
        "optimizations": [tf.lite.Optimize.DEFAULT],
        "representative_dataset": lambda: ([np.full((1, 8, 8, 3), n, "f4")] for n in (0, 255)),
        "inference_input_type": tf.uint8,
        "inference_output_type": tf.uint8,
    }
    for name, scores in (("raw", raw), ("softmax", lambda x: tf.nn.softmax(raw(x)))):
        use(page, f"{name}.tflite", converted(scores, (1, 8, 8, 3), **quantised))
        ((label, share, _),) = pick_each(page, [ORANGE])
        assert (label, share) == ("red", pytest.approx(top(255 / 64, 102 / 64, 0), abs=0.01))


def test_small_raw_scores_and_sigmoids(page, tf):
    use(page, "raw.tflite", converted(lambda x: x[:, 0, 0] / 50, (1, 8, 8, 3)))
    ((said, share, _),) = pick_each(page, [plain((10, 0, 0))])
    assert (said, share) == ("not sure", pytest.approx(top(0.2, 0, 0))), "not none of these"

    each = converted(lambda x: tf.sigmoid((x[:, 0, 0] - 128) / 4), (1, 8, 8, 3))
    use(page, "each.tflite", each)
    said = [answer[0] for answer in pick_each(page, map(plain, ("blue", "yellow", "black")))]
    assert said == ["blue", "not sure", "none of these"]

    # A flat picture in, and one sigmoid out: how bright it is.
    flat = converted(lambda x: tf.sigmoid(tf.reduce_mean(x, 1, keepdims=True) / 136), (1, 784))
    use(page, "flat.tflite", flat, b"dark\nlight")
    choose(page, "#pick-file", "orange.png", ORANGE)
    gives(page, "light", top(0, 1))


def test_a_digit_models_outputs_are_known_by_name(page, tf):
    use(page, "digits.tflite", open_bundle().tflite.read_bytes(), "\n".join("abcdefghij").encode())
    choose(page, "#pick-file", "four.png", encoded(render(SAMPLES[4])))
    expect(page.locator("#answer")).to_have_text("e")

    def four_classes(x):
        """Its probabilities have the shape of its window."""
        zero = 0 * x[:, 0, :4, 0]
        return tf.add(zero, [0, 0.75, 0.25, 0]), x[:, :28, :28], tf.add(zero, [0.0, 0, 1, 1])

    use(page, "four.tflite", converted(four_classes, (1, 56, 56, 1)), b"a\nb\nc\nd")
    gives(page, "b", 0.75)
