"""Series, calibration, refusal, and the file that they end in."""

import io
import tracemalloc
import zipfile

import keras
import numpy as np
import pytest
import tensorflow as tf
from scipy.special import softmax

from course_utils.backbones.doubt import add_doubt, best_temperature, can_refuse, find_familiar
from course_utils.backbones.exporting import export_photo_model
from course_utils.data.series import find_series, missing_series, new_series, varied_sample
from course_utils.export.joining import unpack
from course_utils.export.litert import LiteModel
from course_utils.export.scales import with_one_scale_per_layer
from course_utils.runtime import CourseError


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def shots(rng, scene, shake=0.1):
    """Features of photos of the numbered scenes."""
    return rng.normal(size=(max(scene) + 1, 200))[scene] + rng.normal(0, shake, (len(scene), 200))


def same_groups(first, second):
    return len(set(zip(first, second, strict=True))) == len(set(first)) == len(set(second))


def test_bursts_are_found_in_any_order_and_fill_the_folds_evenly(rng):
    scene = rng.permutation(np.repeat(np.arange(20), 6))
    series = find_series(shots(rng, scene), scene % 2)
    assert same_groups(series, scene)
    assert np.bincount(series[scene % 2 == 1] % 5).tolist() == [12] * 5
    assert not missing_series(series, scene % 2, ["a", "b"])


def test_a_misfiled_frame_does_not_hide_the_series(rng):
    scene = np.repeat(np.arange(20), 6)
    labels = scene % 2
    labels[0] = 1
    assert same_groups(find_series(shots(rng, scene), labels)[1:], scene[1:])


def test_a_video_is_one_series_though_its_ends_differ(rng):
    walks = [rng.normal(size=200) + rng.normal(0, 0.25, (40, 200)).cumsum(axis=0) for _ in "ab"]
    labels = np.repeat([0, 1], 40)
    series = find_series(np.vstack(walks), labels)
    assert same_groups(series, labels)
    assert "a (1 series), b (1 series)" in missing_series(series, labels, ["a", "b"])


@pytest.mark.parametrize("between_classes", [0.05, 1])
def test_photos_on_one_background_are_no_series(rng, between_classes):
    labels = np.repeat([0, 1, 2], 30)
    features = rng.normal(size=200) + between_classes * rng.normal(size=(3, 200))[labels]
    assert len(set(find_series(features + rng.normal(0, 0.35, (90, 200)), labels))) == 90


def test_one_class_of_one_series_is_named():
    labels = np.repeat([0, 1], 20)
    message = missing_series(np.minimum(np.arange(40), 20), labels, ["cup", "wall"])
    assert "wall (1 series)" in message and "cup" not in message


def test_a_test_photo_from_a_training_series_is_marked(rng):
    scene = np.r_[np.arange(20), 3, 20, 21, 21]
    features, labels = shots(rng, scene), scene % 2
    found = new_series((features[:20], labels[:20]), (features[20:], labels[20:]))
    assert found[0] == -1 and min(found[1:]) >= 0 and same_groups(found, scene[20:])


def test_a_sample_has_every_class_and_many_series():
    series = np.r_[np.zeros(500, int), np.arange(1, 41)]
    labels = (series > 30).astype(int)
    sample = varied_sample(series, labels, 41)
    assert len(set(series[sample])) == 41


@pytest.mark.parametrize("factor", [0.1, 5])
def test_the_temperature_undoes_false_confidence(rng, factor):
    logits = rng.normal(0, 2, (3000, 4))
    labels = np.array([rng.choice(4, p=row) for row in softmax(logits, axis=1)])
    assert best_temperature(factor * logits, labels) == pytest.approx(factor, rel=0.1)


def test_a_few_right_answers_do_not_give_certainty():
    scores = np.eye(2)[[0, 1] * 5]
    assert 0.9 < softmax(scores[0] / best_temperature(scores, np.arange(10) % 2))[0] < 0.98


def test_the_line_comes_from_other_series(rng):
    scene = np.repeat(np.arange(20), 6)
    features, labels = shots(rng, scene) + rng.normal(size=(2, 200))[scene % 2], scene % 2
    assert find_familiar(features, labels, scene // 2 % 5).line < 0.5
    assert not can_refuse(features, labels, scene // 2 % 5)
    assert can_refuse(features, labels, np.arange(120) % 5)  # as a leak would have it
    assert 0.5 < find_familiar(features, labels, labels).line < 0.9  # one series per class


@pytest.mark.parametrize("precision", ["float", "float16", "dynamic"])
def test_the_exported_file_answers_refuses_and_carries_its_labels(rng, home, tmp_path, precision):
    keras.utils.set_random_seed(0)
    stack = [keras.layers.Rescaling(1 / 50, -2.5), keras.layers.Conv2D(96, 4, strides=4)]
    extractor = keras.Sequential([keras.Input((8, 8, 3)), *stack])
    labels = np.arange(200) % 2
    pixels = rng.uniform(40, 215, (2, 8, 8, 3))[labels] + rng.normal(0, 15, (200, 8, 8, 3))
    features = extractor.predict(pixels, verbose=0)
    head = keras.Sequential([keras.Input((2, 2, 96)), keras.layers.Flatten()])
    head.add(keras.layers.Dense(2))
    head.compile("adam", keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    head.fit(features[:100], labels[:100], epochs=10, verbose=0)
    careful = add_doubt(head, (features[:100], labels[:100]), (features[100:], labels[100:]))
    model, tflite = export_photo_model(extractor, careful, ["crème", "猫"], precision)

    model.save(tmp_path / "model.keras")
    reloaded = keras.saving.load_model(tmp_path / "model.keras")
    for predict in (LiteModel(tflite).predict, lambda x: reloaded.predict(x, verbose=0)):
        assert predict(pixels[100:])[np.arange(100), labels[100:]].min() > 0.9
        assert np.mean(predict(rng.uniform(40, 215, (50, 8, 8, 3))).sum(axis=1) < 0.5) > 0.95
    assert zipfile.ZipFile(io.BytesIO(tflite)).read("labels.txt").decode() == "crème\n猫\n"
    assert b"TFLITE_METADATA" in [entry.name for entry in unpack(tflite).metadata]


def test_a_head_with_one_output_is_told_what_it_needs():
    head = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1, "sigmoid")])
    pair = np.eye(4, dtype=np.float32), np.arange(4) % 2
    with pytest.raises(CourseError, match="one unit per class"):
        add_doubt(head, pair, pair)


def test_one_scale_per_layer_changes_the_version_and_not_the_answers(rng):
    dense = [keras.layers.Dense(64, "relu6"), keras.layers.Dense(32, use_bias=False)]
    model = keras.Sequential([keras.Input((64,)), *dense])
    uneven = rng.normal(size=(64, 64)) * np.logspace(-3, 0, 64)
    dense[0].set_weights([uneven, rng.normal(size=64)])
    graph = tf.function(model).get_concrete_function(tf.TensorSpec((1, 64)))
    converter = tf.lite.TFLiteConverter.from_concrete_functions([graph])
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    before = converter.convert()
    after, rows = with_one_scale_per_layer(before), rng.normal(size=(20, 64))
    newest = [max(code.version for code in unpack(file).operatorCodes) for file in (before, after)]
    assert newest == [12, 9]
    answers = [LiteModel(file).predict(rows) for file in (before, after)]
    np.testing.assert_allclose(*answers, atol=0.02)


def test_a_long_video_is_linked_without_holding_every_link():
    rng = np.random.default_rng(0)
    scenes = np.tile([0, 1, 2, 3], 3_000)
    frames = np.float32(rng.random((4, 32))[scenes] ** 4 + rng.normal(0, 0.001, (12_000, 32)))
    tracemalloc.start()
    found = find_series(frames, scenes // 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.array_equal(found, scenes)
    assert peak < 150e6
