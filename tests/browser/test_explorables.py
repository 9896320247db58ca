"""The explorables by mouse, touch and keyboard, and their numbers against Keras."""

import json
import re

import keras
import numpy as np
import pytest
from browser.driving import quick, touch
from keras import layers
from playwright.sync_api import expect

from benchmarks.browser import draw
from course_tools.diagrams.stills import write_page
from course_utils.data import mnist
from course_utils.explorables.widget import state_of
from course_utils.export.bundle import open_bundle
from course_utils.handwriting.strokes import write_digit

FORWARD = """async (text) => {
  const { forward, unpack } = await import("./explorables/layers.js");
  const [layers, pixels] = JSON.parse(text);
  return JSON.stringify(forward(unpack(layers), pixels).map((numbers) => [...numbers]));
}"""


@pytest.fixture
def visit(page, serve, tmp_path):
    url = serve(tmp_path).url

    def open_page(name, model=None):
        page.goto(url + write_page(tmp_path, name, state_of(name, model)))
        expect(page.locator(".explorable")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    return open_page


@pytest.fixture(scope="module")
def reference():
    return open_bundle().load_keras()


def call(page, module, function, *arguments):
    script = f"async a => (await import('./explorables/{module}.js')).{function}(...JSON.parse(a))"
    return page.evaluate(script, json.dumps(arguments))


def result(page):
    return float(page.locator(".ex-result b").first.inner_text().replace("−", "-"))


def keras_convolution(image, weights, stride, padding):
    kernel = np.float32(weights).reshape(3, 3, 1, 1)
    sums = keras.ops.conv(np.float32(image)[None, :, :, None], kernel, stride, padding)
    return np.asarray(sums)[0, :, :, 0]


def test_the_feature_map_is_keras_own_at_every_stride_and_padding(page, visit):
    visit("convolution")
    rng = np.random.default_rng(0)
    image, weights = rng.random((14, 14)).tolist(), rng.normal(size=9).tolist()
    for stride in (1, 2, 3):
        for padding in ("valid", "same"):
            ours = call(page, "convolution", "convolve", image, weights, stride, padding)["map"]
            theirs = keras_convolution(image, weights, stride, padding)
            np.testing.assert_allclose(ours, theirs, atol=1e-5)


def test_the_window_follows_mouse_finger_and_keys(page, visit):
    visit("convolution")
    seven, weights = state_of("convolution")["digits"]["7"], [-1, -1, -1, 0, 0, 0, 1, 1, 1]
    sums = keras_convolution(seven, weights, 1, "valid")

    def over(row, column):  # the middle of that window, in the pad's units of 280
        return [(place + 1.5 + 1.2) * 280 / 16.4 for place in (column, row)]

    draw(page, [[over(0, 0), over(4, 5)]], ".ex-image")
    assert result(page) == pytest.approx(sums[4, 5], abs=0.006)
    touch(page, [[over(9, 9), over(8, 5)]], ".ex-image")
    assert result(page) == pytest.approx(sums[8, 5], abs=0.006)
    page.press(".ex-image", "ArrowRight")
    assert result(page) == pytest.approx(sums[8, 6], abs=0.006)
    assert len({sums[4, 5], sums[8, 5], sums[8, 6]}) == 3

    weights[4] = -2.5
    page.get_by_label("Weight in row 2, column 2").fill("-2.5")
    expect(page.locator("[name=filter]")).to_have_value("your own")
    assert result(page) == pytest.approx(keras_convolution(seven, weights, 1, "valid")[8, 6], 0.01)
    page.check("[name=relu]")
    expect(page.locator(".ex-result")).to_contain_text("ReLU makes it 0")

    page.select_option("[name=stride]", "2")
    expect(page.locator(".ex-size")).to_have_text("6 × 6")
    page.select_option("[name=padding]", "same")
    expect(page.locator(".ex-size")).to_have_text("7 × 7")


def test_play_fills_the_whole_map_and_stops(page, visit):
    page.clock.install()
    visit("convolution")
    page.select_option("[name=stride]", "3")
    page.click("[name=play]")
    assert page.locator(".ex-cell[style='fill:none']").count() > 0
    page.clock.run_for(3000)
    expect(page.locator("[name=play]")).to_have_text("Play")
    expect(page.locator(".ex-cell[style='fill:none']")).to_have_count(0)


def test_softmax_and_loss_are_keras_own(page, visit):
    visit("softmax")
    sliders = page.locator("input[type=range]")

    def shares_agree(truth):
        scores = np.float32([[slider.input_value() for slider in sliders.all()]])
        shown = [int(text[:-1]) / 100 for text in page.locator(".ex-share").all_inner_texts()]
        np.testing.assert_allclose(shown, keras.ops.softmax(scores)[0], atol=0.0051)
        loss = keras.ops.sparse_categorical_crossentropy(np.array([truth]), scores, True)
        assert result(page) == pytest.approx(float(loss[0]), abs=0.0051)
        return shown

    first = shares_agree(0)
    page.click("[name=add]")
    assert shares_agree(0) == first
    page.tap("[name=double]")
    assert shares_agree(0)[0] > first[0]
    expect(page.locator("[name=double]")).to_be_disabled()
    doubled = shares_agree(0)
    page.keyboard.press("Enter")
    expect(page.locator("[name=double]")).to_be_focused()
    assert shares_agree(0) == doubled
    page.select_option("[name=truth]", "4")
    sliders.nth(1).press("End")
    sliders.nth(2).tap(position={"x": 12, "y": 15})
    assert float(sliders.nth(2).input_value()) < -4
    assert shares_agree(2)[1] > 0.5


@pytest.mark.parametrize(
    ("name", "optimizer"),
    [
        ("SGD", lambda: keras.optimizers.SGD(0.1)),
        ("SGD with momentum", lambda: keras.optimizers.SGD(0.1, momentum=0.9)),
        ("RMSprop", lambda: keras.optimizers.RMSprop(0.1)),
        ("Adam", lambda: keras.optimizers.Adam(0.1)),
    ],
)
def test_each_optimizer_takes_keras_steps(page, visit, name, optimizer):
    visit("descent")
    # The loss is quadratic, so three of its values give its gradient everywhere.
    a, b, both = (call(page, "descent", "lossAt", at) for at in ([1, 0], [0, 1], [1, 1]))
    curvature = np.float32([[2 * a, both - a - b], [both - a - b, 2 * b]])
    weights, stepper = keras.Variable([-2.0, 1.0]), optimizer()
    for ours in call(page, "descent", "descend", [-2, 1], name, 0.1)[1:21]:
        stepper.apply([keras.ops.convert_to_tensor(curvature @ weights.numpy())], [weights])
        np.testing.assert_allclose(ours, weights.numpy(), atol=1e-3)


def test_playing_gives_the_answer_that_descent_states(page, visit):
    visit("descent")
    page.fill("[name=rate]", "5")
    for rate, words in (("0.3", "reached the bottom"), ("0.4", "bounces"), ("0.5", "flew out")):
        page.press("[name=rate]", "ArrowRight")
        expect(page.locator(".ex-rate-value")).to_have_text(rate)
        expect(page.locator(".ex-result")).to_contain_text(words)
    page.select_option("[name=optimizer]", "Adam")
    assert result(page) < 0.1

    page.fill("[name=step]", "0")
    for move, (x, y) in ((draw, (70, 70)), (touch, (210, 175))):
        move(page, [[(140, 140), (x, y)]], ".ex-terrain")
        start = [(x - 140) * 6 / 280, (140 - y) * 6 / 280]
        assert result(page) == pytest.approx(call(page, "descent", "lossAt", start), 0.05)
    before = result(page)
    page.press(".ex-terrain", "ArrowUp")
    assert result(page) < before
    page.click("[name=play]")
    expect(page.locator(".ex-result")).to_contain_text(re.compile("step [1-9]"))


MODELS = {
    "padded": lambda: [
        keras.Input((28, 28, 1)),
        keras.Sequential([layers.RandomRotation(0.1), layers.RandomZoom(0.1)]),
        layers.Rescaling(1 / 127.5, offset=-1),
        layers.Conv2D(4, (4, 3), strides=(2, 1), padding="same", use_bias=False),
        layers.BatchNormalization(),
        layers.ReLU(),
        layers.MaxPooling2D(3, 2, "same"),
        layers.SpatialDropout2D(0.5),
        layers.Conv2D(40, 2, activation="tanh"),
        layers.AveragePooling2D(2, padding="same"),
        layers.GlobalAveragePooling2D(),
        layers.Dense(10),
    ],
    "flat": lambda: [
        keras.Input((784,)),
        layers.Rescaling(1 / 255),
        layers.Reshape((28, 28, 1)),
        layers.Conv2D(3, 5, strides=3, activation="relu"),
        layers.MaxPooling2D(),
        layers.Flatten(),
        layers.Dense(7, activation="sigmoid"),
        layers.BatchNormalization(center=False, scale=False),
        layers.Dropout(0.5),
        layers.Dense(10),
        layers.Activation("softmax"),
    ],
}


@pytest.mark.parametrize("name", MODELS)
def test_every_layer_gives_keras_numbers(page, visit, name):
    model, rng = keras.Sequential(MODELS[name]()), np.random.default_rng(0)
    for weight in model.weights:  # so that biases and running averages matter too
        values = rng.normal(0, 0.3, weight.shape)
        weight.assign(abs(values) + 0.5 if weight.name == "moving_variance" else values)
    visit("network", model)
    digit = mnist.test_set()[0][3]
    given = json.dumps([state_of("network", model)["layers"], digit.ravel().tolist()])
    ours = json.loads(page.evaluate(FORWARD, given))
    values = np.float32(digit).reshape(1, *model.input_shape[1:])
    for layer in model.layers:
        values = layer(values, training=False)
        if not re.search("Sequential|Dropout", type(layer).__name__):
            np.testing.assert_allclose(ours.pop(0), np.ravel(values), atol=1e-4, err_msg=layer.name)
    assert ours == []


def test_drawings_are_framed_as_mnist_is(page, visit, reference):
    visit("network", reference)
    rng = np.random.default_rng(0)
    drawings = [[line.tolist() for line in write_digit(n % 10, rng)] for n in range(30)]
    script = """async (text) => {
      const { frame } = await import("./explorables/network.js");
      return JSON.stringify(JSON.parse(text).map((strokes) => [...frame(strokes)]));
    }"""
    ours = np.reshape(json.loads(page.evaluate(script, json.dumps(drawings))), (-1, 28, 28))
    real = mnist.test_set()[0][:500, :, :, 0]

    def measures(digits):
        profiles = np.stack([digits.sum(1), digits.sum(2)])
        centres = profiles @ np.arange(28) / profiles.sum(2)
        return centres, (profiles > 60).sum(2).max(0), digits.mean()

    (centres, spans, ink), (real_centres, real_spans, real_ink) = measures(ours), measures(real)
    np.testing.assert_allclose(centres, real_centres.mean(), atol=0.3)
    np.testing.assert_allclose(spans, np.median(real_spans), atol=1)
    assert ink == pytest.approx(real_ink, 0.25)
    assert np.mean(np.argmax(reference(ours[..., None]), 1) == np.arange(30) % 10) > 0.9


def test_the_network_reads_mouse_finger_and_keys(page, visit, reference):
    visit("network", reference)
    answer, last_map = page.locator(".ex-answer"), page.locator(".ex-tiles .ex-output").last
    expect(answer).to_have_text("7")
    names = [layer["name"] for layer in state_of("network", reference)["layers"]]
    names.remove("Rescaling")
    expect(page.locator(".ex-stages .ex-label")).to_contain_text(names)
    expect(page.locator(".ex-stages .ex-label")).to_have_count(len(names))
    first_map, seen = page.locator(".ex-output").first, set()
    for move, digit in ((draw, 3), (touch, 4)):
        page.click("[name=clear]")
        expect(answer).to_be_empty()
        assert not last_map.evaluate("c => c.getContext('2d').getImageData(0, 0, 3, 3).data[3]")
        move(page, [np.multiply(line, 0.4).tolist() for line in quick(digit)], ".ex-pad")
        expect(answer).to_have_text(str(digit))
        seen.add(first_map.evaluate("canvas => canvas.toDataURL()"))
    page.uncheck("[name=framed]")
    seen.add(first_map.evaluate("canvas => canvas.toDataURL()"))
    assert len(seen) == 3

    page.check("[name=framed]")
    page.press("[name=clear]", "Enter")
    for key in ["Space", *["ArrowDown"] * 6, "Space"]:
        page.press(".ex-pad", key)
    expect(answer).to_have_text("1")
    page.tap("[name=sample]")
    expect(answer).to_have_text("8")
