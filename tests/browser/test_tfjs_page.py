"""TensorFlow.js runs what the export writes, and lesson 07's page reads a drawing."""

import numpy as np
from browser.driving import open_app, quick, touch
from playwright.sync_api import expect

from benchmarks.browser import draw
from course_tools.authoring.sources import lessons
from course_utils.data import mnist
from course_utils.export import tfjs
from course_utils.export.bundle import open_bundle
from course_utils.export.folder import write_files

PREDICT = """async ([pixels, shape]) => {
  const model = await tf.loadLayersModel("model.json");
  return model.predict(tf.tensor(JSON.parse(pixels), shape)).arraySync();
}"""


def in_browser(page, images):
    return np.array(page.evaluate(PREDICT, [str(images.ravel().tolist()), list(images.shape)]))


def centred(digit):
    """Large and in the middle, as the lesson asks: its page does no framing."""
    points = np.concatenate(quick(digit))
    middle, scale = (points.min(0) + points.max(0)) / 2, 180 / np.ptp(points, axis=0).max()
    return [((np.array(stroke) - middle) * scale + 140).tolist() for stroke in quick(digit)]


def test_the_lessons_page_reads_strokes_as_keras_does(page, serve, tmp_path):
    names = {}
    exec(lessons("07")[0].code("page"), names)
    model = open_bundle().load_keras()
    write_files(tfjs.write_tfjs(model, tmp_path), {"index.html": names["page"]})
    open_app(page, serve(tmp_path).url)
    draw(page, centred(3))
    expect(page.locator("#answer")).to_have_text("3")
    page.click("#clear")
    expect(page.locator("#answer")).to_be_empty()
    touch(page, centred(7))
    expect(page.locator("#answer")).to_have_text("7")

    images = mnist.load_data()[1][0][:200, :, :, None].astype("float32")
    np.testing.assert_allclose(in_browser(page, images), model(images), atol=1e-4)


def test_every_supported_layer_gives_keras_numbers(page, serve, tmp_path):
    import keras
    from keras import layers

    model = keras.Sequential(
        [
            keras.Input((17, 14, 3)),
            layers.Rescaling(1 / 127.5, offset=-1),
            layers.Conv2D(5, (3, 2), strides=2, padding="same", use_bias=False, name="première"),
            layers.BatchNormalization(epsilon=0.1),
            layers.ReLU(max_value=1.5),
            layers.AveragePooling2D(3, strides=1, padding="same"),
            layers.Conv2D(6, 2, dilation_rate=2, activation="tanh"),
            layers.BatchNormalization(scale=False),
            layers.MaxPooling2D(padding="same"),
            layers.Dropout(0.5),
            layers.Flatten(),
            layers.Dense(12),
            layers.Reshape((2, -1, 3)),
            layers.Activation("relu"),
            layers.GlobalAveragePooling2D(),
            layers.Dense(4, use_bias=False),
            layers.Softmax(),
        ]
    )
    assert {type(layer).__name__ for layer in model.layers} == set(tfjs.LAYERS)
    rng = np.random.default_rng(0)
    for weight in model.weights:
        if weight.name == "kernel":
            weight.assign(rng.normal(0, np.prod(weight.shape[:-1]) ** -0.5, weight.shape))
        else:  # away from the zeros and ones that would hide a mix-up
            weight.assign(weight + rng.uniform(0.1, 0.5, weight.shape).astype("float32"))
    images = (rng.random((6, 17, 14, 3)) * rng.uniform(0, 255, (6, 1, 1, 3))).astype("float32")
    wanted = model(images).numpy()
    assert wanted.std(axis=0).max() > 1e-3, "the picture must reach the output"

    write_files(
        tfjs.write_tfjs(model, tmp_path), {"index.html": '<script src="tf.min.js"></script>'}
    )
    page.goto(serve(tmp_path).url)
    np.testing.assert_allclose(in_browser(page, images), wanted, atol=1e-5)

    numbers = np.linspace(-8, 8, 12, dtype="float32")[None]
    for name in tfjs.ACTIVATIONS:
        model = keras.Sequential([keras.Input((12,)), layers.Activation(name), layers.Dense(3)])
        tfjs.write_tfjs(model, tmp_path)
        got = in_browser(page, numbers)
        np.testing.assert_allclose(got, model(numbers), atol=1e-4, err_msg=name)
