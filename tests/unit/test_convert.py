"""What `to_tflite` writes, as `Classifier` and `course predict` read it."""

import json

import keras
import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from PIL import Image

from course_tools.cli import main
from course_utils.export.bundle import open_bundle, save_bundle
from course_utils.export.classifier import Classifier
from course_utils.export.convert import to_tflite
from course_utils.handwriting.framing import with_framing
from course_utils.handwriting.strokes import SAMPLES, render


def dense_versions(content):
    operators = schema.ModelT.InitFromPackedBuf(content, 0).operatorCodes
    return [o.version for o in operators if o.builtinCode == schema.BuiltinOperator.FULLY_CONNECTED]


def test_four_classes_are_not_taken_for_the_window_and_old_android_can_run_them(home):
    last = keras.layers.Dense(
        4, "softmax", bias_initializer=keras.initializers.Constant([0, 9, 0, 0])
    )
    scale = keras.layers.Rescaling(1e-4)
    model = keras.Sequential([keras.Input((28, 28, 1)), scale, keras.layers.Flatten(), last])
    tflite = to_tflite(with_framing(model), "dynamic")
    reader = Classifier(save_bundle("four", model, tflite, list("abcd"), {}))
    answer = reader.classify(render(SAMPLES[3]))
    assert (answer.label, answer.probabilities.sum()) == ("b", pytest.approx(1, abs=1e-4))
    assert len(tflite) < len(to_tflite(with_framing(model))), "the dense layer was not quantised"
    for content in (tflite, open_bundle().tflite.read_bytes()):
        assert max(dense_versions(content)) <= 9


def test_a_photo_model_may_withhold_its_answer(home, tmp_path, capsys):
    """This model's probabilities are the red, green and blue of the picture."""
    layers = [keras.layers.Rescaling(1 / 100), keras.layers.GlobalAveragePooling2D()]
    model = keras.Sequential([keras.Input((8, 8, 3)), *layers])
    save_bundle("colours", model, to_tflite(model), ["red", "green", "blue"], {})
    expected = {
        (5, 90, 5): {"label": "green", "confidence": 0.9},
        (10, 10, 32): {"label": "blue", "confidence": 0.32},
        (58, 42, 0): {"label": None, "error": "not sure", "best": "red"},
        (0, 48, 0): {"label": None, "error": "none of these", "best": "green"},
        (0, 0, 0): {"label": None, "error": "none of these", "best": None},
    }
    for colour, answer in expected.items():
        file = str(tmp_path / "photo.png")
        Image.fromarray(np.full((9, 9, 3), colour, np.uint8)).save(file)
        capsys.readouterr()
        assert main(["predict", "--model", "colours", "--json", file]) == ("error" in answer)
        out, err = capsys.readouterr()
        assert json.loads(out) == {"file": file, **answer}
        assert err.startswith("Model: ") and err.strip().endswith("colours")


@pytest.mark.parametrize(("scores", "chance"), [([-1, 3], 0.982), ([0.3, 0.9], 0.75)])
def test_raw_scores_and_sigmoids_become_probabilities(home, scores, chance):
    last = keras.layers.Dense(2, bias_initializer=keras.initializers.Constant(scores))
    model = keras.Sequential([keras.Input((8, 8, 3)), keras.layers.Flatten(), last])
    reader = Classifier(save_bundle("raw", model, to_tflite(model), ["a", "b"], {}))
    answer = reader.classify(Image.new("RGB", (8, 8)))
    assert (answer.label, answer.confidence) == ("b", pytest.approx(chance, abs=1e-3))
