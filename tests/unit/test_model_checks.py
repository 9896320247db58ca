"""The diagnoses that every training task shares."""

import keras
import numpy as np
import pytest
from keras import layers

from course_utils.data import clothes, hand_signs
from course_utils.exercises.checking import Wrong, judge
from course_utils.exercises.models import outputs_of, require_accuracy
from course_utils.exercises.reports import require_report

IMAGES, LABELS = (part[:2_000] for part in clothes.train_and_validation()[0])
SPARSE = "sparse_categorical_crossentropy"
LOGITS = keras.losses.SparseCategoricalCrossentropy(from_logits=True)


def model(scales=(1 / 255,), units=10, last="softmax", loss=SPARSE, divide=1, epochs=4, count=None):
    keras.utils.set_random_seed(0)
    stack = [*map(layers.Rescaling, scales), layers.Flatten(), layers.Dense(units, last)]
    built = keras.Sequential([keras.Input((28, 28, 1)), *stack])
    built.compile("adam", loss)
    if epochs:
        built.fit(IMAGES[:count] / divide, LABELS[:count], epochs=epochs, verbose=0)
    return built


def score(answer, count=None, mark=0.73):
    return require_accuracy(answer, (IMAGES[:count], LABELS[:count]), clothes.held_out(), mark)


@pytest.mark.parametrize("settings", [{}, {"last": None, "loss": LOGITS}])
def test_probabilities_and_logits_both_pass(settings):
    assert 0.73 < score(model(**settings)) < 0.9


@pytest.mark.parametrize(
    ("settings", "told"),
    [
        ({"epochs": 0}, "not trained"),
        ({"divide": 255}, "scaled twice"),
        ({"scales": (1 / 255, 1 / 255)}, "scaled twice"),
        ({"scales": (0.0,), "epochs": 1}, "almost blank"),
        ({"scales": (), "divide": 255}, "must scale them itself"),
        ({"units": 12, "epochs": 0}, "12 units"),
        ({"last": "sigmoid", "epochs": 0}, "softmax"),
        ({"last": None, "epochs": 0}, "softmax"),
        ({"loss": LOGITS, "epochs": 0}, "no activation"),
        ({"epochs": 1}, "more epochs"),
    ],
)
def test_each_fault_is_named(settings, told):
    with pytest.raises(Wrong, match=told):
        score(model(**settings))


def test_a_model_around_a_trained_one_is_not_called_untrained():
    around = keras.Sequential([keras.Input((28, 28, 1)), model(epochs=1, count=10)])
    with pytest.raises(Wrong, match="Did the loss fall"):
        score(around)


def test_learning_a_few_by_heart_is_called_overfitting():
    with pytest.raises(Wrong, match="overfitting"):
        score(model(count=60, epochs=40), count=60)


def test_a_report_is_held_to_the_model():
    answer, examples = model(), clothes.held_out()
    right = outputs_of(answer, examples[0]).argmax(axis=1) == examples[1]
    ranked = np.argsort([right[examples[1] == label].mean() for label in range(10)])
    margin = 1.96 * right.std() / len(right) ** 0.5 * np.array([-1, 1])

    def report(interval, weakest):
        return require_report(answer, examples, "test", interval, weakest, clothes.LABELS)

    for weakest in (ranked[0], clothes.LABELS[ranked[0]]):
        assert f"{right.mean():.1%}" in report(right.mean() + margin, weakest)
    assert report((right.mean() + margin).round(2), ranked[0])
    for interval, weakest, told in (
        (right.mean() + margin + 0.02, ranked[0], "another set"),
        (right.mean() + margin / 2, ranked[0], "wrong width"),
        (100 * (right.mean() + margin), ranked[0], "percentages"),
        (right.mean() + margin, ranked[1], "a lower one"),
    ):
        with pytest.raises(Wrong, match=told):
            report(interval, weakest)


@pytest.mark.parametrize(
    "name", ["02.nothing", "77.split", "02.require", "01._epoch", "Z.x", "x", ""]
)
def test_an_unknown_exercise_gets_a_note(name):
    assert judge(name, 1).outcome == "unknown"


def test_no_held_out_example_is_handed_out():
    handed_out = {image.tobytes() for image in clothes.load_data()[0][0]}
    assert not handed_out & {image.tobytes() for image in clothes.held_out()[0]}
    parts = [set(hand_signs.files(part)) for part in ("train", "validation", "held out")]
    assert sum(map(len, parts)) == len(set.union(*parts)) == 2_062


def test_a_partly_filled_exercise_says_what_is_left():
    verdict = judge("B.case_1", "learning rate", ...)
    assert (verdict.outcome, "needs all 2 answers" in verdict.message) == ("blank", True)


def test_a_model_may_be_built_from_blocks():
    blocks = [
        keras.Sequential([layers.Conv2D(4, 3, activation="relu"), layers.MaxPooling2D()])
        for _ in range(2)
    ]
    ends = [layers.Flatten(), layers.Dense(10, "softmax")]
    built = keras.Sequential([keras.Input((28, 28, 1)), layers.Rescaling(1 / 255), *blocks, *ends])
    assert judge("02.my_model", built).outcome == "right"
