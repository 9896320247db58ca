"""Works out whose a submission is."""

import re
from collections.abc import Collection
from pathlib import Path

_EXPORTED_NAMES = [
    r"(.+)_\d+_assignsubmission_",  # Moodle
    r".+_([^_]+)_attempt_\d{4}-",  # Blackboard
    r"\d+-\d+ - (.+?) - .*\b20\d\d\b.*\d\d:?_?\d",  # Brightspace, which adds a date and time
    r"([^_]+)_(?:LATE_|late_)?(?!20\d\d_)\d{3,}_\d{3,}_",  # Canvas: two ids, and not a year
]
_GAPS = " _.-"
# What people call files and folders when they do not call them after a person.
_FILLER = re.compile(
    r"(?:[ _.-]|(?:answer|assignment|attempt|copy|download|draft|exercise|export|file|final|fixed"
    r"|home|hw|inbox|ipynb|lab|late|lesson|my|new|notebook|old|solution|solved|(?:re)?submission"
    r"|untitled|version|week|work)s?|(?:class|group|project|section)(?:[ _-]\w\b)?"
    r"|v?\d\d?(?!\d))*+",
    re.I,
)


def _additions(titles: Collection[str]) -> re.Pattern[str]:
    """Finds a lesson's name, and what Colab and browsers add to the name of a copy."""
    longest_first = sorted(titles, key=len, reverse=True)
    spelled = "|".join("[ _-]".join(map(re.escape, title.split("_"))) for title in longest_first)
    title = rf"(?<![^\W_])(?P<title>{spelled})(_assignment)?(-\d$)?(?![^\W_])"
    return re.compile(rf"{title}|^Copy of |\(\d+\)|-Copy\d+|\.ipynb", re.I)


def exported_name(file: Path) -> str | None:
    """The name that a learning platform put into a path."""
    matches = (re.match(pattern, part) for part in file.parts for pattern in _EXPORTED_NAMES)
    return next((match[1] for match in matches if match), None)


def student_name(
    file: Path, typed: str, notebooks: Collection[Path], titles: Collection[str]
) -> str:
    """From the platform, else from inside the notebook, else from the file's or folder's name."""
    if name := exported_name(file) or typed:
        return name
    additions = _additions(titles)
    parts = [additions.sub("", part).strip(_GAPS) for part in (*file.parent.parts, file.stem)]
    *folders, own = ("" if _FILLER.fullmatch(part) else part for part in parts)
    folder = "/".join(filter(None, folders))
    if not (own and folder):
        # "group 3" may be all that tells submissions apart.
        return own or folder or "/".join(filter(None, parts)) or file.stem
    others = [other for other in notebooks if other != file]
    namesakes = sum(other.name == file.name for other in others)
    if own == folder or 2 * namesakes > len(others):  # most of the class chose this file name
        return folder
    beside_title = any(match["title"] for match in additions.finditer(file.stem))
    if not namesakes and (beside_title or any(other.parent == file.parent for other in others)):
        return own
    return f"{folder}/{own}"  # either could be the person
