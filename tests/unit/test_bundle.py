import json
import shutil

import keras
import pytest

from course_utils.export.bundle import REFERENCE, digits_bundle, open_bundle, save_bundle
from course_utils.runtime import CourseError, paths, start


@pytest.fixture
def model():
    return keras.Sequential([keras.Input((4, 4, 3)), keras.layers.Flatten(), keras.layers.Dense(2)])


def test_a_rerun_keeps_the_bundle_that_it_replaces(home, model):
    for content in (b"first", b"second", b"third"):
        save_bundle("pets", model, content, ["猫", " <b>$"], {"accuracy": 0.5})
    bundle = open_bundle("pets")
    assert (bundle.tflite.read_bytes(), bundle.labels) == (b"third", ["猫", " <b>$"])
    assert bundle.load_keras().input_shape[1:] == bundle.input_shape == (4, 4, 3)
    kept = {path.read_bytes() for path in home.glob("models/previous/*/model.tflite")}
    assert kept == {b"first", b"second"}


def test_a_failed_save_changes_nothing(home, model):
    save_bundle("pets", model, b"good", ["a", "b"], {})
    with pytest.raises(TypeError):
        save_bundle("pets", model, None, ["a", "b"], {})
    with pytest.raises(CourseError, match="3 labels for 2"):
        save_bundle("pets", model, b"bad", ["a", "b", "c"], {})
    assert [path.name for path in (home / "models").iterdir()] == ["pets"]
    assert open_bundle("pets").tflite.read_bytes() == b"good"


def test_a_lesson_takes_the_learners_digits_if_there_are_any(home, capsys):
    assert digits_bundle().folder == REFERENCE
    assert "reference" in capsys.readouterr().out
    shutil.copytree(REFERENCE, home / "models" / "digits")
    assert digits_bundle().folder == home / "models" / "digits"
    assert "your own" in capsys.readouterr().out


def test_labels_saved_by_notepad_read_the_same(tmp_path):
    folder = shutil.copytree(REFERENCE, tmp_path / "digits")
    (folder / "labels.txt").write_bytes("\r\n".join("0123456789").encode("utf-8-sig") + b"\r\n\r\n")
    assert open_bundle(folder).labels == list("0123456789")


@pytest.mark.parametrize(("text", "told"), [(json.dumps({"format": 2}), "newer"), ("{", "damaged")])
def test_a_bundle_that_cannot_be_read_says_why(tmp_path, text, told):
    folder = shutil.copytree(REFERENCE, tmp_path / "digits")
    (folder / "bundle.json").write_text(text)
    with pytest.raises(CourseError, match=told):
        open_bundle(folder)


def test_a_quick_run_stays_out_of_the_learners_folder(home):
    assert not start("quick").output.is_relative_to(home)
    assert start("full").output == home
    assert paths.models() == home / "models"


@pytest.mark.parametrize("label", ["", " ", "two\nlines"])
def test_a_label_is_one_line_of_text(home, model, label):
    with pytest.raises(CourseError, match="one line of text"):
        save_bundle("pets", model, b"", [label, "b"], {})
    folder = save_bundle("pets", model, b"", ["a", "b"], {}).folder
    (folder / "labels.txt").write_text(" \nb\n")
    with pytest.raises(CourseError, match="blank"):
        open_bundle("pets")


def test_labels_may_be_numbers(home, model):
    assert save_bundle("pair", model, b"", range(2), {}).labels == ["0", "1"]
