import keras
import numpy as np
import pytest
from PIL import Image

from course_utils.backbones import cached_features, features, load_backbone
from course_utils.data.images import photo_pixels
from course_utils.data.photos import read_photos
from course_utils.runtime import CourseError, paths


def network(scale=1.0):
    keras.utils.set_random_seed(0)
    stack = [keras.layers.Rescaling(scale), keras.layers.Conv2D(4, 3), keras.layers.Flatten()]
    return keras.Sequential([keras.Input((8, 8, 3)), *stack])


def paint(path, seed):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.random.default_rng(seed).integers(0, 256, (9, 9, 3), np.uint8)).save(path)


@pytest.fixture
def folder(home, tmp_path):
    for number in range(60):
        paint(tmp_path / "photos" / "ab"[number % 2] / f"{number}.png", number)
    return tmp_path / "photos"


def assert_fresh(model, photos):
    wanted = model(np.stack([photo_pixels(photo.path, 8) for photo in photos]))
    np.testing.assert_allclose(cached_features(model, photos), wanted, atol=0.01)


def test_features_follow_the_photos_and_the_backbone(folder):
    model, photos = network(), read_photos(folder).train
    assert_fresh(model, photos)
    paint(photos[0].path, 99)
    photos = [photo for part in read_photos(folder).parts.values() for photo in part]
    assert_fresh(model, photos)
    assert_fresh(network(scale=0.5), photos)
    model.set_weights([2 * weights for weights in model.get_weights()])
    assert_fresh(model, photos)


def test_an_interrupted_pass_goes_on_where_it_stopped(folder, monkeypatch):
    photos, opened = read_photos(folder).train, []

    def interrupted(path, size):
        if path == photos[-1].path:
            raise KeyboardInterrupt
        return photo_pixels(path, size)

    monkeypatch.setattr(features, "photo_pixels", interrupted)
    with pytest.raises(KeyboardInterrupt):
        cached_features(network(), photos)
    monkeypatch.setattr(
        features, "photo_pixels", lambda p, n: opened.append(p) or photo_pixels(p, n)
    )
    assert_fresh(network(), photos)
    assert len(opened) == len(photos) % features.CHUNK


def test_a_damaged_cache_is_replaced(folder):
    photos = read_photos(folder).train
    cached_features(network(), photos)
    for pattern in ("*.sqlite", "*.tflite"):
        next(paths.cache().rglob(pattern)).write_bytes(b"rubbish" * 1000)
    assert_fresh(network(), photos)


def test_with_a_gpu_keras_does_the_work(folder, monkeypatch):
    monkeypatch.setattr(features, "_has_gpu", lambda: True)
    assert_fresh(network(), read_photos(folder).train)
    assert not list(paths.cache().rglob("*.tflite"))


def test_the_transformer_gives_a_grid_too():
    assert load_backbone("dinov2-small", 28)(np.zeros((1, 28, 28, 3))).shape == (1, 2, 2, 384)


def test_an_unknown_backbone_is_told_the_choices():
    with pytest.raises(CourseError, match="resnet-18"):
        load_backbone("vgg")
