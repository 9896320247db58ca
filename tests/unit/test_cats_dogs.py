import functools
import hashlib
import shutil
import threading
import zipfile
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from course_utils.data import cats_dogs
from course_utils.data.cats_dogs import ZIP_NAME, find_cats_and_dogs, photos_digest
from course_utils.data.photos import read_photos
from course_utils.runtime import paths


@pytest.fixture(autouse=True)
def site(tmp_path, home, monkeypatch):
    """A folder with a small stand-in for Google's set and its zip, served on loopback."""
    site = tmp_path / "site"
    for place in ["train/cats", "train/dogs", "validation/cats", "validation/dogs"]:
        (site / "cats_and_dogs_filtered" / place).mkdir(parents=True)
        (site / "cats_and_dogs_filtered" / place / "0.jpg").write_text(place)
    shutil.make_archive(site / "cats_and_dogs_filtered", "zip", site, "cats_and_dogs_filtered")
    monkeypatch.setattr(cats_dogs, "DIGEST", photos_digest(site / "cats_and_dogs_filtered"))
    monkeypatch.delenv("COURSE_DATA", raising=False)
    monkeypatch.setenv("COURSE_OFFLINE", "0")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = functools.partial(SimpleHTTPRequestHandler, directory=site)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        monkeypatch.setattr(cats_dogs, "URL", f"http://127.0.0.1:{server.server_port}/{ZIP_NAME}")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield site
        server.shutdown()


def is_real(found):
    return not found.practice and photos_digest(found.folder) == cats_dogs.DIGEST


def test_a_download_is_cached_and_a_damaged_cache_is_replaced(site):
    (find_cats_and_dogs().folder / "train/cats/0.jpg").write_text("damaged")
    assert is_real(find_cats_and_dogs())
    (site / ZIP_NAME).unlink()
    assert is_real(find_cats_and_dogs())


@pytest.mark.parametrize("fault", ["download failed", "cut short", "the expected photos"])
def test_a_broken_download_never_enters_the_cache(site, monkeypatch, capsys, fault):
    if fault == "download failed":
        (site / ZIP_NAME).unlink()
    elif fault == "cut short":
        (site / ZIP_NAME).write_bytes((site / ZIP_NAME).read_bytes()[:300])
    else:
        monkeypatch.setattr(cats_dogs, "DIGEST", "0")
    assert find_cats_and_dogs().practice
    assert fault in capsys.readouterr().out
    assert not [*paths.cache().rglob("*.jpg"), *paths.cache().rglob("*.zip")]


def test_course_data_needs_no_network(site, monkeypatch):
    monkeypatch.setenv("COURSE_OFFLINE", "1")
    monkeypatch.setenv("COURSE_DATA", str(site))
    assert find_cats_and_dogs().folder == site.resolve() / "cats_and_dogs_filtered"
    shutil.rmtree(site / "cats_and_dogs_filtered")
    assert is_real(find_cats_and_dogs())


def test_offline_gives_the_hand_signs_and_a_cure_that_works(site, home, monkeypatch, capsys):
    monkeypatch.setenv("COURSE_OFFLINE", "1")
    photos = read_photos(find_cats_and_dogs().folder)
    assert photos.counts == {str(n): pytest.approx(206, abs=3) for n in range(10)}
    said = capsys.readouterr().out
    assert f"put {ZIP_NAME} in {paths.shown(paths.home())}" in said and "hand signs" in said
    home.mkdir()
    shutil.copy(site / ZIP_NAME, home)
    assert is_real(find_cats_and_dogs())


def test_tfds_is_written_once_and_never_asked_offline(site, monkeypatch, capsys):
    jpeg = b"\xff\xd8\xff\xe0\0\x10JFIF"
    with zipfile.ZipFile(site / "pets.zip", "w") as archive:
        for name, content in {"Cat/1.jpg": jpeg, "Dog/5.jpg": jpeg, "Dog/6.jpg": b"BM"}.items():
            archive.writestr(f"PetImages/{name}", content)
        archive.writestr("readme.txt", "JFIF")
    monkeypatch.setattr(cats_dogs, "TFDS_URL", cats_dogs.URL.replace(ZIP_NAME, "pets.zip"))
    assert find_cats_and_dogs("tfds").practice
    assert "wrong checksum" in capsys.readouterr().out
    checksum = hashlib.sha256((site / "pets.zip").read_bytes()).hexdigest()
    monkeypatch.setattr(cats_dogs, "TFDS_CHECKSUM", checksum)
    monkeypatch.setenv("COURSE_OFFLINE", "1")
    assert find_cats_and_dogs("tfds").practice
    monkeypatch.setenv("COURSE_OFFLINE", "0")
    folder = find_cats_and_dogs("tfds").folder
    assert {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*.*")} == {
        Path("train/cats/cat.1.jpg"): jpeg,
        Path("validation/dogs/dog.5.jpg"): jpeg,
    }
    (site / "pets.zip").unlink()
    assert find_cats_and_dogs("tfds") == (folder, False)


def test_tfds_still_lists_the_same_archive():
    import tensorflow_datasets as tfds

    [(url, facts)] = tfds.image_classification.CatsVsDogs.url_infos.items()
    assert (url, facts.checksum) == (cats_dogs.TFDS_URL, cats_dogs.TFDS_CHECKSUM)
