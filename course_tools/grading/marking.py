"""Runs what one submission's answers need, and judges them with the source's own check lines."""

import ast
import contextlib
import json
import re
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path

from course_tools.authoring.sources import Lesson
from course_tools.grading.handouts import data_folder, exercises, quiz_key
from course_tools.grading.kernel import Kernel, KernelLost, throwaway_kernel
from course_tools.grading.plans import Attempt, attempts, opening
from course_tools.grading.submissions import Cell, handed_out, typed
from course_utils.runtime import CourseError

OUTCOMES = ["missing", "blank", "error", "wrong", "right"]  # from worst to best
LEAST_SECONDS = 60  # for a cell
_SETS_PARAMETERS = re.compile(r"^(profile|data_dir|output_dir) *=", re.M)
_EXAMINER = '__import__("course_tools.grading.examiner").grading.examiner'


@dataclass
class Grade:
    outcomes: dict[str, str] = field(default_factory=dict)  # by exercise
    reasons: dict[str, str] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)  # "code cell 4": "raised Name: message"
    quiz: dict[str, str] = field(default_factory=dict)  # outcomes, if the notebook has its cells

    @property
    def score(self) -> int:
        return list(self.outcomes.values()).count("right")

    @property
    def quiz_score(self) -> int:
        return list(self.quiz.values()).count("right")

    @property
    def failures(self) -> list[str]:
        return [f"{e}: {self.reasons[e]}" for e, was in self.outcomes.items() if was != "right"]

    def record(self, exercise: str, outcome: str, reason: str) -> None:
        """The best attempt counts, and of equal ones the last."""
        if OUTCOMES.index(outcome) >= OUTCOMES.index(self.outcomes.get(exercise, "missing")):
            self.outcomes[exercise], self.reasons[exercise] = outcome, reason


@dataclass(frozen=True)
class Rules:
    seconds: float  # for a submission
    checks: Path | None  # the instructor's own
    stop: threading.Event = field(default_factory=threading.Event)  # set it to end all kernels


def training_pattern(cells: list[Cell]) -> str:
    """Matches code that trains a model, by itself or through a function of the notebook."""
    pattern = r"fit\(|GradientTape"
    for cell in cells:
        if re.search(pattern, cell.code):
            names = re.findall(r"^(?:def|class) (\w+)", cell.code, re.M)
            pattern += "".join(rf"|\b{name}\b" for name in names)
    return pattern


class _Marking:
    def __init__(self, cells: list[Cell], lesson: Lesson, rules: Rules) -> None:
        self.cells, self.lesson, self.rules = dict(enumerate(cells, 1)), lesson, rules
        self.deadline = time.monotonic() + rules.seconds
        self.grade, self.training = Grade(), training_pattern(cells)
        given = [n for n, cell in self.cells.items() if any(map(cell.is_copy_of, opening(lesson)))]
        self.end_of_opening = max(given, default=0)
        self.pending: list[Attempt] = []
        for exercise in exercises(lesson):
            self.grade.record(exercise.name, "missing", "No cell contains this exercise.")
        for attempt in attempts(cells, lesson):
            if attempt.untouched:
                self.grade.record(attempt.exercise.name, "blank", "It was not answered.")
            else:
                self.pending.append(attempt)

    def _run(self, kernel: Kernel, label: str, code: str) -> tuple[str, str]:
        """A cell that trains a model gets half of the submission's time, and others a fifth."""
        share = 2 if re.search(self.training, code) else 5
        limit = time.monotonic() + max(LEAST_SECONDS, self.rules.seconds / share)
        try:
            value, error = kernel.run(code, min(self.deadline, limit))
        except KernelLost as reason:
            self.grade.problems[label] = str(reason)
            raise
        if error:
            self.grade.problems[label] = f"raised {error}"
        return value, error

    def _set_up(self, kernel: Kernel) -> None:
        names = [exercise.name for exercise in exercises(self.lesson)]
        checks = str(self.rules.checks) if self.rules.checks else None
        hide = not any("held_out(" in cell.code for cell in handed_out(self.lesson))
        profile = "full" if any(attempt.in_full for attempt in self.pending) else "quick"
        code = [
            f'__import__("os").environ["COURSE_PROFILE"] = "{profile}"',
            f"{_EXAMINER}.begin({names!r}, {checks!r}, {hide})",
            *(cell.source for cell in self.lesson.cells("imports")),
        ]
        if error := self._run(kernel, "loading the libraries", "\n".join(code))[1]:
            raise CourseError(  # no student is to blame
                f"Grading stopped, because the imports or the checks of {self.lesson.name} raised "
                f"{error}\nIf a library is missing, run `course doctor`."
            )

    def _run_cell(self, kernel: Kernel, number: int) -> None:
        cell = self.cells.pop(number)  # and only put back if it leaves the kernel alive
        self._run(kernel, f"code cell {number}", cell.code)
        self.cells[number] = cell
        if number <= self.end_of_opening and _SETS_PARAMETERS.search(cell.code):
            # The student's own may ask for a long run, or for folders on their computer.
            for given in self.lesson.cells("parameters"):
                code = re.sub(r"^(seed|epochs) =.*", "", given.source, flags=re.M)
                self._run(kernel, "setting the parameters", code)

    def _judge(self, kernel: Kernel, attempt: Attempt) -> None:
        name = attempt.exercise.name
        self.pending.remove(attempt)
        cause = self.grade.problems.get(f"code cell {attempt.number}")
        code = f"(lambda check: {attempt.exercise.check_line})({_EXAMINER}.judge)"
        try:
            value, error = self._run(kernel, f"checking {name}", code)
            verdict = json.loads(ast.literal_eval(value))
            if cause and verdict["outcome"] == "blank":  # it stopped before it set the answer
                verdict = {"outcome": "error", "message": f"Its cell {cause}"}
            self.grade.record(name, verdict["outcome"], verdict["message"][:1000])
        except KernelLost as loss:
            self.grade.record(name, "error", f"Checking it {loss}.")
            raise
        except (SyntaxError, ValueError, TypeError, KeyError):
            reason = f"Its cell {cause}" if cause else f"It could not be checked. {error}"
            self.grade.record(name, "error", reason)
        self.pending = [a for a in self.pending if self.grade.outcomes[a.exercise.name] != "right"]

    def finish(self) -> Grade:
        """After a step that loses the kernel, start again without it."""
        while self.pending and time.monotonic() < self.deadline and not self.rules.stop.is_set():
            with (
                throwaway_kernel(data_folder(self.lesson), self.rules.stop) as kernel,
                contextlib.suppress(KernelLost),
            ):
                self._set_up(kernel)
                for number in range(1, self.pending[-1].number + 1):
                    if number in self.cells and any(number in a.needs for a in self.pending):
                        self._run_cell(kernel, number)
                    while self.pending and self.pending[0].number == number:
                        self._judge(kernel, self.pending[0])
        for attempt in self.pending:
            self.grade.record(attempt.exercise.name, "error", "Time ran out before it was run.")
        return self.grade


def grade_cells(cells: list[Cell], lesson: Lesson, rules: Rules) -> Grade:
    grade = _Marking(cells, lesson, rules).finish()
    chosen = {variable: typed(cells, variable) for variable in quiz_key(lesson)}
    if any(choice is not None for choice in chosen.values()):
        for variable, right in quiz_key(lesson).items():
            choice = chosen[variable] or ""
            is_right = re.fullmatch(rf"\(?{right}([).:].*)?", choice, re.I)  # such as "b) Because"
            grade.quiz[variable] = "right" if is_right else "wrong" if choice else "blank"
    return grade
