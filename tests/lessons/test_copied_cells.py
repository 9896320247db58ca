"""Cells of lessons 09, 11 and 12 that must also work away from their own lesson."""

import ast
import shutil
import subprocess
import sys
from types import SimpleNamespace

import keras
import numpy as np
import pytest
import tensorflow as tf
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from course_tools.authoring.sources import lessons, tags
from course_utils.backbones import BACKBONES, load_backbone
from course_utils.data import hand_signs
from course_utils.runtime import CourseError


def teaching_code_of_12():
    cells = [cell for cell in lessons("12")[0].cells() if cell.cell_type == "code"]
    set_up = next(place for place, cell in enumerate(cells) if "imports" in tags(cell))
    kept = [cell for cell in cells[set_up + 1 :] if not {"exercise", "results"} & set(tags(cell))]
    return "\n".join(cell.source for cell in kept)


def test_12_names_nothing_of_the_course():
    code = teaching_code_of_12()
    names = {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}
    assert "folder" in names
    assert not names & {"run", "check", "seed", "profile"}
    assert "course_" not in code


def test_12_runs_in_an_empty_program_on_another_folder(tmp_path):
    for sign, name in {"0": "fist", "2": "two fingers", "5": "open"}.items():
        (tmp_path / "my_photos" / name).mkdir(parents=True)
        for file in sorted((hand_signs.FOLDER / sign).iterdir())[:25]:
            shutil.copy(file, tmp_path / "my_photos" / name)
    opening = [
        "import sys, matplotlib",
        "matplotlib.use('agg')",
        "sys.modules['course_utils'] = None",  # importing it now fails
        "folder = 'my_photos'",
    ]
    ending = [
        "reloaded = keras.saving.load_model(results / 'backbone.keras')",
        "assert np.isclose(reloaded.evaluate(validation, verbose=0)[1], scores['backbone'])",
    ]
    program = "\n".join([*opening, teaching_code_of_12(), *ending])
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "['fist', 'open', 'two fingers']" in done.stdout
    assert "The model says" in done.stdout
    [log] = tmp_path.glob("experiment-*/logs/augmented/validation")
    assert "epoch_accuracy" in EventAccumulator(str(log)).Reload().Tags()["tensors"]


@pytest.mark.parametrize("name", BACKBONES)
def test_09_unfreeze_frees_every_backbone_and_holds_batch_norm(name):
    try:
        backbone = load_backbone(name, 56)
    except CourseError:
        if name in ("resnet-18", "dinov2-small"):
            raise
        pytest.skip(f"{name} could not be downloaded")
    names = {"layers": keras.layers}
    exec(lessons("09")[0].code("unfreeze"), names)
    names["unfreeze"](backbone)

    before = backbone.get_weights()
    model = keras.Sequential([backbone, keras.layers.Flatten(), keras.layers.Dense(2, "softmax")])
    model.compile(keras.optimizers.SGD(0.01), "sparse_categorical_crossentropy", run_eagerly=True)
    model.train_on_batch(hand_signs.held_out(56)[0][:4], np.array([0, 1, 0, 1]))

    pairs = zip(backbone.weights, before, strict=True)
    changed = [weights for weights, old in pairs if not np.array_equal(weights, old)]
    assert sum(np.prod(weights.shape) for weights in changed) > 0.9 * backbone.count_params()
    assert not [weights.path for weights in changed if weights.name.startswith("moving_")]


def test_09_hub_layer_trains_a_module_only_when_unfrozen(tmp_path):
    module = tf.train.Checkpoint(weight=tf.Variable([2.0]))
    module.trainable_variables = [module.weight]
    module.__call__ = tf.function(lambda pixels, training: pixels * module.weight)
    module.__call__.get_concrete_function(tf.TensorSpec((None, 1)), False)
    tf.saved_model.save(module, str(tmp_path))
    loaded = tf.saved_model.load(str(tmp_path))
    names = {"keras": keras, "layers": keras.layers}
    exec(lessons("09")[0].code("hub-layer"), names)
    layer = names["HubLayer"](loaded)
    model = keras.Sequential([keras.Input((1,)), layer, keras.layers.Dense(1)])

    for trainable in (False, True):
        layer.trainable = trainable
        model.compile("sgd", "mse")
        model.train_on_batch(np.ones((2, 1)), np.full((2, 1), 9.0))
        assert (loaded.weight[0] != 2) == trainable


@pytest.mark.parametrize(("gpus", "kind"), [(0, "CPU"), (1, "CPU"), (2, "GPU")])
def test_11_has_two_replicas_with_any_number_of_gpus(gpus, kind):
    def list_logical_devices(asked):
        count = gpus if asked == "GPU" else 2
        return [tf.config.LogicalDevice(f"/device:{asked}:{n}", asked) for n in range(count)]

    stand_in = SimpleNamespace(
        config=SimpleNamespace(list_logical_devices=list_logical_devices),
        distribute=SimpleNamespace(
            MirroredStrategy=lambda devices: SimpleNamespace(num_replicas_in_sync=len(devices))
        ),
    )
    names = {"tf": stand_in}
    exec(lessons("11")[0].code("devices"), names)
    assert [device.device_type for device in names["devices"]] == [kind, kind]
