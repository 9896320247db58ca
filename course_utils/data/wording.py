"""Puts people's file and class names into messages."""

from collections.abc import Iterable
from pathlib import Path


def listed(names: Iterable[str], separator: str = ", ") -> str:
    names = list(names)
    shown = separator.join(names[:4]) + (f" and {len(names) - 4:,} more" if names[4:] else "")
    return printable(shown)


def not_found(kind: str, path: Path) -> str:
    """Say that a path leads nowhere, and name the usual mistakes in pasting one."""
    message = f"There is no {kind} at {printable(str(path.absolute()))}."
    # In "C:\new\table" without an r, Python reads a line break and a tab.
    if printable(str(path)) != str(path):
        return message + ' For a Windows path, put an r before the quotes: r"C:\\...".'
    if str(path).startswith('"'):
        return message + " The path has a second pair of quotes. Remove one pair."
    return message


def printable(text: str) -> str:
    """Control characters in a name would steer the terminal, and undecodable bytes do not print."""
    return "".join("?" if c < " " or "\ud800" <= c <= "\udfff" else c for c in text)
