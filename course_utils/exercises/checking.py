"""Runs one check and reports one of three outcomes: not tried, wrong with the reason, right."""

import importlib
import inspect
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any, Literal

from course_utils.runtime import CourseError

VERDICT_TYPE = "application/vnd.course.verdict+json"
HEADINGS = {"blank": "⬜ Not tried yet.", "wrong": "❌ Not yet.", "right": "✅ Right."}


class Wrong(Exception):
    """Raised by a checker, with what is wrong in words that a beginner can act on."""


class _Blank(Exception):
    pass


@dataclass(frozen=True)
class Verdict:
    exercise: str
    outcome: Literal["blank", "wrong", "right"]
    message: str


def require(condition: Any, otherwise: str) -> None:
    if not condition:
        raise Wrong(otherwise)


def _watched(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            result = function(*args, **kwargs)
        except (Wrong, _Blank):
            raise
        except Exception as error:
            raise Wrong(f"Your function stopped with {_brief(error)}") from error
        if result is ...:
            raise _Blank
        require(result is not None, "Your function gave back nothing. Is `return` missing?")
        return result

    return call


def _brief(error: Exception) -> str:
    first_paragraph = str(error).strip().split("\n\n")[0]
    return f"{type(error).__name__}: {first_paragraph[:300]}"


def judge(exercise: str, answer: Any) -> Verdict:
    lesson, _, name = exercise.partition(".")
    try:
        checker = getattr(importlib.import_module(f"{__package__}.lesson{lesson}"), name)
    except (ModuleNotFoundError, AttributeError):
        raise CourseError(f'There is no exercise called "{exercise}".') from None
    try:
        if answer is ...:
            raise _Blank
        praise = checker(_watched(answer) if inspect.isfunction(answer) else answer)
    except _Blank:
        return Verdict(exercise, "blank", "Replace the ... with your code and run the cell again.")
    except Wrong as reason:
        return Verdict(exercise, "wrong", str(reason))
    except Exception as error:
        message = f"That is not the kind of answer asked for: using it gave {_brief(error)}"
        return Verdict(exercise, "wrong", message)
    return Verdict(exercise, "right", praise)


def check(exercise: str, answer: Any) -> None:
    """Test what `answer` does and say how it went. A wrong answer never stops the notebook."""
    from IPython.display import display

    verdict = judge(exercise, answer)
    text = f"{HEADINGS[verdict.outcome]} {verdict.message}"
    display({"text/plain": text, VERDICT_TYPE: asdict(verdict)}, raw=True)
