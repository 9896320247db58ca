"""Reads a folder of submitted notebooks: whose each one is, and which lesson it answers."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from course_tools.authoring.markup import Exercise
from course_tools.authoring.sources import Lesson, lessons
from course_tools.grading.handouts import NAME_VARIABLE, exercises, handout
from course_tools.grading.students import exported_name, student_name
from course_utils.runtime import CourseError

MAX_BYTES = 100_000_000
_CLUTTER = re.compile(r"\..*|__MACOSX|thumbs\.db|desktop\.ini|gradebook.*(?<!ipynb)|~\$.*", re.I)
_FEEDBACK = re.compile(r"feedback(-\d+)?")
_DOCUMENTS = (".pdf", ".html", ".docx", ".py", ".zip")  # often handed in by mistake


@dataclass(frozen=True)
class Cell:
    id: str
    code: str

    def is_copy_of(self, other: "Cell") -> bool:
        return self.id == other.id or self.code == other.code

    def names(self, exercise: Exercise) -> bool:
        return any(f"{quote}{exercise.name}{quote}" in self.code for quote in "\"'")


@dataclass(frozen=True, eq=False)
class Submission:
    file: Path  # within the folder
    student: str
    lesson: Lesson | None
    cells: list[Cell]
    problem: str = ""


def code_cells(notebook: Any) -> list[Cell]:
    return [
        Cell(
            str(cell.get("id") or (cell.get("metadata") or {}).get("id", "")),  # Colab moves it
            "".join(cell["source"])
            .replace("\r\n", "\n")
            .rstrip()
            .encode(errors="replace")
            .decode(),
        )
        for cell in notebook["cells"]
        if cell["cell_type"] == "code"
    ]


@cache
def handed_out(lesson: Lesson) -> list[Cell]:
    """The code cells that a student starts from."""
    return code_cells(handout(lesson))


def typed(cells: list[Cell], variable: str) -> str | None:
    """The text that a student gave a variable, with or without quotes. No code is run."""
    line = rf"""^{variable} *=((?:".*?"|'.*?'|“.*?”|[^#\n])*)"""  # up to a comment
    values = [value for cell in cells for value in re.findall(line, cell.code, re.M)]
    texts = [" ".join(value.split()).strip(" \"'“”‘’")[:100] for value in values]
    return next((text for text in reversed(texts) if text.strip(".")), "") if texts else None


def _read(path: Path) -> tuple[list[Cell], Any]:
    """A notebook's code, and the name of the instructor's own assignment if it is one."""
    if path.suffix.lower() == ".zip":
        raise CourseError("a zip file, which must be unpacked first")
    if path.stat().st_size > MAX_BYTES:
        raise CourseError(f"larger than {MAX_BYTES // 1_000_000} MB")
    try:
        notebook = json.loads(path.read_bytes())
        return code_cells(notebook), (notebook.get("metadata") or {}).get("assignment")
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise CourseError("not a notebook, or a damaged one") from None


def _lesson_of(cells: list[Cell], label: Any, known: list[Lesson], wanted: Lesson | None) -> Lesson:
    def likeness(lesson: Lesson) -> tuple[int, int]:
        return (
            sum(any(cell.names(exercise) for cell in cells) for exercise in exercises(lesson)),
            sum(any(map(original.is_copy_of, cells)) for original in handed_out(lesson)),
        )

    scores = {lesson: likeness(lesson) for lesson in known}
    best = [lesson for lesson, score in scores.items() if score == max(scores.values())]
    if wanted:
        if label == wanted.name or (wanted in best and (scores[wanted][0] or not label)):
            return wanted
        raise CourseError(f"answers {label or best[0].name}, and not {wanted.name}")
    if label:
        raise CourseError(f"answers {label}, which needs --assignment and its source")
    if len(best) != 1 or not any(scores[best[0]]):
        raise CourseError("not one of the course's lessons")
    return best[0]


def _files(folder: Path, titles: list[str]) -> tuple[list[Path], set[Path]]:
    """All files that may be submissions, and those of them that are named as notebooks."""
    files = [path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file()]
    files = [file for file in files if not any(map(_CLUTTER.fullmatch, file.parts))]
    documents = {file for file in files if file.suffix.lower() in _DOCUMENTS}
    notebooks = {file for file in files if ".ipynb" in file.name.lower()} - documents
    folders = Counter(file.parent for file in notebooks if file.parent != Path())
    senders = set(map(exported_name, notebooks)) - {None}
    names = {student_name(file, "", notebooks, titles) for file in notebooks}
    personal = {place for place, count in folders.items() if count == 1 and place.name in names}
    stems = {file.with_suffix("") for file in notebooks}

    def is_extra(file: Path) -> bool:
        """Our own feedback, or a photo, a report or a receipt that came with a notebook."""
        # In a folder that several share, a document may be all that another student sent.
        places = personal if file in documents else folders
        return (
            any(map(_FEEDBACK.fullmatch, file.parent.parts))
            or any(parent in places for parent in file.parents)
            or exported_name(file) in senders
            or file.with_suffix("") in stems
        )

    return [file for file in files if file in notebooks or not is_extra(file)], notebooks


def read_submissions(folder: Path, assignment: Lesson | None = None) -> list[Submission]:
    """One for each notebook, and for each file that may have been sent instead of one."""
    if not folder.is_dir():
        raise CourseError(f"{folder} is not a folder. Unzip the submissions into one.")
    known = [*lessons(), *filter(None, [assignment])]
    for lesson in known:
        handed_out(lesson)  # a fault in a source must stop us, and not cost a student marks
    titles = [lesson.name for lesson in known]
    files, notebooks = _files(folder, titles)
    found = []
    for file in files:
        cells: list[Cell] = []
        try:
            cells, label = _read(folder / file)
            answered, problem = _lesson_of(cells, label, known, assignment), ""
        except CourseError as error:
            answered, problem = None, str(error)
        except OSError as error:
            answered, problem = None, f"could not be read ({error.strerror})"
        student = student_name(file, typed(cells, NAME_VARIABLE) or "", notebooks, titles)
        found.append(Submission(file, student, answered, cells, problem))
    if not found:
        raise CourseError(f"There are no submissions in {folder}.")
    return found
