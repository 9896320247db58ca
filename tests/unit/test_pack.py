import os
import shutil
from hashlib import sha256
from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download

from course_tools.cli import main
from course_utils import backbones
from course_utils.data import cats_dogs
from course_utils.export import runtimes
from course_utils.runtime import paths, start


def put(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    return file


def fill_hub_cache(name):
    model = Path(os.environ["HF_HUB_CACHE"], f"models--maker--{name}")
    put(model / "refs" / "main", "a" * 40)
    (snapshot := model / "snapshots" / ("a" * 40)).mkdir(parents=True)
    (snapshot / "model.safetensors").symlink_to(put(model / "blobs" / "1", "weights"))


@pytest.fixture
def downloaded(home, monkeypatch):
    """A computer that has one of each kind of download."""
    monkeypatch.setattr(os, "environ", {**os.environ, "COURSE_DATA": ""})
    monkeypatch.setattr(paths, "_output", None)
    monkeypatch.setattr(backbones, "BACKBONES", ["net"])
    monkeypatch.setattr(backbones, "download_backbone", fill_hub_cache)
    monkeypatch.setattr(runtimes, "FILES", {"a.js": ("a@1", "a.js", sha256(b"js").hexdigest())})
    monkeypatch.setattr(shutil, "which", lambda name: name)
    monkeypatch.setattr(runtimes, "_from_npm", lambda *_: pytest.fail("it tried to download"))
    put(paths.cache() / "runtimes" / "a@1" / "a.js", "js")
    for place in ("train/cats", "train/dogs", "validation/cats", "validation/dogs"):
        put(home / "cats_and_dogs_filtered" / place / "1.jpg", place)


def test_a_moved_pack_serves_all_three_through_one_setting(downloaded, home, tmp_path):
    assert main(["pack", str(tmp_path / "pack")]) == 0
    stick = (tmp_path / "pack").rename(tmp_path / "clé USB")
    shutil.rmtree(home)
    shutil.rmtree(paths.cache())

    start(data_dir=stick)

    assert cats_dogs.find_cats_and_dogs() == (stick / "cats_and_dogs_filtered", False)
    assert runtimes.fetch("a.js").is_relative_to(stick)
    assert os.environ["HF_HUB_OFFLINE"] == "1"
    weights = hf_hub_download(
        "maker/net",
        "model.safetensors",
        cache_dir=os.environ["HF_HUB_CACHE"],
        local_files_only=True,
    )
    assert list(stick.rglob("*.safetensors")) == [Path(weights)]
    assert Path(weights).read_text() == "weights"
    assert not [path for path in stick.rglob("*") if path.is_symlink() or path.name == "blobs"]


def test_the_practice_set_is_never_packed(downloaded, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(cats_dogs, "find_cats_and_dogs", lambda: cats_dogs.Found(tmp_path, True))
    assert main(["pack", str(tmp_path / "pack")]) == 1
    assert "Nothing was packed" in capsys.readouterr().err
    assert list((tmp_path / "pack").iterdir()) == []


def test_a_folder_in_use_is_left_alone(downloaded, tmp_path, capsys):
    own = put(tmp_path / "pack" / "README.txt", "mine")
    assert main(["pack", str(own.parent)]) == 1
    assert "new or empty" in capsys.readouterr().err
    assert own.read_text() == "mine"
