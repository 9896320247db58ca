"""Finds a submission's attempts at each exercise, and the cells that each attempt needs."""

import re
from dataclasses import dataclass
from functools import cache

from course_tools.authoring.markup import Exercise
from course_tools.authoring.sources import Lesson, tags
from course_tools.grading.handouts import exercises, handout
from course_tools.grading.submissions import Cell, handed_out
from course_tools.grading.tracing import Trace, Tracer


@dataclass(frozen=True, eq=False)
class Attempt:
    """It is judged right after its cell, as a later one may use the same name for another thing."""

    exercise: Exercise
    number: int  # of its cell, counting code cells from 1
    needs: set[int]
    untouched: bool  # still the blank that was handed out
    in_full: bool  # it uses a setting that the quick profile would shrink


@cache
def opening(lesson: Lesson) -> list[Cell]:
    """The cells that always run: those up to the imports, or all given ones if there are none."""
    labels = [tags(cell) for cell in handout(lesson).cells if cell.cell_type == "code"]
    end = max((place for place, of in enumerate(labels) if "imports" in of), default=len(labels))
    pairs = zip(handed_out(lesson)[: end + 1], labels, strict=False)
    # The first holds the student's name, which is read and not run.
    return [cell for cell, of in list(pairs)[1:] if not {"setup", "exercise"} & set(of)]


def _attempted(cell: Cell, trace: Trace, lesson: Lesson) -> list[Exercise]:
    """The exercises that this is the cell of, or that a student added it to answer."""
    copies = [cell, *(original for original in handed_out(lesson) if cell.is_copy_of(original))]
    named = [e for e in exercises(lesson) if any(copy.names(e) for copy in copies)]
    if named or len(copies) > 1:
        return named
    return [e for e in exercises(lesson) if trace.changes.intersection(e.answers)]


def attempts(cells: list[Cell], lesson: Lesson) -> list[Attempt]:
    given = {cell.code for cell in handed_out(lesson)}
    picking = re.findall(r"^(.*?) = .*run\.pick\(", "\n".join(given), re.M)
    by_profile = set(re.findall(r"\w+", " ".join(picking)))
    tracer, found = Tracer(), []
    always: set[int] = set()
    in_full: set[int] = set()
    for number, cell in enumerate(cells, 1):
        is_given = cell.code in given
        trace = tracer.add(number, cell.code, from_course=is_given and not lesson.own)
        if any(map(cell.is_copy_of, opening(lesson))):
            always |= trace.needs
            tracer.settings |= trace.changes
        elif not is_given and trace.reads & by_profile:
            in_full.add(number)  # `epochs=epochs` must mean what it meant for the student
        if trace.acts_outside:
            always |= trace.needs
        for exercise in _attempted(cell, trace, lesson):
            needs = trace.needs | tracer.needs(exercise.answers)
            untouched = is_given and cell.names(exercise)
            found.append(
                Attempt(exercise, number, needs | always, untouched, bool(needs & in_full))
            )
    return found
