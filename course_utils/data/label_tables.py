"""Reads photos' classes from tables beside them, as from Kaggle, Hugging Face or Roboflow."""

import csv
import json
import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from course_utils.data.layouts import PARTS, Layout, folder_layout, role_of
from course_utils.data.wording import listed
from course_utils.runtime import CourseError

TABLES = (".csv", ".tsv", ".jsonl")
_LABEL = re.compile(r"(labels?|class(es)?|category|target|breed|species|diagnosis|dx)(.?name)?")
_SPLIT = ("split", "set", "subset", "data set", "dataset")
_MOST_BYTES = 10**8

Columns = dict[str, list[str]]


@dataclass
class _Table:
    name: str
    photos: list[str | None]  # the photo that each row names
    columns: Columns  # the others
    parts: list[str]  # each row's split, where a column gives it


def _cell(key: str, value: object) -> str:
    """A JSON value as text. Neither null nor a list of several labels is a class."""
    if isinstance(value, list) and _is_label(key):
        value = value[0] if len(value) == 1 else None
    return "" if value is None else str(value)


def _rows(path: Path) -> list[list[str]]:
    """No rows, for a file that is no table."""
    try:
        if path.stat().st_size > _MOST_BYTES:
            return []
        # Bytes that are not UTF-8 stay distinct, so that two classes cannot become one.
        lines = path.read_text("utf-8-sig", errors="surrogateescape").strip("\n").split("\n")
        if path.suffix.lower() == ".jsonl":
            records = [json.loads(line) for line in lines if line.strip()]
            keys = list({key: None for record in records for key in record})
            return [keys, *([_cell(key, record.get(key)) for key in keys] for record in records)]
        rows = csv.reader(lines, delimiter=max(",;\t", key=lines[0].count), skipinitialspace=True)
        return [[cell.strip() for cell in row] for row in rows if row]
    except (OSError, ValueError, LookupError, TypeError, AttributeError, csv.Error):
        return []


def _endings(path: str) -> list[str]:
    """a/b/c, b/c and c."""
    steps = unicodedata.normalize("NFC", path).replace("\\", "/").split("/")
    return ["/".join(steps[start:]) for start in range(len(steps))]


def _part_in(path: str) -> str | None:
    return next((role for step in path.split("/")[::-1] if (role := role_of(step))), None)


def _read_table(root: Path, name: str, index: dict[str, list[str]], count: int) -> _Table | None:
    """A table counts if one of its columns names the photos, with or without their extensions."""
    folder, part = posixpath.dirname(name), _table_part(name) or "train"

    def find(cell: str) -> list[str]:
        found = next((index[ending] for ending in _endings(cell) if ending in index), [])
        if len(found) > 1:
            found = [n for n in found if n.startswith(f"{folder}/")] or found
            found = [n for n in found if _part_in(posixpath.dirname(n)) == part] or found
        return found

    if len(rows := _rows(root / name)) < 2:
        return None
    cells = [[row[i] if i < len(row) else "" for row in rows] for i in range(len(rows[0]))]
    # Row numbers may match files such as 7.jpg too, so a column with extensions wins a tie.
    fits = [(len({c for c in set(column) if find(c)}), "." in column[-1]) for column in cells[:20]]
    if max(fits)[0] < max(2, min(len(rows) - 1, count) / 2):
        return None
    files = cells.pop(fits.index(max(fits)))
    start = 0 if find(files[0]) else 1
    matches = [find(cell) for cell in files[start:]]
    if start and any(_is_label(word) and rows[0].count(word) > 1 for word in rows[0]):
        raise CourseError(f"{name} has two label columns with the same name. Delete one of them.")
    columns = {c[0] if start else f"column {i + 2}": c[start:] for i, c in enumerate(cells)}
    splits = [columns.pop(key) for key in list(columns) if _is_split(key, columns[key])]
    # Numbers of rows, captions and the like differ from photo to photo, which classes do not.
    columns = {key: c for key, c in columns.items() if _is_label(key) or len(set(c)) < 0.8 * len(c)}
    if not columns:
        return None
    if doubtful := next((found for found in matches if len(found) > 1), None):
        raise CourseError(
            f"A row of {name} matches several photos: {listed(doubtful)}. "
            "Write each photo's folder in the table as well as its name."
        )
    photos = [found[0] if found else None for found in matches]
    return _Table(name, photos, columns, splits[0] if splits else [""] * len(photos))


def _table_part(name: str) -> str | None:
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", posixpath.basename(name))
    return next((role for word in words if (role := role_of(word))), None)


def _is_split(heading: str, cells: list[str]) -> bool:
    return heading.lower() in _SPLIT and all(map(role_of, set(cells) - {""}))


def _is_label(heading: str) -> bool:
    return bool(_LABEL.fullmatch(heading.lower()))


def _labels(columns: Columns) -> list[str] | None:
    """The column that is named as a label, or the only one, or a column of 0 and 1 per class."""
    named = [cells for heading, cells in columns.items() if _is_label(heading)]
    choices = named or list(columns.values())
    pairs = len(set(zip(*choices, strict=True)))
    if not named and len(choices) > 1 and {c for cells in choices for c in cells} <= {"0", "1"}:
        ticked = [
            [heading for heading, cell in zip(columns, row, strict=True) if cell == "1"]
            for row in zip(*choices, strict=True)
        ]
        return [classes[0] if len(classes) == 1 else "" for classes in ticked]
    if all(len(set(cells)) == pairs for cells in choices):  # such as a class's number and its name
        return min(choices, key=lambda cells: cells[0].isdigit())
    return None


def _entries(table: _Table, outer: str) -> Iterator[tuple[str, str, str]]:
    """Photo, part and class. The folder `outer` holds every photo, so it names no split."""
    if (labels := _labels(table.columns)) is None:
        raise CourseError(
            f"{table.name} lists the photos, but the class could be in any of its columns "
            f'{listed(table.columns)}. Keep the column that has the classes, and name it "label". '
            "If the table has no classes in it, move it out of the folder."
        )
    for photo, given, label in zip(table.photos, table.parts, labels, strict=True):
        if photo and label:
            folder = posixpath.dirname(photo).removeprefix(outer)
            part = role_of(given) or _table_part(table.name) or _part_in(folder)
            yield photo, part or "train", unicodedata.normalize("NFC", label)


def _layout_of(tables: Sequence[_Table], outer: str) -> Layout:
    labels, parts = defaultdict(set), defaultdict(set)
    for table in tables:
        for photo, part, label in _entries(table, outer):
            labels[photo].add(label)
            parts[photo].add(part)
    names = listed(table.name for table in tables)
    layout = Layout({"train": {}}, warnings=[f"The classes come from {names}."])
    for part in PARTS:
        for photo, (label, *others) in labels.items():
            # A table of all the photos may lie beside a table of the test photos.
            last = max(parts[photo].intersection(PARTS), key=PARTS.index, default=None)
            if last == part and not others and (part == "train" or label in layout.parts["train"]):
                layout.parts.setdefault(part, {}).setdefault(label, []).append(photo)
    if absent := sum(table.photos.count(None) for table in tables):
        layout.warnings.append(
            f"The photo is missing or unusable for {absent:,} row(s) of {names}."
        )
    return layout


def _groups(layout: Layout) -> set[frozenset[str]]:
    classes = defaultdict(set)
    for part in layout.parts.values():
        for label, names in part.items():
            classes[label].update(names)
    return set(map(frozenset, classes.values()))


def may_hold_labels(file: str) -> bool:
    name = posixpath.basename(file).lower()
    return name.endswith(TABLES) and "submission" not in name  # Kaggle's has made-up labels


def table_layout(root: Path, names: Sequence[str], files: Iterable[str]) -> Layout | None:
    """The classes that tables among `files` give the photos, unless folders give them instead."""
    files = [file for file in files if may_hold_labels(file)]
    index = defaultdict(list)
    for name in names if files else []:
        for ending in {*_endings(name), *_endings(posixpath.splitext(name)[0])}:
            index[ending].append(name)
    tables = [table for file in files if (table := _read_table(root, file, index, len(names)))]
    if not tables:
        return None
    folders, outer = folder_layout(names), posixpath.commonpath(names)
    if folders is None:
        return _layout_of(tables, outer)
    classes = list(folders.parts["train"])
    numbered = len({re.sub(r"\d+", "", name) for name in classes}) == 1  # part_1 and part_2
    # Beside class folders, a table of several other facts is not about classes.
    if not (tables := [t for t in tables if _labels(t.columns) or numbered]):
        return None
    layout = _layout_of(tables, outer)
    if not layout.parts["train"]:  # the tables list only test photos
        return None
    by_folder = {name: group for group in _groups(folders) for name in group}
    owners = [{by_folder.get(name) for name in group} for group in _groups(layout)]
    if len(owners) == len(classes) and all(len(owner) == 1 for owner in owners):
        return layout if len(layout.parts) > len(folders.parts) else None
    if numbered:
        return layout
    raise CourseError(
        f"The classes could be the folders ({listed(classes)}), or those in {tables[0].name} "
        f"({listed(layout.parts['train'])}). To use the folders, move the table somewhere else. "
        "To use the table, put all the photos in one folder."
    )
