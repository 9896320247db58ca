"""Runs one submission, and judges its answers with the course's own check lines."""

import re
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

from course_tools.authoring.kernel import Kernel, KernelLost, throwaway_kernel
from course_tools.authoring.markup import Exercise
from course_tools.authoring.sources import Lesson
from course_tools.authoring.submissions import Cell, exercises, handed_out
from course_utils.runtime import CourseError

OUTCOMES = ["missing", "error", "blank", "wrong", "right"]  # from worst to best
LEAST_SECONDS = 60  # for a cell
# The submission's own calls count for nothing, and would make every check run twice.
_MUTE_CHECKS = "import course_utils.exercises\ncourse_utils.exercises.check = lambda *a, **k: None"
_IMPORTS = "the course's imports"  # if these fail, no student is to blame
_JUDGE = '__import__("course_utils.exercises.checking").exercises.checking.judge'


@dataclass(eq=False)
class Step:
    label: str
    code: str
    judges: Exercise | None = None

    def seconds(self, in_all: float) -> float:
        """A cell that trains a model gets half of the submission's time, and others a fifth."""
        trains = re.search(r"fit\(|GradientTape", self.code)
        return max(LEAST_SECONDS, in_all / (2 if trains else 5))


@dataclass
class Grade:
    outcomes: dict[str, str]
    notes: dict[str, str] = field(default_factory=dict)  # by the label of a step


def _answers(cell: Cell, exercise: Exercise, lesson: Lesson) -> bool:
    """Is this the exercise's cell, or one that the student added to answer it?"""
    if exercise.name in cell.code:
        return True
    if originals := [original for original in handed_out(lesson) if cell.is_copy_of(original)]:
        return any(exercise.check_line in original.code for original in originals)
    if any(other.name in cell.code for other in exercises(lesson)):
        return False
    names = "|".join(re.findall(r"\w+", exercise.check_line.partition(",")[2]))
    binding = rf"^((def|class) +({names})\b|(\w+, *)*({names})(, *\w+)* *=)"
    return bool(re.search(rf"{binding}|\b({names})\.fit\(", cell.code, re.M))


def _steps(cells: list[Cell], lesson: Lesson) -> Iterator[Step]:
    yield Step(_IMPORTS, f"{_MUTE_CHECKS}\n{lesson.code('imports')}")
    for number, cell in enumerate(cells, 1):
        yield Step(f"code cell {number}", cell.code)
        if re.search(r"^(profile|data_dir|output_dir) *=", cell.code, re.M):
            # The student's own may ask for a long run, or for folders on their computer.
            yield Step("the course's parameters", lesson.code("parameters"))
        # Judged at once, as a later cell may use the same name for something else.
        for exercise in exercises(lesson):
            if _answers(cell, exercise, lesson):
                question = f"(lambda check: {exercise.check_line})({_JUDGE}).outcome"
                yield Step(f"checking {exercise.name}", question, exercise)


def _take(step: Step, grade: Grade, kernel: Kernel, deadline: float) -> None:
    value, error = kernel.run(step.code, deadline)
    if step.judges and (outcome := value.strip("'")) in OUTCOMES:
        name = step.judges.name
        grade.outcomes[name] = max(grade.outcomes[name], outcome, key=OUTCOMES.index)
    if error and step.label == _IMPORTS:
        raise CourseError(f"Grading stopped, as {_IMPORTS} raised {error}. Run `course doctor`.")
    if error:
        grade.notes[step.label] = f"raised {error}"


def grade_cells(cells: list[Cell], lesson: Lesson, seconds: float) -> Grade:
    """Run up to the last answer. After a step that loses the kernel, start again without it."""
    deadline = time.monotonic() + seconds
    steps = list(_steps(cells, lesson))
    grade = Grade({exercise.name: "missing" for exercise in exercises(lesson)})
    grade.outcomes |= {step.judges.name: "error" for step in steps if step.judges}

    def undecided() -> list[Step]:
        return [s for s in steps if s.judges and grade.outcomes[s.judges.name] != "right"]

    while undecided() and time.monotonic() < deadline:
        with throwaway_kernel() as kernel:
            for step in list(steps):
                if not undecided():
                    break
                try:
                    limit = min(deadline, time.monotonic() + step.seconds(seconds))
                    _take(step, grade, kernel, limit)
                except KernelLost as reason:
                    grade.notes[step.label] = str(reason)
                    steps.remove(step)
                    break
                if step.judges:
                    steps.remove(step)
    return grade
