import io
import itertools
import json
import shutil
import tarfile
import time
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
from course_utils.data.photos import labels_of, read_photos
from course_utils.data.splits import Photo, deal, saved_split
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


@pytest.mark.parametrize(
    ("patterns", "words"),
    [
        ("anna/rock/{} anna/paper/{} ben/rock/{} ben/paper/{}", r"paper, rock.*anna, ben"),
        ("train/x/a/{} train/x/b/{} train/y/a/{} train/y/b/{} test/{}", r"a, b.*x, y"),
        ("car/{} train/day/{} train/night/{}", r"car, train.*day, night"),
        ("images/{} annotations/x{}", "do not look like classes"),
        ("Train_{}.jpg Test_{}.jpg", "look like splits"),
        ("positive_test/{} negative_test/{}", "If they are classes, rename them"),
    ],
)
def test_two_readings_are_both_named(patterns, words):
    with pytest.raises(CourseError, match=words):
        layout_of(patterns)


@pytest.mark.parametrize("cover", ["", "a/", "a/test/", "train/", "test/", "test/test/"])
def test_a_cover_picture_leaves_a_given_test_set_alone(cover):
    inside = cover.startswith("a/")
    folders = (
        "a/train a/test b/train b/test" if inside else "train/a train/b test/test/a test/test/b"
    )
    names = [f"{folder}/{n}.jpg" for folder in folders.split() for n in range(3)]
    layout = find_layout([*names, f"{cover}cover.jpg"])
    tested = {name for members in layout.parts["test"].values() for name in members}
    assert tested - {f"{cover}cover.jpg"} == {name for name in names if "test" in name}


def write_table(path, heading, row, files):
    """In `row`, {label} is "even" or "odd", after the number in the file's name."""
    lines = [heading] if heading else []
    for file in sorted(files):
        odd = int(file.stem) % 2
        facts = {"odd": odd, "even": 1 - odd, "third": int(file.stem) % 3}
        lines.append(row.format(file=file, label=["even", "odd"][odd], **facts))
    path.write_text("\n".join(lines) + "\n")


@pytest.mark.parametrize(
    ("name", "heading", "row"),
    [
        ("labels.csv", "id,kind", "{file.stem},{label}"),
        ("labels.csv", "", "{file.name};{label}"),
        ("labels.tsv", "\tpath\tage\tLabel", "{file.stem}\tC:\\x\\{file.name}\t{third}\t{label}"),
        ("train.csv", "image,class,class_name", "{file.name},{odd},{label}"),
        ("images/_classes.csv", "filename, even, odd", "{file.name}, {even}, {odd}"),
        ("images/metadata.jsonl", "", '{{"file_name": "{file.name}", "label": "{label}"}}'),
    ],
)
def test_classes_come_from_a_table(root, fill, name, heading, row):
    fill("images", count=20)
    write_table(root / name, heading, row, root.glob("*/*.jpg"))
    write_table(root / "sample_submission.csv", "id,label", "{file.stem},odd", root.glob("*/*.jpg"))
    photos = read_photos(root)
    assert photos.counts == {"even": 10, "odd": 10} and not photos.skipped
    assert all(int(photo.path.stem) % 2 == photo.label for photo in photos.for_learning)


def test_two_label_columns_of_one_name_are_refused(root, fill):
    fill("images", count=20)
    write_table(root / "x.csv", "file,label,label", "{file.name},{label},{third}", root.glob("*/*"))
    with pytest.raises(CourseError, match="two label columns"):
        read_photos(root)


def test_a_table_in_another_encoding_does_not_merge_classes(root, fill):
    fill("images", count=30)
    rows = [f"{n}.jpg,{['кот', 'пёс', 'рыба'][n % 3]}" for n in range(30)]
    (root / "labels.csv").write_text("\n".join(["file,label", *rows]), "cp1251")
    with pytest.raises(CourseError, match="CSV UTF-8"):
        read_photos(root)


@pytest.mark.parametrize("no_class", [{}, {"label": None}, {"label": []}, {"label": ["a", "b"]}])
def test_a_json_record_without_one_class_is_left_out(root, fill, no_class):
    fill("images", count=30)
    labels = [no_class, {"label": 0}, {"label": ["b"]}]
    records = [json.dumps({"file_name": f"{n}.jpg", **labels[n % 3]}) for n in range(30)]
    (root / "metadata.jsonl").write_text("\n".join(records))
    photos = read_photos(root)
    assert (photos.counts, len(photos.unlabelled)) == ({"0": 10, "b": 10}, 10)


def test_an_interrupt_does_not_wait_for_the_whole_folder(root, fill, monkeypatch):
    fill("a", "b", count=200)
    checked = []

    def interrupted(_title, names, **_):
        yield names[0]
        raise KeyboardInterrupt

    monkeypatch.setattr(scanning, "progress_bar", interrupted)
    monkeypatch.setattr(scanning, "_check", lambda path: checked.append(time.sleep(0.01)) or "bad")
    with pytest.raises(KeyboardInterrupt):
        read_photos(root)
    time.sleep(0.1)
    count = len(checked)
    time.sleep(0.1)
    assert len(checked) == count < 400


def test_tables_give_splits_by_their_names_or_folders(root, fill):
    fill("train", "train", "valid", "valid", "images", "images")
    for folder, table in (("train", "train/x"), ("valid", "valid/x"), ("images", "test")):
        files = root.glob(f"{folder}/*.jpg")
        write_table(root / f"{table}.csv", "file,label", "{file.name},{label}", files)
    photos = read_photos(root)
    folders = [{photo.path.parent.name for photo in part} for part in photos.parts.values()]
    assert folders == [{"train"}, {"valid"}, {"images"}]


def test_a_table_beside_class_folders(root, fill):
    fill("a", "b")
    files = list(root.glob("*/*.jpg"))
    for heading, row in (("file,label", "{odd}"), ("file,by,size", "{third},{label}")):
        write_table(root / "notes.csv", heading, "{file.name}," + row, files)
        assert read_photos(root).classes == ["a", "b"]
    write_table(root / "notes.csv", "file,by", "{file.name},x{third}", files)
    with pytest.raises(CourseError, match=r"folders \(a, b\), or those in notes.csv"):
        read_photos(root)
    for name, number in zip("ab", "12", strict=True):
        (root / name).rename(root / f"part_{number}")
    assert read_photos(root).classes == ["x0", "x1", "x2"]
    write_table(root / "notes.csv", "file,by,size", "{file.name},{third},{label}", files)
    with pytest.raises(CourseError, match="any of its columns by, size"):
        read_photos(root)


@pytest.mark.parametrize("place", ["{c}/{n}_mask.png", "{c}/{n}.png", "masks/{c}/{n}.jpg"])
def test_masks_are_not_photos(root, fill, place):
    fill("a", "b")
    for file in list(root.glob("*/*.jpg")):
        mask = np.zeros((130, 150), np.uint8)
        mask[20 : 50 + int(file.stem), 30:90] = 255
        target = root / place.format(c=file.parent.name, n=file.stem)
        target.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(mask).save(target)
    photos = read_photos(root)
    assert photos.counts == {"a": 10, "b": 10}
    assert "Masks of photos are left out (20)" in photos.warnings[0]


def test_a_class_called_mask_is_kept(root, fill):
    fill("mask", "no mask")
    for file in root.glob("no mask/*"):
        file.rename(file.with_stem(str(int(file.stem) - 1)))
    assert read_photos(root).counts == {"mask": 10, "no mask": 10}


def test_teachable_machines_project_and_its_zip_per_class(root, fill, tmp_path):
    fill("Class 1", "knife")
    project = zipped(root, lambda name: "-!-".join(name.split("/")[1:]))
    assert read_photos(project.rename(tmp_path / "x.tm")).counts == {"Class 1": 10, "knife": 10}
    for folder in root.iterdir():
        shutil.make_archive(tmp_path / "zips" / f"{folder.name}-samples", "zip", folder)
    both = shutil.make_archive(tmp_path / "both", "zip", tmp_path / "zips")
    for path in (tmp_path / "zips", both):
        assert read_photos(path).counts == {"Class 1": 10, "knife": 10}


@pytest.mark.parametrize("kind", ["tar", "gztar", "xztar"])
def test_tar_archives(root, fill, tmp_path, kind):
    fill("a", "b")
    archive = tmp_path / shutil.make_archive(tmp_path / "all", kind, root)
    assert read_photos(archive).counts == {"a": 10, "b": 10}
    archive.write_bytes(archive.read_bytes()[:20_001])
    with pytest.raises(CourseError, match="cut short"):
        read_photos(archive)


def test_a_damaged_zstandard_archive_gets_a_message(tmp_path):
    zstd = pytest.importorskip("compression.zstd")
    header = tarfile.TarInfo("a.jpg")
    header.size = 10**6
    (tmp_path / "all.tar").write_bytes(zstd.compress(header.tobuf() + bytes(500_000)) + b"?" * 9)
    with pytest.raises(CourseError, match="damaged"):
        archives.unpack(tmp_path / "all.tar", tmp_path / "unpacked")


def test_a_tar_archive_of_absolute_paths_is_unpacked_inside_its_folder(tmp_path):
    outside = tmp_path / "outside.jpg"
    with tarfile.open(tmp_path / "all.tar", "w") as tar:
        tar.addfile(tarfile.TarInfo(str(outside)), io.BytesIO())
    archives.unpack(tmp_path / "all.tar", tmp_path / "unpacked")
    assert len(list((tmp_path / "unpacked").rglob("outside.jpg"))) == 1
    assert not outside.exists()


def test_a_tar_archive_stays_in_its_folder(tmp_path):
    with tarfile.open(tmp_path / "bad.tar", "w") as tar:
        tar.addfile(tarfile.TarInfo("../outside.jpg"), io.BytesIO())
    with pytest.raises(CourseError, match="outside its folder"):
        read_photos(tmp_path / "bad.tar")


def test_pointers_and_pasted_paths_are_explained(root):
    root.mkdir()
    (root / "0.jpg").write_text("version https://git-lfs.github.com/spec/v1\n")
    with pytest.raises(CourseError, match="Git LFS pointer"):
        read_photos(root)
    with pytest.raises(CourseError, match="put an r before"):
        read_photos("D:\new\table")
    with pytest.raises(CourseError, match="second pair of quotes"):
        read_photos(f'"{root}"')
    with pytest.raises(CourseError, match="Give the folder of all the photos"):
        read_photos(root / "0.jpg")


def test_folds_are_stratified_and_keep_copies_together(root, fill):
    fill("a", "b")
    with Image.open(root / "a/0.jpg") as image:
        image.save(root / "a/copy.bmp")
    album = read_photos(root)
    photos = album.for_learning
    folds = album.folds(photos, 5)
    by_name = {photo.name: fold for photo, fold in zip(photos, folds, strict=True)}
    assert by_name["a/0.jpg"] == by_name["a/copy.bmp"]
    assert np.bincount(folds[labels_of(photos) == 1]).tolist() == [2] * 5


def test_a_lone_validation_folder_becomes_the_test_set(root, fill):
    fill("train/a", "train/b", "val/a", "val/b")
    album = read_photos(root, need_test=True)
    assert sizes(album) == [16, 4, 20]
    assert all(photo.name.startswith("val/") for photo in album.test)
    assert labels_of(album.at_most(4).train).sum() == 2


@pytest.mark.parametrize(("folder", "part"), [("test", "test"), ("val", "validation")])
def test_a_given_split_of_nothing_but_copies_is_named(root, fill, folder, part):
    fill("train/a", "train/b")
    shutil.copytree(root / "train", root / folder)
    with pytest.raises(CourseError, match=f"The {part} set holds only copies"):
        read_photos(root, need_test=part == "test")


def test_a_class_with_only_test_photos_is_named(root, fill):
    fill("a/train", "a/test", "b/test", count=3)
    with pytest.raises(CourseError, match="no training photos of b"):
        read_photos(root)


def test_a_missing_class_is_traced_to_its_unusable_files(root, fill):
    fill("cats", count=3)
    (root / "dogs").mkdir()
    (root / "dogs/walk.mov").write_text("a video")
    with pytest.raises(CourseError, match=r"(?s)photos in dogs.*dogs/walk.mov is not an image"):
        read_photos(root)


def test_a_table_that_gives_no_classes_is_named(root, fill):
    fill("images")
    write_table(root / "labels.csv", "file,label", "{file.stem}.png,{label}", root.glob("*/*"))
    with pytest.raises(CourseError, match=r"classes are in labels.csv.*exact file names"):
        read_photos(root)


@pytest.mark.parametrize("outer", ["my submission", "plant test"])
def test_the_name_of_an_outer_folder_does_not_hide_a_table(root, fill, outer):
    fill(f"{outer}/images", count=20)
    files = list(root.rglob("*.jpg"))
    write_table(root / outer / "labels.csv", "file,label", "{file.name},{label}", files)
    assert read_photos(root).counts == {"even": 10, "odd": 10}


def test_a_table_of_test_photos_leaves_the_classes_to_the_folders(root, fill):
    fill("train/even", "train/odd")
    fill("test")
    write_table(root / "test.csv", "file,label", "{file.name},{label}", root.glob("test/*"))
    photos = read_photos(root)
    assert (photos.counts, len(photos.unlabelled)) == ({"even": 10, "odd": 10}, 10)


def test_an_empty_cell_does_not_cancel_a_split_column(root, fill):
    fill("images", count=20)
    parts = ["", *["train"] * 13, *["test"] * 6]
    rows = [f"{n}.jpg,{'ab'[n % 2]},{part}" for n, part in enumerate(parts)]
    (root / "labels.csv").write_text("\n".join(["file,label,split", *rows]))
    assert [int(photo.path.stem) for photo in read_photos(root).given_test] == [*range(14, 20)]


def test_an_earlier_split_holds_unless_it_cuts_a_series(root, fill, tmp_path):
    fill("a", "b", count=20)
    (tmp_path / "split.json").write_text((before := read_photos(root)).split_json())
    album = read_photos(root, known_split=tmp_path / "split.json")
    moved, twin = (next(p for p in part if p.label == 0) for part in (album.test, album.train))
    series = [hash(twin if photo == moved else photo) for photo in album.for_learning]
    after = album.keeping_together(album.for_learning, series)
    assert places(after) == places(before) | {moved.digest: "train"}


def test_only_a_given_test_set_is_not_learned_from(root, fill):
    fill("train/a", "train/b", "test/a", "test/b")
    album = read_photos(root)
    assert (len(album.for_learning), album.given_test) == (20, album.test)
    assert (
        album.keeping_together(album.for_learning, labels_of(album.for_learning)).test == album.test
    )
    assert len(read_photos(root / "train").for_learning) == 20


@pytest.mark.parametrize("name", ["../x", "a/b", "", "digits", "Previous", ".hidden"])
def test_a_project_name_is_a_plain_name(name):
    with pytest.raises(CourseError, match="cannot name a project"):
        saved_split(name)


def test_a_project_name_may_have_vowel_signs():
    assert saved_split("पौधे").parent.name == "पौधे"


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
