import json

import keras
import numpy as np
import pytest
from keras import layers
from nbformat.v4 import new_code_cell, new_output

from course_tools.authoring.publishing import tidy_outputs
from course_utils.explorables import explore, widget
from course_utils.runtime import CourseError


def digit_model(*middle, shape=(28, 28, 1), classes=10):
    return keras.Sequential([keras.Input(shape), *middle, layers.Flatten(), layers.Dense(classes)])


def diverged():
    model = digit_model()
    model.weights[1].assign(np.full(10, np.nan))
    return model


def functional():
    given = keras.Input((784,))
    return keras.Model(given, layers.Dense(10)(given))


class Dense(layers.Dense):
    """A learner's own layer, which may do anything, under a name that is known."""


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (lambda: None, r'explore\("network", model\)'),
        (lambda: "model.keras", "keras.Sequential model, not a str"),
        (functional, "not a Functional"),
        (lambda: keras.Sequential([layers.Dense(10)]), "no weights yet"),
        (lambda: digit_model(shape=(64, 64, 3)), r"This one takes \(64, 64, 3\)"),
        (lambda: digit_model(classes=2), r"gives \(2,\)"),
        (lambda: digit_model(layers.SeparableConv2D(2, 3)), "a SeparableConv2D layer"),
        (lambda: digit_model(layers.RandomCrop(20, 20)), "a RandomCrop layer"),
        (lambda: digit_model(Dense(1)), "a Dense layer of your own"),
        (lambda: digit_model(layers.Conv2D(2, 3, dilation_rate=2)), r"dilation_rate=\(2, 2\)"),
        (lambda: digit_model(layers.Conv2D(2, 3, activation="gelu")), "activation='gelu'"),
        (lambda: digit_model(layers.Conv2D(2, 3, activation="softmax")), "activation='softmax'"),
        (lambda: digit_model(layers.ReLU(6)), "max_value=6"),
        (diverged, "smaller learning rate"),
    ],
)
def test_a_model_that_cannot_be_run_exactly_is_refused(build, words):
    with pytest.raises(CourseError, match=words):
        explore("network", build())


def test_a_wrong_call_is_told_the_right_one():
    for name in ("pooling", digit_model()):
        with pytest.raises(CourseError, match='"descent", "network"'):
            explore(name)
    with pytest.raises(CourseError, match=r'explore\("softmax"\)'):
        explore("softmax", digit_model())


@pytest.fixture
def published(monkeypatch):
    def outputs_of(*arguments):
        outputs = []

        def display(shown, metadata=None, raw=False):
            data = json.loads(json.dumps(shown if raw else shown._repr_mimebundle_()[0]))
            outputs.append(new_output("display_data", data, metadata=metadata or {}))

        monkeypatch.setattr(widget, "display", display)
        explore(*arguments)
        return list(tidy_outputs(new_code_cell(outputs=outputs), {}))

    return outputs_of


@pytest.mark.parametrize("name", ["convolution", "softmax", "descent"])
def test_a_published_explorable_is_a_small_still_and_the_same_every_time(published, name):
    [output] = published(name)
    assert set(output.data) == {"image/png", "text/plain", widget.EXPLORABLE_TYPE}
    assert len(json.dumps(output)) < 45_000
    assert published(name) == [output]


def test_only_a_small_models_weights_are_saved_with_the_notebook(published):
    [small] = published("network", digit_model(layers.MaxPooling2D()))
    [large] = published("network", digit_model(layers.Conv2D(16, 3)))
    assert len(small.data[widget.EXPLORABLE_TYPE]["state"]["layers"]) == 3
    assert large.data[widget.EXPLORABLE_TYPE]["state"] is None
