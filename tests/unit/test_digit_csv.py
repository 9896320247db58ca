import csv
import gzip
import json
import shutil

import numpy as np
import pytest

from course_tools.cli import main
from course_tools.spreadsheets import write_csv
from course_utils.data import digit_csv
from course_utils.data.digit_csv import is_table, read_digit_csv
from course_utils.runtime import CourseError

IMAGES = np.zeros((12, 28, 28), np.uint8)
IMAGES[:, 4:24, 4:24] = np.random.default_rng(0).integers(0, 256, (12, 20, 20))
LABELS = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 0]
NAMES = [f"pixel{i}" for i in range(784)]
BARE = [NAMES, *IMAGES.reshape(12, -1).tolist()]


def beside(name, values, rows):
    return [[value, *row] for value, row in zip([name, *values], rows, strict=True)]


def text(rows, separator=",", end="\n"):
    return "".join(separator.join(map(str, row)) + end for row in rows)


def scaled(factor):
    return beside("label", LABELS, [NAMES, *(IMAGES.reshape(12, -1) * factor).tolist()])


def changed(line, column, value):
    rows = [list(row) for row in KAGGLE]
    rows[line - 1][column - 1] = value
    return text(rows)


KAGGLE = beside("label", LABELS, BARE)
BY_NAME = np.argsort(KAGGLE[0])
LABELLED = {
    "kaggle": text(KAGGLE),
    "no header": text(KAGGLE[1:]),
    "label last": text([*row[1:], row[0]] for row in KAGGLE),
    "label last, no header": text([*row[1:], row[0]] for row in KAGGLE[1:]),
    "numbered header": text([range(785), *KAGGLE[1:]]),
    "label in another language": text(beside("Ziffer", LABELS, BARE)),
    "columns sorted as text": text([row[i] for i in BY_NAME] for row in KAGGLE),
    "index": text(beside("", range(12), KAGGLE)),
    "index, no header": text(beside("", range(12), KAGGLE)[1:]),
    "file names": text(beside("file", ["a.png"] * 12, KAGGLE)),
    "quoted": text([f'"{cell}"' for cell in row] for row in KAGGLE),
    "bom and crlf": "\ufeff" + text(KAGGLE, end="\r\n"),
    "bare cr and tabs": text(KAGGLE, "\t", "\r"),
    "spaces": text(KAGGLE[1:], " "),
    "title and empty rows": text([["Digits, 2024", *[""] * 784], *KAGGLE], end="\n,,\n\n"),
    "joined files": text([*KAGGLE[:5], KAGGLE[0], *KAGGLE[5:]]),
    "0 to 1": text(scaled(1 / 255)),
    "0.0 to 255.0": text(scaled(1.0)),
    "decimal commas": text(scaled(1 / 255), ";").replace(".", ","),
}
UNLABELLED = {
    "kaggle": text(BARE),
    "no header": text(BARE[1:]),
    "index": text(beside("", range(12), BARE)),
    "index, no header": text(beside("", range(12), BARE)[1:]),
    "numbered header": text([range(784), *BARE[1:]]),
}
REFUSED = {
    r"2 columns \(ImageId, Label\).*784": "ImageId,Label\n1,0\n",
    "first column or in the last": text([*row[:-1], row[0]] for row in KAGGLE[1:]),
    "line 2 has a label that is not": text([*row[1:], 10 * (row[0] == 1)] for row in KAGGLE[1:]),
    "never closed": changed(4, 785, '"0'),
    "is empty": "\n",
    "no rows": text(KAGGLE[:1]),
    "'n/a' on line 4, column 9": changed(4, 9, "n/a"),
    "line 3 has a pixel out of range": changed(3, 9, 256),
    "line 5 has a label that is not a digit": changed(5, 1, 24),
    "on line 13": text(KAGGLE)[:-100],
    "but 40 on line 1": text([KAGGLE[1][:40], *KAGGLE[2:]]),
    "only 783 pixels": text(row[:-1] for row in KAGGLE[1:]),
    "once too often": text(scaled(1 / 255**2)),
    "line 14 is almost black": text(KAGGLE + scaled(1 / 255)[1:]),
    "CSV UTF-8": text(KAGGLE).encode("utf-16"),
    "cut short": gzip.compress(text(KAGGLE).encode())[:-50],
}


def read(folder, content):
    (folder / "t.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return read_digit_csv(folder / "t.csv")


@pytest.mark.parametrize("form", LABELLED)
def test_every_form_gives_the_same_digits(tmp_path, form):
    images, labels = read(tmp_path, LABELLED[form])
    np.testing.assert_array_equal(images, IMAGES, strict=True)
    assert labels.tolist() == LABELS


@pytest.mark.parametrize("form", UNLABELLED)
def test_a_row_number_is_no_label(tmp_path, form):
    images, labels = read(tmp_path, gzip.compress(UNLABELLED[form].encode()))
    np.testing.assert_array_equal(images, IMAGES, strict=True)
    assert labels is None


@pytest.mark.parametrize("message", REFUSED)
def test_a_fault_is_named_and_no_row_is_dropped(tmp_path, message):
    with pytest.raises(CourseError, match=message):
        read(tmp_path, REFUSED[message])


@pytest.mark.parametrize("place", [(0, 0), (0, 1), (27, 26), (27, 27)])
@pytest.mark.parametrize("label_last", [False, True])
def test_ink_in_a_corner_does_not_move_the_labels(tmp_path, place, label_last):
    images = IMAGES.copy()
    images[(3, *place)] = 200
    columns = [LABELS, images.reshape(12, -1)]
    found, labels = read(tmp_path, text(np.column_stack(columns[:: -1 if label_last else 1])))
    np.testing.assert_array_equal(found, images, strict=True)
    assert labels.tolist() == LABELS


def test_the_size_limit_counts_unpacked_text(tmp_path, monkeypatch):
    monkeypatch.setattr(digit_csv, "MAX_CHARACTERS", 20_000)
    with pytest.raises(CourseError, match="Split it"):
        read(tmp_path, gzip.compress(text(KAGGLE).encode()))


def test_a_zipped_table_and_a_pasted_path_are_explained(tmp_path):
    (tmp_path / "train.csv").write_text(text(KAGGLE))
    archive = shutil.make_archive(tmp_path / "train.csv", "zip", tmp_path, "train.csv")
    with pytest.raises(CourseError, match="Unpack it"):
        read_digit_csv(archive)
    with pytest.raises(CourseError, match="put an r before"):
        read_digit_csv("D:\train.csv")


def test_tables_are_told_from_images_and_archives():
    names = ["a.CSV", "a.csv.gz", "a.png", "a.zip", "a.tar.gz"]
    assert [name for name in names if is_table(name)] == names[:2]


def test_inspect_counts_rows_and_labels(tmp_path, capsys):
    read(tmp_path, text(KAGGLE))
    assert main(["inspect", "--json", str(tmp_path / "t.csv")]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert (facts["rows"], facts["classes"]["5"], facts["pixel_sum"]) == (12, 3, IMAGES.sum())


def test_written_text_stays_text(tmp_path):
    write_csv(tmp_path / "out.csv", ["=a", "猫"], [["@b", -1], ["\t+c", "d,\ne"]])
    with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as file:
        assert list(csv.reader(file)) == [["\ufeff'=a", "猫"], ["'@b", "-1"], ["'\t+c", "d,\ne"]]
