"""Writes CSV files that are safe to open in a spreadsheet."""

import csv
from collections.abc import Iterable
from pathlib import Path


def _as_text(cell: object) -> object:
    """A leading apostrophe stops a spreadsheet from running text as a formula."""
    if isinstance(cell, Path):
        cell = str(cell)
    if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{cell}"
    return cell


def write_csv(path: Path | str, header: Iterable[object], rows: Iterable[Iterable[object]]) -> None:
    """Numbers stay numbers and text stays text. Excel needs the byte-order mark to read UTF-8."""
    with Path(path).open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        csv.writer(file).writerows(map(_as_text, row) for row in (header, *rows))
