"""Deals photos into train, validation and test, and reads and writes split.json."""

import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from course_utils.data.layouts import PARTS
from course_utils.runtime import CourseError, paths

FORMAT = 1
HELD_OUT_SHARE = 0.15


@dataclass(frozen=True)
class Photo:
    path: Path
    name: str  # below the folder that was given, with forward slashes
    label: int
    digest: str  # SHA-256 of the file


def by_name(photo: Photo) -> str:
    """A key that sorts 2.jpg before 10.jpg."""
    return re.sub(r"\d+", lambda number: number[0].zfill(12), photo.name)


def saved_split(name: str) -> Path:
    """Where the model of that name keeps its split, whether or not it has been saved yet."""
    # Vowel signs, as in Hindi and Thai, are marks, which \w does not match.
    plain = "".join(c for c in name if not unicodedata.category(c).startswith("M"))
    if not re.fullmatch(r"\w([\w .-]{0,60}\w)?", plain) or name.lower() in ("digits", "previous"):
        raise CourseError(
            f"{name!r} cannot name a project. Use letters, digits, spaces and hyphens, as in "
            '"my-plants". The course itself uses "digits" and "previous".'
        )
    return paths.models() / name / "split.json"


def split_text(parts: Mapping[str, Sequence[Photo]]) -> str:
    digests = {part: sorted(photo.digest for photo in parts[part]) for part in PARTS}
    return json.dumps({"format": FORMAT, **digests}, indent=1) + "\n"


def read_split(path: Path | None) -> dict[str, str]:
    """The part that each digest was in. With no file, nothing is known."""
    if path is None or not Path(path).exists():
        return {}
    try:
        saved = json.loads(Path(path).read_bytes())
        if saved["format"] > FORMAT:
            raise CourseError(f"{path} was saved by a newer version. Please update the course.")
        return {digest: part for part in PARTS for digest in saved[part]}
    except (ValueError, KeyError, TypeError):
        raise CourseError(f"{path} is damaged. Delete it to split the photos again.") from None


def split(
    groups: Sequence[Sequence[Photo]], given: Mapping[Photo, str], known: Mapping[str, str]
) -> list[list[Photo]]:
    """Train, validation and test. Those that were not given are taken from the training photos."""
    present = set(given.values())
    held_out = [] if "validation" in present else [p for p in PARTS[1:] if p not in present]
    parts = defaultdict(list, deal([g for g in groups if given[g[0]] == "train"], held_out, known))
    for group in groups:
        if given[group[0]] != "train":
            parts[given[group[0]]] += group
    return [sorted(parts[part], key=lambda photo: photo.name) for part in PARTS]


def deal(
    groups: Sequence[Sequence[Photo]], held_out: Sequence[str], known: Mapping[str, str]
) -> dict[str, list[Photo]]:
    """Give each held-out part its share of every class, and train the rest.

    A group stays together. Digests set the order, so names, dates and seeds change nothing.
    """
    parts: dict[str, list[Photo]] = {part: [] for part in ("train", *held_out)}
    by_class = defaultdict(list)
    for group in sorted(groups, key=lambda group: min(photo.digest for photo in group)):
        by_class[min(photo.label for photo in group)].append(group)
    for members in by_class.values():
        for group, part in zip(members, _places(members, held_out, known), strict=True):
            parts[part] += group
    return parts


def _places(
    groups: Sequence[Sequence[Photo]], held_out: Sequence[str], known: Mapping[str, str]
) -> list[str]:
    """The part for each group of one class."""
    order = ("train", *held_out)
    before = [{known.get(photo.digest) for photo in group} for group in groups]
    places = [next((part for part in order if part in parts), "") for parts in before]
    sizes: Counter[str] = Counter()
    for group, place in zip(groups, places, strict=True):
        sizes[place] += len(group)
    share = max(1, int(HELD_OUT_SHARE * sizes.total() + 0.5))
    for index, group in enumerate(groups):
        if not places[index]:
            fits = (part for part in held_out if sizes[part] + len(group) <= share)
            places[index] = min(fits, key=sizes.__getitem__, default="train")
            sizes[places[index]] += len(group)
    # Only a part that would lack the class altogether makes a photo move.
    for part in order:
        fullest, count = Counter(places).most_common(1)[0]
        if part not in places and (count > 1 or part == "train"):
            movable = (index for index, place in enumerate(places) if place == fullest)
            places[min(movable, key=lambda index: len(groups[index]))] = part
    return places
