"""Puts people's file and class names into messages."""

from collections.abc import Iterable


def listed(names: Iterable[str], separator: str = ", ") -> str:
    names = list(names)
    shown = separator.join(names[:4]) + (f" and {len(names) - 4:,} more" if names[4:] else "")
    return printable(shown)


def printable(text: str) -> str:
    """Control characters in a name would steer the terminal, and undecodable bytes do not print."""
    return "".join("?" if c < " " or "\ud800" <= c <= "\udfff" else c for c in text)
