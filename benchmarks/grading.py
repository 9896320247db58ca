"""`course grade` on a class's submissions of one lesson, each of which trains its own model."""

import argparse
import csv
import json
import tempfile
from pathlib import Path

import psutil

from benchmarks.commands import COURSE, seconds_and_memory
from course_tools.authoring.editions import notebook_bytes
from course_tools.authoring.sources import lessons, tags
from course_tools.grading.handouts import filled_in


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lesson", nargs="?", default="03", metavar="NN", help="default: 03")
    parser.add_argument("--submissions", type=int, default=60, help="default: 60")
    args = parser.parse_args()
    [lesson] = lessons(args.lesson)
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(args.submissions):
            notebook = filled_in(lesson)
            [parameters] = [cell for cell in notebook.cells if "parameters" in tags(cell)]
            parameters.source += f"\nseed = {seed}"
            Path(folder, f"student{seed}.ipynb").write_bytes(notebook_bytes(notebook))
        figures = seconds_and_memory([*COURSE, "grade", folder, "--assignment", args.lesson])
        with Path(folder, "gradebook.csv").open(encoding="utf-8-sig") as file:
            rows = list(csv.DictReader(file))
    for row in rows:
        if row["reasons"]:
            print(f"{row['student']}: {row['reasons']}")
    times = psutil.Process().cpu_times()
    figures["cpu_seconds"] = round(times.children_user + times.children_system, 1)
    figures["submissions"] = len(rows)
    figures["full_marks"] = sum(row["score"] == row["out of"] for row in rows)
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
