"""`make reference`, on a few pictures."""

import platform

import keras
import numpy as np
import pytest

from course_tools.authoring import reference
from course_utils.data import hand_signs, mnist
from course_utils.export.litert import LiteFunctions
from course_utils.handwriting.finding import Contrast
from course_utils.handwriting.scenes import make_pages
from course_utils.runtime import paths


def test_the_shipped_networks_are_never_retrained_without_the_pets(monkeypatch):
    monkeypatch.delenv("COURSE_DATA", raising=False)
    with pytest.raises(SystemExit, match="need the cats and dogs"):
        reference.pet_photos()


def test_the_networks_that_are_trained_side_by_side_reach_one_file(tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("ONEDNN_VERBOSE", "1")
    monkeypatch.setattr(paths, "_output", None)  # put back afterwards: a lesson moves it
    monkeypatch.setattr(reference, "pet_photos", lambda: hand_signs.files("held out")[:2])
    sizes = {"strip_count": 96, "page_count": 64, "epochs": 1}
    reference.retrain_numbers(tmp_path / "bundle", output_dir=tmp_path, **sizes)
    if platform.machine() == "x86_64":
        assert "backward_weights" in capfd.readouterr().out, "trained without oneDNN"

    reader, finder = (
        keras.saving.load_model(tmp_path / f"{name}.keras", {"Contrast": Contrast})
        for name in reference.NETWORKS
    )
    assert reader.optimizer.iterations == 96 // 32
    assert np.any(finder.layers[-1].bias), "it is 0 before training"
    exported = LiteFunctions(tmp_path / "bundle" / "numbers.tflite")
    page = make_pages(1, mnist.train_and_validation()[1], seed=0)[0].astype(np.float32)
    best = keras.ops.sigmoid(np.max(finder(page)[..., 0]))
    boxes = exported.run("find_96", page[0, ..., 0])["boxes"]
    assert boxes[:, 0].max() == pytest.approx(float(best), abs=0.02)
