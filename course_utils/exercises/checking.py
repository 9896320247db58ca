"""Runs one check and reports how it went: not tried, wrong with the reason, or right."""

import importlib.util
import inspect
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any, Literal

VERDICT_TYPE = "application/vnd.course.verdict+json"
HEADINGS = {
    "unknown": "⬜ Not checked.",
    "blank": "⬜ Not tried yet.",
    "wrong": "❌ Not yet.",
    "right": "✅ Right.",
}
_NO_REASON = "It does not pass the check."


class Wrong(Exception):
    """Raised by a checker, with what is wrong in words that a beginner can act on."""


class _Blank(Exception):
    pass


@dataclass(frozen=True)
class Verdict:
    exercise: str
    outcome: Literal["unknown", "blank", "wrong", "right"]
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
        require(
            result is not None,
            "Your function returned nothing. Is `return` missing, perhaps for one case of an `if`?",
        )
        return result

    return call


def brief(message: str) -> str:
    """The first paragraph of an error's message, without the colours that Keras gives it."""
    return re.sub(r"\x1b\[[\d;]*m", "", message).strip().split("\n\n")[0][:300]


def _brief(error: Exception) -> str:
    return f"{type(error).__name__}: {brief(str(error))}"


def find_checker(exercise: str) -> Callable[..., str] | None:
    """The check of "01.split" is `split` in lesson01.py, and those of "A" are in project_a.py."""
    number, _, name = exercise.partition(".")
    file = f"lesson{number}" if number.isdigit() else f"project_{number.lower()}"
    module = f"{__package__}.{file}"
    if name.startswith("_") or not importlib.util.find_spec(module):
        return None
    found = getattr(importlib.import_module(module), name, None)
    return found if inspect.isfunction(found) and found.__module__ == module else None


def judge(exercise: str, *answers: Any) -> Verdict:
    if not (checker := find_checker(exercise)):
        message = f'This version of the course has no exercise called "{exercise}".'
        return Verdict(exercise, "unknown", message)
    return judge_with(checker, exercise, *answers)


def judge_with(checker: Callable[..., Any], exercise: str, *answers: Any) -> Verdict:
    """An instructor's checker may also use `assert`, or return True or False."""
    blanks = sum(answer is ... for answer in answers)
    if 0 < blanks < len(answers):
        message = f"The check needs all {len(answers)} answers. Replace each ... that is left."
        return Verdict(exercise, "blank", message)
    try:
        if blanks:
            raise _Blank
        praise = checker(*(_watched(a) if inspect.isfunction(a) else a for a in answers))
        require(praise is None or isinstance(praise, str) or praise, _NO_REASON)
    except _Blank:
        return Verdict(exercise, "blank", "Replace the ... with your code and run the cell again.")
    except (Wrong, AssertionError) as reason:
        return Verdict(exercise, "wrong", str(reason) or _NO_REASON)
    except Exception as error:
        message = f"That is not the kind of answer asked for: using it gave {_brief(error)}"
        return Verdict(exercise, "wrong", message)
    return Verdict(exercise, "right", praise if isinstance(praise, str) else "")


def check(exercise: str, *answers: Any) -> None:
    """Test what an answer does and say how it went. A wrong answer never stops the notebook."""
    from IPython.display import display

    verdict = judge(exercise, *answers)
    text = f"{HEADINGS[verdict.outcome]} {verdict.message}"
    display({"text/plain": text, VERDICT_TYPE: asdict(verdict)}, raw=True)
