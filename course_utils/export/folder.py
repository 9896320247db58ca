"""Writes an export into a folder that the learner may edit, add to, or keep in git."""

import hashlib
import json
import tempfile
from collections.abc import Mapping
from pathlib import Path

from course_utils.runtime import CourseError, paths

RECORD = "exported.json"  # the checksum of each file as it was written, to tell ours from theirs


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _in_the_way(folder: Path, name: str) -> CourseError:
    return CourseError(
        f"{paths.shown(folder / name)} is your own file, or you have changed it, so nothing was "
        "written. Rename or delete it, or choose another folder."
    )


def _read_record(folder: Path) -> dict[str, str]:
    try:
        return dict(json.loads((folder / RECORD).read_bytes())["sha256"])
    except FileNotFoundError:
        return {}
    except (ValueError, KeyError, TypeError):
        raise _in_the_way(folder, RECORD) from None


def write_files(folder: str | Path, files: Mapping[str, str | bytes]) -> Path:
    """Replace what an earlier export wrote, and nothing else.

    An edited file stays. If it stands in the way of new content, nothing at all is written.
    """
    folder = Path(folder).expanduser()
    if folder.is_file():
        raise CourseError(f"{paths.shown(folder)} is a file. An export needs a folder.")
    record = _read_record(folder)
    changed, edited = {}, []
    for name, given in files.items():
        content = given.encode() if isinstance(given, str) else given
        new, last = digest(content), record.get(name)
        found = digest((folder / name).read_bytes()) if (folder / name).exists() else None
        if found is None or (last and found in (last, new)):
            record[name] = new
            if found != new:
                changed[name] = content
        elif new == last:
            edited.append(name)
        else:
            raise _in_the_way(folder, name)
    changed[RECORD] = json.dumps({"sha256": record}, indent=1).encode()

    folder.mkdir(parents=True, exist_ok=True)
    # Drafts first, so that a full disk leaves the earlier export whole.
    with tempfile.TemporaryDirectory(prefix=".writing-", dir=folder) as drafts:
        for number, content in enumerate(changed.values()):
            Path(drafts, str(number)).write_bytes(content)
        for number, name in enumerate(changed):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            Path(drafts, str(number)).replace(folder / name)
    if edited:
        print(f"Kept your changes to {', '.join(edited)}. Delete a file to get the original back.")
    return folder
