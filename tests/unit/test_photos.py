import itertools
import json
import shutil
import unicodedata
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from course_tools.cli import main
from course_utils.data import archives, mnist, scanning
from course_utils.data.copies import match_thumbnails, thumbnail
from course_utils.data.layouts import find_layout
from course_utils.data.photos import read_photos
from course_utils.data.splits import Photo, deal
from course_utils.runtime import CourseError

pytestmark = pytest.mark.usefixtures("home")


@pytest.fixture
def root(tmp_path):
    return tmp_path / "photos"


@pytest.fixture
def fill(root):
    """Write different photos into the named folders below the root."""
    seeds = itertools.count()

    def fill(*folders, count=10):
        for folder, seed in zip(folders * count, seeds, strict=False):
            (root / folder).mkdir(parents=True, exist_ok=True)
            blobs = np.random.default_rng(seed).integers(0, 256, (5, 5, 3), np.uint8)
            Image.fromarray(blobs).resize((150, 130)).save(root / folder / f"{seed}.jpg")

    return fill


def places(photos):
    return {photo.digest: part for part, members in photos.parts.items() for photo in members}


def sizes(photos):
    return [len(members) for members in photos.parts.values()]


def layout_of(patterns):
    """The classes of each part, and how many patterns were left unlabelled."""
    layout = find_layout([pattern.format(n) for pattern in patterns.split() for n in range(3)])
    parts = {part: " ".join(sorted(classes)) for part, classes in layout.parts.items()}
    return parts, len(layout.unlabelled) // 3


@pytest.mark.parametrize(
    ("patterns", "parts", "unlabelled"),
    [
        ("wrap/per/a/{} wrap/per/b/{}", {"train": "a b"}, 0),
        ("a/2023/{} a/2024/{} b/{}", {"train": "a b"}, 0),
        ("Train/a/{} Train/b/{} TEST/A/{}", {"train": "a b", "test": "a"}, 0),
        ("train/a/{} train/b/{} val/a/{} val/c/{}", {"train": "a b", "validation": "a"}, 1),
        ("x_train/x/a/{} x_train/x/b/{} x_test/x/b/{} x_pred/{}", {"train": "a b", "test": "b"}, 1),
        ("training_set/a/{} training_set/b/{} test/unknown/{}", {"train": "a b"}, 1),
        ("train/cat.{}.jpg train/Cat.9{}.jpg train/dog.{}.jpg test1/{}", {"train": "cat dog"}, 1),
        ("cat_{}.jpg dog_{}.jpg test/dog_{}.jpg", {"train": "cat dog", "test": "dog"}, 0),
        ("a/{} b/{} test/{}", {"train": "a b"}, 1),
        ("a/train/{} a/test/{} b/train/{} b/test/{}", {"train": "a b", "test": "a b"}, 0),
        ("a/{} b/{} again/a/{} again/b/{}", {"train": "a b"}, 2),
        ("bus/{} car/{} train/steam/{} train/diesel/{}", {"train": "bus car train"}, 0),
        ("valid/{} invalid/{} expired/{}", {"train": "expired invalid valid"}, 0),
        ("test/{} control/{}", {"train": "control test"}, 0),
    ],
)
def test_layouts(patterns, parts, unlabelled):
    assert layout_of(patterns) == (parts, unlabelled)


@pytest.mark.parametrize(
    "patterns", ["a/{}", "IMG_{}.jpg DSC_{}.jpg", "train/{} test/{}", "train/a/{} val/a/{}"]
)
def test_two_classes_are_needed(patterns):
    with pytest.raises(CourseError, match="two classes"):
        layout_of(patterns)


@given(st.lists(st.integers(3, 60), min_size=2, max_size=4))
def test_every_class_gets_its_share_of_every_part(counts):
    groups = [[Photo(None, "", c, f"{n}-{c}")] for c, k in enumerate(counts) for n in range(k)]
    parts = deal(groups, ["validation", "test"], {})
    assert parts == deal(groups[::-1], ["validation", "test"], {})
    assert sum(map(len, parts.values())) == sum(counts)
    for (label, count), part in itertools.product(enumerate(counts), ["validation", "test"]):
        held = sum(photo.label == label for photo in parts[part])
        assert held >= 1 and abs(held - 0.15 * count) < 1


@pytest.mark.parametrize(
    ("splits", "expected"),
    [("train", [12, 4, 4]), ("train val", [20, 20, 0]), ("train test", [16, 4, 20])],
)
def test_given_splits_are_kept_and_validation_is_carved(root, fill, splits, expected):
    fill(*(f"{split}/{label}" for split in splits.split() for label in "ab"))
    assert sizes(read_photos(root)) == expected


def test_a_photo_keeps_its_split_when_renamed_or_joined(root, fill, tmp_path):
    fill("a", "b")
    saved = tmp_path / "split.json"
    before = read_photos(root, known_split=saved)
    saved.write_text(before.split_json())
    before.test[0].path.rename(before.test[0].path.with_name("renamed.jpg"))
    fill("a", "b", count=30)
    after = read_photos(root, known_split=saved)
    assert places(before).items() <= places(after).items()
    assert not places(before).items() <= places(read_photos(root)).items()
    assert sizes(after) == [56, 12, 12]


@pytest.mark.parametrize(("content", "message"), [("[", "damaged"), ('{"format": 9}', "newer")])
def test_an_unusable_split_file_is_not_ignored(root, fill, tmp_path, content, message):
    fill("a", "b", count=1)
    (tmp_path / "split.json").write_text(content)
    with pytest.raises(CourseError, match=message):
        read_photos(root, known_split=tmp_path / "split.json")


def test_damage_is_named_and_clutter_is_not(root, fill):
    fill("a", "b", ".ipynb_checkpoints", "__MACOSX/a")
    (root / "later").mkdir()
    for name in ["LICENSE", "sample_submission.csv", "a/Thumbs.db", "a/._0.jpg", "b/notes.txt"]:
        (root / name).write_text("text")
    (root / "a/cut.jpg").write_bytes((root / "a/0.jpg").read_bytes()[:1000])
    files = sorted(root.rglob("*"))
    photos = read_photos(root)
    assert photos.counts == {"a": 10, "b": 10}
    assert list(photos.skipped) == ["a/cut.jpg", "b/notes.txt"]
    assert photos.warnings == ["The folder later has no usable photos, and is left out."]
    assert "a/cut.jpg is damaged" in photos.describe() and str(root) not in photos.describe()
    assert sorted(root.rglob("*")) == files


def test_links_are_followed_but_not_round_a_loop(root, fill, tmp_path):
    fill("a", "b")
    try:
        (root / "b").symlink_to((root / "b").rename(tmp_path / "elsewhere"))
    except OSError:
        pytest.skip("this system does not allow links")
    (root / "a/up").symlink_to(root)
    (root / "a/gone.jpg").symlink_to(root / "nothing")
    photos = read_photos(root)
    assert (photos.counts, list(photos.skipped)) == ({"a": 10, "b": 10}, ["a/gone.jpg", "a/up"])


def test_resized_copies_stay_in_one_split(root, fill):
    fill("a", "b", count=20)
    for file in list(root.glob("*/*.jpg")):
        with Image.open(file) as image:
            image.resize((101, 87)).save(file.with_suffix(".webp"), quality=90)
    photos = read_photos(root)
    assert sizes(photos) == [56, 12, 12]
    for part in photos.parts.values():
        assert len({photo.path.stem for photo in part}) == len(part) / 2


def test_a_copy_in_a_later_given_split_is_left_out(root, fill):
    fill("train/a", "train/b", "val/a", "val/b")
    shutil.copy(root / "train/a/0.jpg", root / "val/a/copy.jpg")
    with Image.open(root / "train/b/1.jpg") as image:
        image.save(root / "val/b/again.png")
    photos = read_photos(root)
    assert sizes(photos) == [20, 20, 0]
    assert "train/a/0.jpg, val/a/copy.jpg" in photos.warnings[0]
    assert "train/b/1.jpg, val/b/again.png" in photos.warnings[1]


def test_a_photo_under_two_classes_is_named_and_left_out(root, fill):
    fill("a", "b", count=11)
    shutil.copy(root / "a/0.jpg", root / "b/copy.jpg")
    photos = read_photos(root)
    assert photos.counts == {"a": 10, "b": 11}
    assert "different classes, and is left out: a/0.jpg, b/copy.jpg" in photos.warnings[0]


def test_frames_of_a_fixed_camera_are_all_kept_and_split(root, fill):
    fill("a", "b")
    with Image.open(root / "a/0.jpg") as image:
        for quality in range(80, 90):
            image.save(root / f"a/frame{quality}.jpg", quality=quality)
    photos = read_photos(root)
    assert sizes(photos) == [20, 5, 5]
    assert "11 photos look nearly alike" in photos.warnings[0]


def test_similar_digits_are_not_copies():
    images, labels = mnist.test_set()
    ones = np.stack([thumbnail(Image.fromarray(one)) for one in images[labels == 1, ..., 0]])
    assert len(set(match_thumbnails(ones))) == len(ones)


def test_few_photos_get_a_note_and_too_few_a_refusal(root, fill):
    fill("a", "b", count=1)
    with pytest.raises(CourseError, match="too few"):
        read_photos(root)
    fill("a", "b", count=2)
    photos = read_photos(root)
    assert sizes(photos) == [2, 2, 2]
    assert "a (3), b (3)" in photos.warnings[0]


def zipped(root, rename=str):
    with zipfile.ZipFile(root.with_suffix(".zip"), "w") as archive:
        for file in sorted(root.rglob("*.jpg")):
            archive.writestr(rename(file.relative_to(root.parent).as_posix()), file.read_bytes())
    return root.with_suffix(".zip")


def test_zip_names_from_windows_and_macos(root, fill):
    fill("crXXXme", "b")
    archive = zipped(root, lambda name: name.replace("/", "\\"))
    unflagged = unicodedata.normalize("NFD", "crème").encode()
    archive.write_bytes(archive.read_bytes().replace(b"crXXXme", unflagged))
    assert read_photos(archive).counts == {"b": 10, "crème": 10}


def test_an_unpacked_zip_is_never_stale_or_damaged(root, fill):
    fill("a", "b")
    read_photos(zipped(root)).train[0].path.write_bytes(b"")
    assert read_photos(zipped(root)).counts == {"a": 10, "b": 10}
    fill("b", count=1)
    assert read_photos(zipped(root)).counts == {"a": 10, "b": 11}


def test_bad_zips_are_refused_and_leave_nothing(root, fill, tmp_path):
    fill("a", "b", count=2)
    outside = zipped(root, lambda name: f"../{name}").read_bytes()
    good = zipped(root).read_bytes()
    locked = bytearray(good)
    locked[good.index(b"PK\1\2") + 8] |= 1
    for message, content in [
        ("outside its folder", outside),
        ("password", locked),
        ("cut short", good[:-200]),
        ("damaged", good.replace(b"JFIF", b"XXXX")),
    ]:
        (tmp_path / "bad.zip").write_bytes(content)
        with pytest.raises(CourseError, match=message):
            read_photos(tmp_path / "bad.zip")
    assert not list((tmp_path / "cache").rglob("*.jpg"))


@pytest.mark.parametrize(
    ("module", "limit"), [(archives, "MAX_FILES"), (archives, "MAX_BYTES"), (scanning, "MAX_FILES")]
)
def test_limits(root, fill, monkeypatch, module, limit):
    fill("a", "b", count=2)
    monkeypatch.setattr(module, limit, 3)
    with pytest.raises(CourseError, match="more than"):
        read_photos(zipped(root))


def test_inspect(root, fill, capsys):
    fill("train/猫", "train/=b", "val/猫", "val/=b")
    (root / "val/猫/empty.jpg").touch()
    assert main(["inspect", "--json", str(root)]) == 0
    assert json.loads(capsys.readouterr().out) == {
        "classes": {"=b": 20, "猫": 20},
        "splits": {"train": 20, "validation": 20},
        "unlabelled": 0,
        "skipped": ["val/猫/empty.jpg"],
        "reasons": {"val/猫/empty.jpg": "is empty."},
        "warnings": [],
    }
    assert main(["inspect", str(root / "nowhere")]) == 1
    assert "no folder or zip" in capsys.readouterr().err
