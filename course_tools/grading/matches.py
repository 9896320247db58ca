"""Notes answers that have the same code as the published solution, or as another student's."""

import ast
import re
from dataclasses import dataclass, field
from functools import cache

from course_tools.authoring.editions import edition
from course_tools.authoring.markup import Exercise
from course_tools.authoring.sources import Lesson
from course_tools.grading.handouts import exercises
from course_tools.grading.plans import attempts
from course_tools.grading.submissions import Submission, code_cells, handed_out
from course_tools.grading.tracing import UNREADABLE, parse

ENOUGH_LINES = 5  # fewer are often the same by chance, and one-line answers never count
_MOST_NAMED = 3
_ONE_VALUE = re.compile(r"\w+ = ('[^']*'|[\d.e-]+)")
_SAYS_NOTHING = re.compile(r"""\s*($|(def|import|from) |(check|print)\(|pass$|['"])""")


@dataclass(frozen=True, order=True)
class Answer:
    exercise: str
    code: str  # without comments, layout, printing or the student's choice of names
    length: int = field(compare=False)  # in lines that the notebook does not show


def _lines(code: str) -> list[str]:
    try:
        return ast.unparse(parse(code)).splitlines()
    except UNREADABLE:
        return []


def _renamed(lines: list[str], cell: str) -> str:
    """The lines, with the variables that their cell sets numbered in order of appearance."""
    nodes = list(ast.walk(parse(cell))) if lines else []
    chosen = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    chosen |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    numbers: dict[str, int] = {}

    def numbered(word: re.Match[str]) -> str:
        return f"_{numbers.setdefault(word[0], len(numbers))}" if word[0] in chosen else word[0]

    return re.sub(r"(?<![.\w])\w+\b(?!=)", numbered, "\n".join(lines))


def _shape(line: str) -> str:
    """The line with all its variables called `_`."""
    return re.sub(r"(?<![.\w'])[A-Za-z_]\w*\b(?![=('])", "_", line.strip())


@cache
def _shown(lesson: Lesson) -> set[str]:
    """Lines that any student may copy from the notebook, under names of their own."""
    return {_shape(line) for cell in handed_out(lesson) for line in _lines(cell.code)}


def _answer(code: str, exercise: Exercise, lesson: Lesson) -> Answer:
    given = _lines(exercise.blank)
    own = [line for line in _lines(code) if line not in given and not _SAYS_NOTHING.match(line)]
    new = [line for line in own if _shape(line) not in _shown(lesson)]
    new = [line for line in new if not _ONE_VALUE.fullmatch(line)]
    # Each layer of a model counts as a line.
    return Answer(
        exercise.name, _renamed(own, code), sum(max(1, line.count("layers.")) for line in new)
    )


def _telling(shared: set[Answer], lesson: Lesson) -> str:
    """The exercises' names, if these answers together are too long to be the same by chance."""
    lengths = {answer.exercise: answer.length for answer in sorted(shared) if answer.code}
    if len(lengths) == len(exercises(lesson)) > 1:  # every answer is the same, so all lines count
        lengths = {a.exercise: max(a.length, len(a.code.splitlines())) for a in sorted(shared)}
    counted = {name: length for name, length in lengths.items() if length > 1}
    return ", ".join(counted) if sum(counted.values()) >= ENOUGH_LINES else ""


def _notes(group: list[Submission], lesson: Lesson) -> dict[Submission, list[str]]:
    published = {_answer(exercise.solved, exercise, lesson) for exercise in exercises(lesson)}
    solved = {exercise.solved for exercise in exercises(lesson)}
    # A cell keeps its id when it is edited, so these ids come only from the solution's own file.
    solution = [] if lesson.own else code_cells(edition(lesson, solved=True))
    solution_ids = {cell.id for cell in solution if cell.code in solved}
    answers = {
        one: {
            _answer(one.cells[attempt.number - 1].code, attempt.exercise, lesson)
            for attempt in attempts(one.cells, lesson)
        }
        for one in group
    }
    notes: dict[Submission, list[str]] = {one: [] for one in group}
    for one, own in answers.items():
        if any(cell.id in solution_ids for cell in one.cells):
            notes[one].append("made from the published solution notebook")
        if copied := _telling(own & published, lesson):
            whose = "your" if lesson.own else "the published"
            notes[one].append(f"same code as {whose} solution in {copied}")
        partners: dict[str, list[str]] = {}
        for other, theirs in answers.items():
            shared = _telling((own & theirs) - (published if copied else set()), lesson)
            if other is not one and other.student == one.student:
                notes[one].append(f"{other.file.as_posix()} has the same student's name")
            if other is not one and shared:
                partners.setdefault(shared, []).append(other.student)
        for shared, students in partners.items():
            more = f" and {len(students) - _MOST_NAMED} more" * (len(students) > _MOST_NAMED)
            notes[one].append(f"same code as {', '.join(students[:_MOST_NAMED])}{more} in {shared}")
    return notes


def match_notes(submissions: list[Submission]) -> dict[Submission, list[str]]:
    """For the instructor only: they name other students."""
    notes: dict[Submission, list[str]] = {}
    for lesson in {one.lesson for one in submissions if one.lesson}:
        notes |= _notes([one for one in submissions if one.lesson == lesson], lesson)
    return notes
