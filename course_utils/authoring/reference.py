"""`make reference`: retrains the shipped digit model, by running lesson 05 for longer."""

import argparse
import shutil
import tempfile
from pathlib import Path

from course_utils.authoring.running import results, run_lesson
from course_utils.authoring.sources import lessons
from course_utils.export.bundle import REFERENCE

LONGER = {"profile": "full", "epochs": 30, "generated": 20_000}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=REFERENCE, help="default: the shipped bundle")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        executed = run_lesson(lessons("05")[0], Path(folder), {**LONGER, "seed": args.seed})
        shutil.copytree(Path(folder, "models", "digits"), args.out, dirs_exist_ok=True)
    print(results(executed)["summary"])


if __name__ == "__main__":
    main()
