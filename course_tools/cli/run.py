"""`course run`: papermill on the solutions."""

import argparse
import ast
import os
import time
from pathlib import Path
from typing import Any

from course_tools.authoring.running import results, run_lesson
from course_tools.authoring.sources import lessons
from course_utils.runtime import paths
from course_utils.runtime.files import PREVIOUS


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "lessons",
        nargs="*",
        metavar="NN",
        help="lesson numbers, or the project letters A, B and C (default: all of them)",
    )
    parser.add_argument(
        "--quick", action="store_true", help="use less data and less training, to finish sooner"
    )
    parser.add_argument(
        "--out",
        type=paths.typed,
        metavar="DIR",
        help="save the notebooks in DIR and the models in DIR/models (default: your course folder)",
    )
    parser.add_argument(
        "-p",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="set a lesson parameter, such as -p epochs 2. You can give -p several times",
    )


def _value(text: str) -> Any:
    """Numbers, True, False and None as Python spells them; all else is text."""
    try:
        value = ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text
    # A folder called 2024_05 or 1.50 must keep its name.
    return value if isinstance(value, int | float | None) and str(value) == text else text


def _kept(folder: Path) -> set[Path]:
    """The models, apps and other results that reruns have set aside."""
    return {*folder.glob(f"{PREVIOUS}/[!.]*"), *folder.glob(f"models/{PREVIOUS}/[!.]*")}


def run(args: argparse.Namespace) -> None:
    parameters = {name: _value(text) for name, text in args.p}
    if args.quick:
        parameters["profile"] = "quick"
    folder = args.out or paths.home() / "runs"
    quick = (parameters.get("profile") or os.environ.get("COURSE_PROFILE")) == "quick"
    # A barely trained model must not replace the learner's own.
    usual = args.out or (folder / "quick" if quick else paths.home())
    output = paths.typed(str(parameters.get("output_dir") or usual)).resolve()
    for lesson in lessons(*args.lessons):
        print(f"Running {lesson.name} ...", flush=True)
        began, before = time.perf_counter(), _kept(output)
        try:
            executed = run_lesson(lesson, folder, parameters | {"output_dir": str(output)})
        finally:
            for path in sorted(_kept(output) - before):
                print(f"Kept the earlier result as {paths.shown(path)}")
        if summary := results(executed).get("summary"):
            print(summary)
        print(f"Wrote {folder / lesson.solution.name} in {time.perf_counter() - began:.0f} s")
