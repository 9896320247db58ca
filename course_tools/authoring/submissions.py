"""Reads a folder of submitted notebooks: whose each one is, and which lesson it answers."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from course_tools.authoring import markup
from course_tools.authoring.editions import edition
from course_tools.authoring.sources import Lesson, lessons
from course_utils.runtime import CourseError

MAX_BYTES = 100_000_000
_CLUTTER = re.compile(r"\..*|__MACOSX|thumbs\.db|desktop\.ini|gradebook.*\.csv", re.I)
_DOCUMENTS = (".pdf", ".html", ".docx", ".py", ".zip")  # often handed in by mistake
_EXPORTED_NAMES = [
    r"(.+)_\d+_assignsubmission_",  # Moodle
    r".+_([^_]+)_attempt_\d{4}-",  # Blackboard
    r"\d+-\d+ - (.+?) - ",  # Brightspace
    r"([^_]+)_(?:LATE_|late_)?\d{3,}_\d{3,}_",  # Canvas
]


@dataclass(frozen=True)
class Cell:
    id: str
    code: str

    def is_copy_of(self, other: "Cell") -> bool:
        return self.id == other.id or self.code == other.code


@dataclass(frozen=True)
class Submission:
    file: Path  # within the folder
    student: str
    lesson: Lesson | None
    cells: list[Cell]
    problem: str = ""


@cache
def handed_out(lesson: Lesson) -> list[Cell]:
    """The code cells that a learner starts from."""
    cells = edition(lesson, solved=False).cells
    return [Cell(cell.id, cell.source) for cell in cells if cell.cell_type == "code"]


@cache
def exercises(lesson: Lesson) -> list[markup.Exercise]:
    return [markup.read_exercise(cell.source) for cell in lesson.cells("exercise")]


def _read_cells(path: Path) -> list[Cell]:
    if path.stat().st_size > MAX_BYTES:
        raise CourseError(f"larger than {MAX_BYTES // 1_000_000} MB")
    try:
        return [
            Cell(cell.get("id", ""), "".join(cell["source"]))
            for cell in json.loads(path.read_bytes())["cells"]
            if cell["cell_type"] == "code"
        ]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise CourseError("not a notebook, or a damaged one") from None


def _lesson_of(cells: list[Cell]) -> Lesson:
    code = "\n".join(cell.code for cell in cells)

    def likeness(lesson: Lesson) -> tuple[int, int]:
        return (
            sum(exercise.name in code for exercise in exercises(lesson)),
            sum(any(map(original.is_copy_of, cells)) for original in handed_out(lesson)),
        )

    scores = {lesson: likeness(lesson) for lesson in lessons()}
    best = [
        lesson for lesson, score in scores.items() if any(score) and score == max(scores.values())
    ]
    if len(best) != 1:
        raise CourseError("not one of the course's lessons")
    return best[0]


def student_name(file: Path, alone_in_folder: bool = False) -> str:
    """The name that a learning platform put into a path, else the path less the lesson's name."""
    for part in file.parts:
        for pattern in _EXPORTED_NAMES:
            if match := re.match(pattern, part):
                return match[1]
    titles = re.compile("|".join(lesson.name for lesson in lessons()), re.I)
    folders = [titles.sub("", part).strip(" _-") for part in file.parent.parts]
    stem = "" if alone_in_folder and any(folders) else titles.sub("", file.stem).strip(" _-")
    return "/".join(filter(None, [*folders, stem])) or file.stem


def read_submissions(folder: Path) -> list[Submission]:
    """One for each notebook, and for each file that may have been sent instead of one."""
    if not folder.is_dir():
        raise CourseError(f"{folder} is not a folder. Unzip the submissions into one.")
    files = [path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file()]
    files = [file for file in files if not any(map(_CLUTTER.fullmatch, file.parts))]
    notebooks = {file for file in files if ".ipynb" in file.name.lower()}
    per_folder = Counter(file.parent for file in notebooks)
    for lesson in lessons():
        handed_out(lesson)  # a fault of the course's own must stop us, and not cost a student marks
    found = []
    for file in files:
        attached = any(per_folder[parent] for parent in file.parents[:-1])
        if attached and file not in notebooks and file.suffix.lower() not in _DOCUMENTS:
            continue  # a photo or a model, sent along with a notebook
        student = student_name(file, alone_in_folder=per_folder[file.parent] <= 1)
        try:
            cells = _read_cells(folder / file)
            found.append(Submission(file, student, _lesson_of(cells), cells))
        except (CourseError, OSError) as error:
            found.append(Submission(file, student, None, [], str(error)))
    if not found:
        raise CourseError(f"There are no submissions in {folder}.")
    return found
