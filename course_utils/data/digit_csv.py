"""Reads tables with one 28x28 digit a row, such as Kaggle's train.csv and test.csv."""

import csv
import gzip
import io
import re
import zlib
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from course_utils.data.wording import not_found
from course_utils.runtime import CourseError, paths

PIXELS = 28 * 28
MAX_CHARACTERS = 1_000_000_000
# Workbooks are routed here too, to be told how to save them.
SUFFIXES = (".csv", ".tsv", ".txt", ".gz", ".xlsx", ".xls", ".ods")
_SEPARATORS = ",;\t| "
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
_LABEL_NAME = re.compile(r"(true.?|class.?|digit.?)?(labels?|class|digit|target|y)")
_INDEX_NAME = re.compile(r"|unnamed.*|(image|row)?.?(id|index|idx)|row")
_NEEDED = f"A digit table needs {PIXELS} pixel columns (28 x 28), and may have a label column too."

Lines = dict[int, str]  # by line number


class _Fault(Exception):
    """What is wrong with the table, to follow the file's name."""


def is_table(path: Path | str) -> bool:
    name = Path(path).name.lower()
    return name.endswith(SUFFIXES) and not name.endswith(".tar.gz") and not Path(path).is_dir()


def read_digit_csv(path: Path | str) -> tuple[NDArray[np.uint8], NDArray[np.uint8] | None]:
    """Return images of shape (n, 28, 28) from 0 to 255, and their labels if the table has any."""
    path = paths.typed(path)
    try:
        lines = _read_lines(path)
        separator = _separator(lines)
        header, rows = _header_and_rows(lines, separator)
        pixels, labels = _columns(header, rows, separator)
        images = _scaled(pixels, rows).reshape(-1, 28, 28)
        if labels is None:
            if 1 < pixels[:, 0].max() <= 9 and not pixels[:, 1].any():
                raise _Fault(f"seems to have labels and only {PIXELS - 1} pixels. {_NEEDED}")
            return images, None
        _refuse(~_is_digit(labels), rows, "has a label that is not a digit from 0 to 9.")
        return images, labels.astype(np.uint8)
    except (EOFError, zlib.error, gzip.BadGzipFile, csv.Error):
        raise CourseError(f"{path.name} is damaged or cut short. Download it again.") from None
    except OSError as error:
        raise CourseError(f"{path} cannot be read: {error.strerror}.") from None
    except _Fault as fault:
        raise CourseError(f"{path.name} {fault}") from None


def _read_lines(path: Path) -> Lines:
    """The lines that hold anything, without empty cells at their ends."""
    if not path.exists():
        raise CourseError(not_found("file", path))
    if path.suffix.lower() == ".zip":
        raise _Fault("is a zip archive. Unpack it, and give the CSV file in it.")
    with path.open("rb") as file:
        opener: Any = gzip.open if file.read(2) == b"\x1f\x8b" else open
    with opener(path, "rt", encoding="utf-8-sig", errors="replace") as file:
        text = file.read(1000)
        if "\0" in text:
            raise _Fault('is not UTF-8 text. In a spreadsheet, save it as "CSV UTF-8".')
        too_large = path.stat().st_size > MAX_CHARACTERS
        if too_large or len(text := text + file.read(MAX_CHARACTERS)) > MAX_CHARACTERS:
            raise _Fault(f"holds over {MAX_CHARACTERS / 1e9:g} GB of text. Split it into parts.")
    blank = _SEPARATORS + "\xa0\x1a"
    numbered = enumerate(text.split("\n"), 1)
    return {number: line.rstrip(blank) for number, line in numbered if line.strip(blank + '"')}


def _separator(lines: Lines) -> str:
    if not lines:
        raise _Fault(f"is empty. {_NEEDED}")
    sample = list(lines.values())[:50]
    most = {mark: max(line.count(mark) for line in sample) for mark in _SEPARATORS}
    # Commas may be decimal commas and spaces may be padding, so the others go first.
    wide = (mark for mark in ";\t|, " if most[mark] >= PIXELS - 1)
    return next(wide, max(",;\t|", key=most.__getitem__))


def _cells(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _header_and_rows(lines: Lines, separator: str) -> tuple[list[str] | None, Lines]:
    """Pass over any title, and tell a header from a first row of pixels."""
    sample = {number: _cells(lines[number], separator) for number in list(lines)[:50]}
    widest = max(sample.values(), key=len)
    if len(widest) < PIXELS:
        raise _wrong_columns(widest)
    # A title has few cells. A broken first row has many, and must not pass for one.
    first, cells = next(
        (number, cells)
        for number, cells in sample.items()
        if sum(map(bool, cells)) > 100 or sum(map(_is_number, cells)) > 5 or cells is widest
    )
    # pandas numbers columns that have no names, and no pixel is as large as the last of them.
    numbered = cells[-1] in ("783", "784", "785") and cells[-2] == str(int(cells[-1]) - 1)
    is_header = numbered or sum(map(_is_number, cells)) < sum(map(bool, cells)) / 2
    # Files that were joined end to end repeat their header.
    rows = {
        number: line
        for number, line in lines.items()
        if number >= first and not (is_header and line.lstrip("\ufeff") == lines[first])
    }
    if not rows:
        raise _Fault("has a header but no rows.")
    width = len(cells)
    for number, line in rows.items():
        plain = line.count(separator) + 1 == width
        if not plain and (found := len(_cells(line, separator))) != width:
            raise _Fault(
                f"has {found} column(s) on line {number}, but {width} on line {first}. "
                "Fix or delete the line that is wrong."
            )
    return cells if is_header else None, rows


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def _is_digit(values: NDArray[Any]) -> NDArray[np.bool_]:
    return np.isin(values, range(10))


def _wrong_columns(cells: list[str]) -> _Fault:
    shown = ", ".join(cell[:20] for cell in cells[:6]) + (", ..." if len(cells) > 6 else "")
    return _Fault(f"has {len(cells)} column{'s' * (len(cells) != 1)} ({shown}). {_NEEDED}")


def _columns(
    header: list[str] | None, rows: Lines, separator: str
) -> tuple[NDArray[Any], NDArray[Any] | None]:
    """Pixels and labels: by the columns' names where those tell, else by their places."""
    cells = header or _cells(next(iter(rows.values())), separator)
    names = [name.lower().lstrip("# ") for name in header or []]
    labelled = [i for i, name in enumerate(names) if _LABEL_NAME.fullmatch(name)]
    indexes = [i for i, name in enumerate(names) if _INDEX_NAME.fullmatch(name)]
    rest = [i for i in range(len(cells)) if i not in labelled + indexes]
    if len(labelled) > 1:
        raise _Fault(f"has {len(labelled)} columns that look like labels. Keep one of them.")
    pixels = _pixel_columns(names)
    if pixels is None and len(rest) == PIXELS:
        pixels = rest
    if pixels is not None:
        unknown = sorted(set(rest) - set(pixels))
        if not labelled and len(unknown) > 1:
            raise _Fault('has several columns that are not pixels. Name the label column "label".')
        values = _numbers(rows, separator, pixels + (labelled or unknown))
        has_labels = labelled or (unknown and not _counts_rows(values[:, -1]))
        return values[:, :PIXELS], values[:, -1] if has_labels else None
    if labelled or not PIXELS < len(rest) <= PIXELS + 2:
        raise _wrong_columns(cells)
    values = _numbers(rows, separator, rest)
    if len(rest) == PIXELS + 2 or _counts_rows(values[:, 0]):
        if (np.diff(values[:, 0]) <= 0).any():
            raise _wrong_columns(cells)
        values = values[:, 1:]
    if values.shape[1] == PIXELS:
        return values, None
    first, last = (
        _like_labels(values[:, 0], values[:, 1]),
        _like_labels(values[:, -1], values[:, -2]),
    )
    if all(first + last):
        raise _Fault(
            "could have its labels in the first column or in the last. "
            'Add a header line that names the right one "label".'
        )
    return (values[:, :-1], values[:, -1]) if last > first else (values[:, 1:], values[:, 0])


def _like_labels(column: NDArray[Any], neighbour: NDArray[Any]) -> tuple[bool, bool]:
    """Whether an end column stands out, which a corner pixel does not, and holds only digits."""
    return bool(column.any() and (column != neighbour).any()), bool(_is_digit(column).all())


def _pixel_columns(names: list[str]) -> list[int] | None:
    """The 784 columns named alike, as pixel0 or 1x1 are, in the order of their numbers."""
    shapes = [re.sub(r"\d+", "#", name) for name in names]
    for shape, count in Counter(shapes).items():
        if count == PIXELS:
            columns = [i for i in range(len(names)) if shapes[i] == shape]
            if shape.count("#") == 1:
                columns.sort(key=lambda i: int(re.sub(r"\D", "", names[i])))
            return columns
    return None


def _counts_rows(column: NDArray[Any]) -> bool:
    """Up to ten rows, 0, 1, 2 ... may as well be labels."""
    return bool(column.max() > 9 and len(column) > 1 and (np.diff(column) > 0).all())


def _numbers(rows: Lines, separator: str, columns: list[int]) -> NDArray[np.float32]:
    import pandas as pd  # slow to import, and `course predict` seldom needs it

    text = "\n".join(rows.values())
    text = text if separator == "," else text.replace(",", ".")
    options = {"sep": separator, "header": None, "usecols": columns, "skipinitialspace": True}
    read = partial(pd.read_csv, na_filter=False, **options)
    try:
        table = read(io.BytesIO(text.encode()), dtype=np.float32)[columns]
    except pd.errors.ParserError:
        table = pd.DataFrame()
    except ValueError:
        for part in read(io.BytesIO(text.encode()), dtype=str, chunksize=2000):
            bad = part.apply(pd.to_numeric, errors="coerce").isna().stack()
            if bad.any():
                row, column = bad.idxmax()
                raise _Fault(
                    f"has {part.loc[row, column]!r} on line {list(rows)[row]}, "
                    f"column {column + 1}, where there should be a number. Fix or delete that line."
                ) from None
        raise _Fault("cannot be read as numbers.") from None
    if len(table) != len(rows):
        raise _Fault("has a quotation mark that is never closed. Remove it.")
    return table.to_numpy()


def _refuse(bad_rows: Any, rows: Lines, fault: str) -> None:
    if bad_rows.any():
        raise _Fault(f"line {list(rows)[bad_rows.argmax()]} {fault}")


def _scaled(pixels: NDArray[Any], rows: Lines) -> NDArray[np.uint8]:
    brightest = pixels.max(axis=1)
    in_range = (pixels.min(axis=1) >= 0) & (brightest <= 255)
    _refuse(~in_range, rows, "has a pixel out of range. Pixels run from 0 to 255, or from 0 to 1.")
    if brightest.max() <= 1:
        pixels, brightest = pixels * 255, brightest * 255
    faint = (brightest > 0) & (brightest < 1.5)
    _refuse(faint, rows, "is almost black. Were its pixels divided by 255 once too often?")
    return pixels.round().astype(np.uint8, order="C")
