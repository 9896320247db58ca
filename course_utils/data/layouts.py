"""Works out from the photos' paths which class, and which given split, each belongs to."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from course_utils.data.wording import listed
from course_utils.runtime import CourseError

PARTS = ("train", "validation", "test")
_ROLES = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["val", "valid", "validate", "validation", "dev"], "validation"),
    **dict.fromkeys(["test", "testing", "tests", "eval"], "test"),
    **dict.fromkeys(["pred", "predict", "prediction", "unlabelled", "unlabeled"], "unlabelled"),
}
_FILLER = re.compile(r"(data|set|split|images|imgs|photos)+$")
_NUMBERED_NAME = re.compile(r"(\D+?)(?:[ ._-]+\(?\d.*|\d+\.\w+)")
_CAMERA_NAME = re.compile(
    r"_?(img|imgp|image|images|dsc\w?|pxl|p|pic|picture|photo|dji|gopr|mvimg|frame|download"
    r"|screen ?shot|whatsapp image)"
)
_NOT_CLASSES = {"images", "imgs", "jpegimages", "annotations"}
_TEACHABLE_MACHINE = "-!-"  # between the class and the number, in the names in its projects
_HOW = "Put the photos of each class in a folder of its own, such as photos/cats and photos/dogs."

Names = list[str]  # paths below the root, with forward slashes
Classes = dict[str, Names]


class TooFewClasses(CourseError):
    """The cause may lie in the files that were skipped, which only the caller knows."""


@dataclass
class Layout:
    parts: dict[str, Classes]  # all is under "train" when no splits are given
    unlabelled: Names = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


@dataclass
class _Folder:
    name: str
    photos: Names = field(default_factory=list)
    folders: dict[str, "_Folder"] = field(default_factory=dict)

    def everything(self) -> Names:
        return self.photos + [name for sub in self.folders.values() for name in sub.everything()]

    @property
    def role(self) -> str | None:
        return role_of(self.name)


def _words(name: str) -> list[str]:
    words = (_FILLER.sub("", word) for word in re.findall(r"[^\W\d_]+", name.lower()))
    return [word for word in words if word]


def role_of(name: str) -> str | None:
    """The split that a name such as Train, test1, seg_test or training_set may stand for."""
    return _ROLES.get(words[-1]) if (words := _words(name)) else None


def find_layout(names: Sequence[str]) -> Layout:
    root = _Folder("")
    for name in names:
        folder = root
        *steps, file = unicodedata.normalize("NFC", name).split("/")
        for step in steps + file.split(_TEACHABLE_MACHINE)[:-1]:
            folder = folder.folders.setdefault(step, _Folder(step))
        folder.photos.append(name)
    top = _unwrapped(root)
    layout = _given_splits(top) or _class_folders(top)
    classes = layout.parts["train"]
    if len(classes) > 1 and all(map(role_of, classes)):
        raise CourseError(
            f"{listed(classes)} look like splits, not classes. If they are classes, rename them. "
            f"Otherwise, at least two classes are needed. {_HOW}"
        )
    if len(classes) > 1 and (odd := [name for name in classes if name.lower() in _NOT_CLASSES]):
        raise CourseError(
            f"{listed(classes)} do not look like classes. If one of them holds all the photos, "
            f"give that folder. If {odd[0]} really is a class, rename it."
        )
    return completed(layout, names)


def completed(layout: Layout, names: Sequence[str]) -> Layout:
    """Require two classes, and list the photos that are in none."""
    if len(classes := layout.parts["train"]) < 2:
        found = f"only one was found ({listed(classes)})" if classes else "none was found"
        raise TooFewClasses(f"At least two classes are needed, but {found}. {_HOW}")
    placed = {n for part in layout.parts.values() for members in part.values() for n in members}
    layout.unlabelled = [name for name in names if name not in placed]
    return layout


def folder_layout(names: Sequence[str]) -> Layout | None:
    """The layout, if folders alone make it plain."""
    try:
        layout = find_layout(names)
    except CourseError:
        return None
    folders = {step for name in names for step in unicodedata.normalize("NFC", name).split("/")}
    return layout if folders >= layout.parts["train"].keys() else None


def _unwrapped(folder: _Folder) -> _Folder:
    """Step inside folders that only wrap another, with perhaps a cover picture beside it."""
    while len(folder.folders) == 1 and len(_by_file_name(folder.photos)) < 2:
        (inner,) = folder.folders.values()
        if len(folder.photos) >= len(inner.everything()):
            break
        folder = inner
    return folder


def _class_in_name(name: str) -> str | None:
    match = _NUMBERED_NAME.fullmatch(unicodedata.normalize("NFC", name.rpartition("/")[2]))
    return match[1] if match and not _CAMERA_NAME.fullmatch(match[1].lower()) else None


def _by_file_name(names: Names) -> Classes:
    """Classes from names such as cat.123.jpg, if nearly all are named so."""
    spellings: dict[str, str] = {}
    classes = defaultdict(list)
    for name in names:
        if label := _class_in_name(name):
            # Cat and cat are one class, but the letters A and a are two.
            key = label.casefold() if len(label) > 1 else label
            classes[spellings.setdefault(key, label)].append(name)
    shared = {label: members for label, members in classes.items() if len(members) > 1}
    return shared if sum(map(len, shared.values())) >= 0.9 * len(names) else {}


def _classes(folder: _Folder) -> Classes:
    # Many zips hold a second copy of the class folders in a folder beside them.
    subs = [sub for sub in folder.folders.values() if len(sub.folders.keys() & folder.folders) < 2]
    by_name = _by_file_name(folder.photos)
    in_classes = sum(len(sub.everything()) for sub in folder.folders.values() if not sub.role)
    if len(by_name) > 1 and (len(subs) < 2 or len(folder.photos) > in_classes):
        return by_name
    return {sub.name: sub.everything() for sub in subs}


def _require_one_reading(outer: list[_Folder]) -> None:
    """In anna/rock, anna/paper, ben/rock and ben/paper, either level could be the classes."""
    shared = set.intersection(*(set(sub.folders) for sub in outer)) if len(outer) > 1 else set()
    # Nobody's classes are splits or dates.
    inner = sorted(n for n in shared if not role_of(n) and not re.match(r"(19|20)\d\d", n))
    if len(inner) > 1:
        raise CourseError(
            f"The same folders ({listed(inner)}) are inside each of {listed(s.name for s in outer)}"
            ", so either level could be the classes. To use the inner folders, give just one "
            f"outer folder, such as {listed([outer[0].name])}, or merge the outer folders. To use "
            "the outer folders, move the photos up out of the inner ones."
        )


def _given_splits(top: _Folder) -> Layout | None:
    """A folder called train is a split only if it holds classes: it may be a class of vehicle."""
    splits = [sub for sub in top.folders.values() if sub.role]
    trains = [_classes(_unwrapped(sub)) for sub in splits if sub.role == "train"]
    trains = [classes for classes in trains if len(classes) > 1]
    if not trains or len(splits) < len(top.folders) / 2:
        if len(splits) == len(top.folders) and len({sub.role for sub in splits}) > 1:
            raise CourseError(
                f"The folders {', '.join(top.folders)} look like splits, but there is no train "
                "folder with at least two classes in it, such as train/cats and train/dogs."
            )
        return None
    if len(splits) == 1 and len(top.folders) > 1:
        raise CourseError(
            f"The classes could be {listed(top.folders)}. Or {splits[0].name} could be the "
            f"training set, with the classes {listed(trains[0])}. If {splits[0].name} is a class, "
            "rename its folder. If it is the training set, give the path of that folder."
        )
    layout = Layout({"train": defaultdict(list)})
    for sub in splits:
        if sub.role == "train":
            _require_one_reading(list(_unwrapped(sub).folders.values()))
    for classes in trains:
        for label, names in classes.items():
            layout.parts["train"][label] += names
    for sub in splits:
        if sub.role != "train":
            _add_held_out(layout, sub)
    return layout


def _class_folders(top: _Folder) -> Layout:
    classes = _classes(top)
    # Beside two classes or more, test is no class. Valid may be one, unless it holds classes.
    beside = [
        sub
        for sub in top.folders.values()
        if sub.role not in (None, "train")
        and (
            classes.keys() & sub.folders
            or (len(_words(sub.name)) == 1 and sub.role != "validation")
        )
    ]
    rest = {
        label: names for label, names in classes.items() if top.folders.get(label) not in beside
    }
    if len(rest) < 2:
        return Layout({"train": classes})
    layout = Layout({"train": rest})
    for sub in beside:
        _add_held_out(layout, sub)
    inner = [top.folders[label] for label in rest if label in top.folders]
    _require_one_reading(inner)
    if any(len({sub.role for sub in folder.folders.values()} & set(PARTS)) > 1 for folder in inner):
        for folder in inner:
            _add_splits_of_class(layout, folder)
    return layout


def _add_splits_of_class(layout: Layout, folder: _Folder) -> None:
    """As in cats/train and cats/test. What lies beside a train folder has no split."""
    splits = [sub for sub in folder.folders.values() if sub.role in PARTS]
    in_splits = {name for sub in splits for name in sub.everything()}
    loose = [name for name in folder.everything() if name not in in_splits]
    layout.parts["train"][folder.name] = [] if any(s.role == "train" for s in splits) else loose
    for sub in splits:
        part = layout.parts.setdefault(str(sub.role), {})
        part.setdefault(folder.name, []).extend(sub.everything())


def _add_held_out(layout: Layout, folder: _Folder) -> None:
    """Take the photos whose folder or file name gives one of the training classes."""
    if folder.role not in PARTS:
        return
    known = layout.parts["train"]
    spellings = {label.casefold(): label for label in known} | {label: label for label in known}

    def trained(label: str | None) -> str | None:
        return spellings.get(label or "") or spellings.get((label or "").casefold())

    inner = folder
    while len(inner.folders) == 1 and not any(map(trained, inner.folders)):
        (wrapped,) = inner.folders.values()
        if len(inner.photos) >= len(wrapped.everything()):
            break
        inner = wrapped
    labels = {name: _class_in_name(name) for name in inner.photos}
    labels |= {name: sub.name for sub in inner.folders.values() for name in sub.everything()}
    strangers: Counter[str] = Counter()
    for name, given in labels.items():
        if label := trained(given):
            layout.parts.setdefault(folder.role, {}).setdefault(label, []).append(name)
        elif given in inner.folders:
            strangers[given] += 1
    layout.warnings += [
        f"{folder.name} has {count} photos of {label}, a class with no training photos."
        for label, count in strangers.items()
    ]
