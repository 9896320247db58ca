"""Each training task's published answer, on several seeds: its verdict and its processor time."""

import argparse
import json
import time
from typing import Any

from course_tools.authoring.lesson_cells import LessonCells
from course_tools.authoring.markup import read_exercise
from course_tools.authoring.sources import Lesson, lessons, tags
from course_utils.data import hand_signs
from course_utils.exercises.checking import Verdict, judge


def failures(lesson: Lesson, seed: int) -> list[str]:
    verdicts: list[Verdict] = []

    def check(name: str, *answers: Any) -> None:
        verdicts.append(judge(name, *answers))

    names = LessonCells(lesson.number, seed=seed, profile="quick").names | {"check": check}
    names.setdefault("folder", hand_signs.FOLDER)  # project C's photos
    for cell in lesson.cells("exercise"):  # the short ones too, as a milestone may build on them
        began = time.process_time()
        exec(read_exercise(cell.source).solved, names)
        if "task" in tags(cell):
            name, outcome, message = vars(verdicts[-1]).values()
            seconds = time.process_time() - began
            print(f"task {name}, seed {seed}, {seconds:.0f} s: {outcome}. {message}")
    return [f"{v.exercise}, seed {seed}" for v in verdicts if v.outcome != "right"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lessons", nargs="*", metavar="NN", help="default: all")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    args = parser.parse_args()
    chosen = [lesson for lesson in lessons(*args.lessons) if lesson.cells("task")]
    failed = [name for lesson in chosen for seed in args.seeds for name in failures(lesson, seed)]
    print(json.dumps({"failed": failed}))


if __name__ == "__main__":
    main()
