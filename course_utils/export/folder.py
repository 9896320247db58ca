"""Writes an export into a folder that the learner may edit, add to, or keep in git."""

import hashlib
import json
import shutil
from collections.abc import Mapping
from pathlib import Path

from course_utils.runtime import CourseError, paths
from course_utils.runtime.files import drafted, place_in_previous, workspace

RECORD = "exported.json"  # the checksum of each file as it was written, to tell ours from theirs
MODEL = "model.tflite"


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _in_the_way(folder: Path, name: str) -> CourseError:
    return CourseError(
        f"{paths.shown(folder / name)} is your own file, or you have changed it, so nothing was "
        "written. Rename or delete it, or choose another folder."
    )


def _read_record(folder: Path) -> dict[str, str]:
    try:
        facts = json.loads((folder / RECORD).read_bytes())
        # An export that was killed had placed only some of the files that it announced.
        announced = facts.get("writing", {}).items()
        placed = {name: new for name, new in announced if _found(folder / name) == new}
        return dict(facts["sha256"]) | placed
    except FileNotFoundError:
        return {}
    except (ValueError, KeyError, TypeError, AttributeError):
        raise _in_the_way(folder, RECORD) from None


def _found(file: Path) -> str | None:
    return digest(file.read_bytes()) if file.exists() else None


def with_edits(folder: Path, files: Mapping[str, bytes]) -> dict[str, bytes]:
    """The files as `write_files` will leave them: an edit stays unless there is new content."""
    record = _read_record(folder) if folder.is_dir() else {}
    kept = (name for name in files if record.get(name) == digest(files[name]))
    return {**files, **{n: (folder / n).read_bytes() for n in kept if (folder / n).is_file()}}


def _keep_a_copy(folder: Path) -> None:
    """A copy and not a move, so that the learner's .git and own files stay where they are."""
    kept = place_in_previous(folder)
    with drafted(kept) as draft:
        shutil.copytree(folder, draft, symlinks=True, ignore=shutil.ignore_patterns(".*"))
    print(f"The earlier version of {folder.name} is kept in {paths.shown(kept.parent)}")


def write_files(folder: str | Path, files: Mapping[str, str | bytes]) -> Path:
    """Replace what an earlier export wrote, and nothing else.

    An edited file stays. If it stands in the way of new content, nothing at all is written.
    A lesson's app that gets another model is first copied to previous/.
    """
    folder = paths.typed(folder)
    if folder.is_file():
        raise CourseError(f"{paths.shown(folder)} is a file. An export needs a folder.")
    with workspace(folder / RECORD) as work:
        record = _read_record(folder)
        writing: dict[str, str] = {}
        edited = []
        # Drafts first, so that a full disk leaves the earlier export whole.
        for name, given in files.items():
            content = given.encode() if isinstance(given, str) else given
            new, last, found = digest(content), record.get(name), _found(folder / name)
            if found is None or (last and found in (last, new)):
                (work / str(len(writing))).write_bytes(content)
                writing[name] = new
            elif new == last:
                edited.append(name)
            else:
                raise _in_the_way(folder, name)
        earlier_model = _found(folder / MODEL)
        replaces_model = earlier_model and earlier_model != writing.get(MODEL, earlier_model)
        if replaces_model and paths.output().resolve() in folder.resolve().parents:
            _keep_a_copy(folder.resolve())

        def note(**facts: dict[str, str]) -> None:
            (work / RECORD).write_text(json.dumps(facts, indent=1))
            (work / RECORD).replace(folder / RECORD)

        note(sha256=record, writing=writing)
        for number, name in enumerate(writing):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (work / str(number)).replace(folder / name)
        note(sha256=record | writing)
    if edited:
        print(f"Kept your changes to {', '.join(edited)}. Delete a file to get the original back.")
    return folder
