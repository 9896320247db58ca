"""Executes solutions with papermill, and reads what they recorded."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from course_tools.authoring.editions import read_notebook
from course_tools.authoring.sources import Lesson
from course_utils.exercises.checking import VERDICT_TYPE
from course_utils.runtime import CourseError, files
from course_utils.runtime.results import RESULTS_TYPE


def _is_someones_work(notebook: Path) -> bool:
    try:
        return "papermill" not in read_notebook(notebook).metadata
    except (FileNotFoundError, ValueError):  # a run that was killed can leave half a file
        return False


def run_lesson(lesson: Lesson, folder: Path, parameters: Mapping[str, Any]) -> Any:
    """Run a solution in a fresh kernel, save it in `folder`, and return the executed notebook."""
    import papermill
    from nbclient.exceptions import DeadKernelError

    known = papermill.inspect_notebook(str(lesson.solution))
    if unknown := sorted(parameters.keys() - known.keys()):
        raise CourseError(
            f'Lesson {lesson.number} has no parameter "{unknown[0]}". It has {", ".join(known)}.'
        )
    target = folder / lesson.solution.name
    if _is_someones_work(target):
        raise CourseError(
            f"{target} was not written by this command. Choose another folder with --out."
        )
    folder.mkdir(parents=True, exist_ok=True)
    files.set_aside(target)
    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    try:
        return papermill.execute_notebook(
            str(lesson.solution),
            str(target),
            {"output_dir": str(folder.resolve()), **parameters},
            progress_bar={"desc": lesson.name, "leave": False, "disable": None},
            request_save_on_cell_execute=False,
            extra_arguments=["--IPKernelApp.log_level=CRITICAL"],
        )
    except papermill.PapermillExecutionError as error:
        place = f"Lesson {lesson.name} stopped in cell [{error.exec_count}]"
        if error.ename == "CourseError":
            raise CourseError(f"{place}:\n{error.evalue}") from error
        first_line = error.source.strip().split("\n")[0]
        raise CourseError(f"{place} ({first_line}):\n{error.ename}: {error.evalue}") from error
    except DeadKernelError as error:
        raise CourseError(
            f"The kernel died in lesson {lesson.name}, perhaps for lack of memory. "
            f"{target} shows how far it got."
        ) from error


def _attached(notebook: Any, media_type: str) -> list[Any]:
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return [output.data[media_type] for output in outputs if media_type in output.get("data", {})]


def results(notebook: Any) -> dict[str, Any]:
    return {key: value for part in _attached(notebook, RESULTS_TYPE) for key, value in part.items()}


def verdicts(notebook: Any) -> list[dict[str, str]]:
    return _attached(notebook, VERDICT_TYPE)
