"""`course grade`: a folder of submitted notebooks to a gradebook and a page for each student."""

import argparse
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import joblib
import psutil

from course_tools.authoring.sources import Lesson
from course_tools.grading.feedback import write_feedback
from course_tools.grading.gradebook import Gradebook
from course_tools.grading.handouts import filled_in, private_only, read_assignment
from course_tools.grading.marking import Grade, Rules, grade_cells
from course_tools.grading.submissions import Submission, code_cells, read_submissions
from course_utils.runtime import CourseError, files, paths

_USUAL_MEMORY = 2_000_000_000  # bytes, for one submission


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The students' code runs with your access to files and the network."
    parser.add_argument(
        "folder",
        type=paths.typed,
        metavar="FOLDER",
        help="the folder with the submitted notebooks. Its subfolders are searched too",
    )
    parser.add_argument(
        "--assignment",
        metavar="SOURCE",
        help="what you gave to `course assign` (default: recognise each notebook's lesson)",
    )
    parser.add_argument(
        "--checks",
        type=paths.typed,
        metavar="FILE",
        help="a Python file with your own checks (default: NAME_checks.py beside your source)",
    )
    parser.add_argument(
        "--out",
        type=paths.typed,
        metavar="CSV",
        help="where to write the gradebook (default: FOLDER/gradebook.csv)",
    )
    parser.add_argument(
        "--timeout",
        type=int,
        default=600,
        metavar="SECONDS",
        help="the time limit for each submission (default: 600)",
    )
    parser.add_argument(
        "--jobs",
        type=int,
        default=max(1, min(joblib.cpu_count(), psutil.virtual_memory().available // _USUAL_MEMORY)),
        metavar="N",
        help="how many submissions to run at once (default: one per core, if memory allows)",
    )


def _checks(given: Path | None, assignment: Lesson | None) -> Path | None:
    if given and not assignment:
        raise CourseError("--checks needs --assignment, to say which exercises they are for.")
    if not assignment or not (given or assignment.own):
        return None
    file = given or assignment.source.with_name(f"{assignment.name}_checks.py")
    if file.is_file():
        return file.resolve()
    if given or private_only(assignment):
        raise CourseError(f"There is no {file}. Put your checks there, or give --checks FILE.")
    return None


def _try_solution(assignment: Lesson, rules: Rules) -> None:
    """A fault in an instructor's source or checks must not cost the whole class marks."""
    print("Trying the checks on the source's own solution ...", flush=True)
    grade = grade_cells(code_cells(filled_in(assignment)), assignment, rules)
    if grade.failures:
        problems = [f"{step} {what}" for step, what in grade.problems.items()]
        heading = "Nothing was graded, because the source's own solution does not pass:"
        raise CourseError("\n".join([heading, *grade.failures, *problems]))


def run(args: argparse.Namespace) -> None:
    if args.timeout <= 0 or args.jobs <= 0:
        raise CourseError("--timeout and --jobs must be numbers above 0.")
    warnings.simplefilter("ignore", SyntaxWarning)  # such as for a student's "C:\data"
    assignment = read_assignment(args.assignment) if args.assignment else None
    rules = Rules(args.timeout, _checks(args.checks, assignment))
    submissions = read_submissions(args.folder, assignment)
    if assignment and (assignment.own or rules.checks):
        _try_solution(assignment, rules)

    unlucky: list[Submission] = []

    def graded(submission: Submission) -> tuple[Submission, Grade | None]:
        lesson = submission.lesson
        try:
            return submission, grade_cells(submission.cells, lesson, rules) if lesson else None
        except (RuntimeError, OSError) as error:  # no kernel or no disk: the others may still run
            unlucky.append(submission)
            return replace(submission, problem=f"the grading computer failed ({error})"), None

    # An earlier gradebook or page may hold marks and comments that were added by hand.
    wanted = args.out or args.folder
    path = files.unused(wanted / "gradebook.csv" if wanted.is_dir() else wanted)
    gradebook, pages = Gradebook(path, submissions), files.unused(args.folder / "feedback")
    pool = ThreadPoolExecutor(args.jobs)
    try:
        for submission, grade in pool.map(graded, submissions):
            page = write_feedback(pages, submission, grade)
            print(gradebook.add(submission, grade, page.relative_to(args.folder)), flush=True)
    finally:
        rules.stop.set()
        pool.shutdown(cancel_futures=True)
    print(f"Wrote {path}, and a page for each student in {pages}")
    if unlucky:
        raise CourseError(f"This computer failed to run {len(unlucky)} of them. Grade those again.")
