"""`course assign`: a lesson, a project or an instructor's own source as a notebook to hand out."""

import argparse
import shutil

from course_tools.authoring.editions import notebook_bytes
from course_tools.grading.handouts import data_folder, handout, read_assignment
from course_utils.runtime import CourseError, files, paths


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source",
        metavar="SOURCE",
        help="a lesson's number or name, a project's letter, or your own .py or .ipynb file",
    )
    parser.add_argument(
        "--out",
        type=paths.typed,
        required=True,
        metavar="DIR",
        help="the folder to write the notebook to. No file in it is overwritten",
    )


def run(args: argparse.Namespace) -> None:
    lesson = read_assignment(args.source)
    content, data = notebook_bytes(handout(lesson)), data_folder(lesson)
    # Not the lesson's own name, or saving it could replace a student's work on that lesson.
    notebook = args.out / f"{lesson.name}_assignment.ipynb"
    for path in [notebook, *([args.out / data.name] if data else [])]:
        if path.exists():
            raise CourseError(f"{path} already exists. Move it, or choose another folder.")
    if data:
        print(f"Wrote {shutil.copytree(data, args.out / data.name)}")
    files.write(notebook, content)
    print(f"Wrote {notebook}")
    if not lesson.own:
        print("This notebook's solutions are public. Grading will flag answers that match them.")
