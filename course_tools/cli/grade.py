"""`course grade`: a folder of submitted notebooks to a gradebook."""

import argparse
from pathlib import Path

from course_tools.authoring.grading import grade_cells
from course_tools.authoring.submissions import Submission, exercises, read_submissions
from course_tools.spreadsheets import write_csv
from course_utils.runtime import CourseError, files


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "This runs the students' code as you, with no sandbox."
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="searched with its subfolders")
    parser.add_argument("--out", type=Path, metavar="CSV", help="default: FOLDER/gradebook.csv")
    parser.add_argument(
        "--timeout", type=int, default=600, metavar="SECONDS", help="per submission (default: 600)"
    )


def _row(submission: Submission, seconds: int) -> dict[str, object]:
    row: dict[str, object] = {"student": submission.student, "file": submission.file.as_posix()}
    if not submission.lesson:
        print(f"{submission.file}: {submission.problem}", flush=True)
        return row | {"notes": submission.problem}
    grade = grade_cells(submission.cells, submission.lesson, seconds)
    score, most = list(grade.outcomes.values()).count("right"), len(grade.outcomes)
    notes = "; ".join(f"{step} {note}" for step, note in grade.notes.items())
    print(f"{submission.file}: {score} of {most}{f' ({notes})' if notes else ''}", flush=True)
    row |= {"lesson": submission.lesson.name, "score": score, "out of": most, "notes": notes}
    return row | grade.outcomes


def run(args: argparse.Namespace) -> None:
    if args.timeout <= 0:
        raise CourseError("--timeout must be a number of seconds above 0.")
    submissions = read_submissions(args.folder)
    lessons = sorted({s.lesson for s in submissions if s.lesson}, key=lambda lesson: lesson.name)
    names = [exercise.name for lesson in lessons for exercise in exercises(lesson)]
    header = ["student", "lesson", "score", "out of", *names, "notes", "file"]
    wanted = args.out or args.folder
    # An earlier gradebook may hold marks given by hand.
    gradebook = files.unused(wanted / "gradebook.csv" if wanted.is_dir() else wanted)
    rows: list[list[object]] = []
    # Written at the start and after each one: a bad path fails early, and Ctrl+C loses little.
    write_csv(gradebook, header, rows)
    for submission in submissions:
        row = _row(submission, args.timeout)
        rows.append([row.get(column, "") for column in header])
        write_csv(gradebook, header, rows)
    print(f"Wrote {gradebook}")
