"""`python -m course_tools.authoring notebooks|outputs [NN ...]`, behind the make targets."""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from course_tools.authoring.editions import write_editions
from course_tools.authoring.publishing import publish
from course_tools.authoring.sources import Lesson, lessons
from course_tools.measuring import measured
from course_utils.runtime import CourseError, files


def write_outputs(chosen: list[Lesson]) -> None:
    """Run the lessons in order, as a learner would, and replace the solutions only if all pass."""
    executed, began = {}, time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        for lesson in chosen:
            with measured() as cost:
                executed[lesson.solution] = publish(lesson, Path(folder).resolve())
            print(f"{lesson.name}: {cost['seconds']:.0f} s, {cost['peak_gb']:.1f} GB", flush=True)
    for path, content in executed.items():
        files.write(path, content)
    print(f"In all: {time.perf_counter() - began:.0f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["notebooks", "outputs"])
    parser.add_argument("lessons", nargs="*", metavar="NN")
    args = parser.parse_args()
    try:
        chosen = lessons(*args.lessons)
        if args.job == "notebooks":
            for lesson in chosen:
                write_editions(lesson)
        else:
            write_outputs(chosen)
    except CourseError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
