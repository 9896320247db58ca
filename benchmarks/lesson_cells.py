"""Runs a lesson's tagged cells, so that what is timed is what the lesson shows."""

from collections.abc import Callable
from typing import Any

from course_tools.authoring.sources import lessons
from course_utils.runtime import Run


def recipe(number: str, run: Run, tag: str = "recipe") -> Callable[..., dict[str, Any]]:
    """Do the lesson's imports now. The result runs the cells, given the names that they need."""
    lesson = lessons(number)[0]
    names: dict[str, Any] = {"run": run}
    exec(lesson.code("imports"), names)
    code = compile(lesson.code(tag), lesson.name, "exec")

    def run_cells(**given: Any) -> dict[str, Any]:
        names.update(given)
        exec(code, names)
        return names

    return run_cells
