"""`course run`: papermill on the solutions."""

import argparse
import ast
import time
from pathlib import Path
from typing import Any

from course_tools.authoring.running import results, run_lesson
from course_tools.authoring.sources import lessons
from course_utils.runtime import paths


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("lessons", nargs="*", metavar="NN", help="lesson numbers (default: all)")
    parser.add_argument("--quick", action="store_true", help="little data and little training")
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="notebooks go to DIR, bundles to DIR/models"
    )
    parser.add_argument(
        "-p", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"), help="a parameter"
    )


def _value(text: str) -> Any:
    """Numbers, True, False and None as Python spells them; all else is text."""
    try:
        value = ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text
    # A folder called 2024_05 or 1.50 must keep its name.
    return value if isinstance(value, int | float | None) and str(value) == text else text


def run(args: argparse.Namespace) -> None:
    parameters = {name: _value(text) for name, text in args.p}
    if args.quick:
        parameters["profile"] = "quick"
    folder = args.out or paths.home() / "runs"
    if not args.out:
        # The lesson then chooses: the learner's own models, or a scratch folder when quick.
        parameters.setdefault("output_dir", None)
    for lesson in lessons(*args.lessons):
        print(f"Running {lesson.name} ...", flush=True)
        began = time.perf_counter()
        executed = run_lesson(lesson, folder, parameters)
        if summary := results(executed).get("summary"):
            print(summary)
        print(f"Wrote {folder / lesson.solution.name} in {time.perf_counter() - began:.0f} s")
