"""Runs inside a submission's kernel, and judges its answers with checks that it has not altered."""

import json
import sys
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import course_utils.exercises
from course_utils.data import clothes, hand_signs
from course_utils.exercises.checking import find_checker, judge_with
from course_utils.runtime import CourseError

_checkers: dict[str, list[Callable[..., Any]]] = {}
_intact: dict[Any, dict[str, Any]] = {}  # each module's functions, before the submission ran
_hidden: list[Any] = []


def _load(file: Path) -> dict[str, Any]:
    """The functions that a file defines. Nothing is left for a submission to import."""
    names: dict[str, Any] = {"__name__": file.stem, "__file__": str(file)}
    sys.path.insert(0, str(file.parent))
    exec(compile(file.read_bytes(), file.name, "exec"), names)
    sys.path.remove(str(file.parent))
    return {name: f for name, f in names.items() if getattr(f, "__module__", "") == file.stem}


def _hide_held_out() -> None:
    def refuse(*args: Any, **kwargs: Any) -> None:
        raise CourseError("The held-out data is only for the checks. Use the validation set.")

    for module in _hidden:
        module.held_out = refuse


def begin(exercises: list[str], checks: str | None, hide_held_out: bool) -> None:
    # The submission's own calls count for nothing, and would make every check run twice.
    course_utils.exercises.check = lambda *args, **kwargs: None
    private = _load(Path(checks)) if checks else {}
    functions = [exercise.rpartition(".")[2] for exercise in exercises]
    if checks and not private.keys() & functions:
        raise CourseError(f"The checks file has none of these functions: {', '.join(functions)}.")
    for exercise, function in zip(exercises, functions, strict=True):
        _checkers[exercise] = list(filter(None, [find_checker(exercise), private.get(function)]))
        if not _checkers[exercise]:
            raise CourseError(f'"{exercise}" needs a function `{function}` in the checks file.')
    for name, module in list(sys.modules.items()):
        if name == "numpy" or name.startswith("course_utils."):
            _intact[module] = {key: value for key, value in vars(module).items() if callable(value)}
    _hidden.extend([clothes, hand_signs] if hide_held_out else [])
    _hide_held_out()


def judge(exercise: str, *answers: Any) -> str:
    """The verdict, as JSON. An answer must pass the course's check and the instructor's."""
    for module, functions in _intact.items():
        vars(module).update(functions)
    try:
        for checker in _checkers[exercise]:
            if (verdict := judge_with(checker, exercise, *answers)).outcome != "right":
                break
    finally:
        _hide_held_out()
    return json.dumps(asdict(verdict))
