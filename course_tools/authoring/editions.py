"""Generates a lesson's learner and solution editions from its source."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from course_tools.authoring import colab, markup
from course_tools.authoring.sources import Lesson, tags

METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _cells(lesson: Lesson, solved: bool) -> Iterator[Any]:
    for cell in lesson.cells():
        labels = tags(cell)
        metadata = {"tags": labels} if labels else {}
        if "parameters" in labels:
            if badge := colab.badge(lesson.learner):
                yield new_markdown_cell(badge)
            yield new_code_cell(colab.setup_cell(), metadata={"tags": ["setup"]})
        if "exercise" in labels:
            exercise = markup.read_exercise(cell.source)
            yield new_code_cell(exercise.solved if solved else exercise.blank, metadata=metadata)
            if not solved:
                yield new_markdown_cell(exercise.help_text())
        elif "quiz" in labels:
            yield new_markdown_cell(markup.quiz_text(cell.source), metadata=metadata)
        elif cell.cell_type == "markdown":
            yield new_markdown_cell(cell.source, metadata=metadata)
        elif solved or "results" not in labels:
            yield new_code_cell(cell.source, metadata=metadata)


def edition(lesson: Lesson, solved: bool) -> Any:
    """A notebook without outputs."""
    return notebook_of(list(_cells(lesson, solved)))


def notebook_of(cells: list[Any]) -> Any:
    """A cell keeps its id for as long as it keeps its text."""
    seen: Counter[str] = Counter()
    for cell in cells:
        seen[cell.source] += 1
        cell.id = _digest(f"{seen[cell.source]} {cell.source}")
    return new_notebook(cells=cells, metadata=nbformat.from_dict(METADATA))


def lesson_code(notebook: Any) -> list[Any]:
    """The code cells that the author wrote, without those that tools add."""
    added = {"setup", "injected-parameters"}
    return [c for c in notebook.cells if c.cell_type == "code" and not added & set(tags(c))]


def with_outputs(lesson: Lesson, executed: Any) -> Any:
    """The solution edition, with the outputs of `executed` only if that ran the very same code.

    So a change of prose needs no new run, and a change of code cannot keep old outputs.
    """
    solution = edition(lesson, solved=True)
    new, old = lesson_code(solution), lesson_code(executed)
    if [cell.source for cell in new] == [cell.source for cell in old]:
        for count, (cell, ran) in enumerate(zip(new, old, strict=True), 1):
            cell.outputs = ran.outputs
            cell.execution_count = count if ran.execution_count else None
            for output in cell.outputs:
                if "execution_count" in output:
                    output.execution_count = count
    return solution


def read_notebook(path: Path) -> Any:
    return nbformat.read(path, as_version=4)


def notebook_bytes(notebook: Any) -> bytes:
    return f"{nbformat.writes(notebook)}\n".encode()


def generated_files(lesson: Lesson) -> dict[Path, bytes]:
    """What the two editions' files should hold."""
    executed = read_notebook(lesson.solution) if lesson.solution.exists() else new_notebook()
    return {
        lesson.learner: notebook_bytes(edition(lesson, solved=False)),
        lesson.solution: notebook_bytes(with_outputs(lesson, executed)),
    }


def write_editions(lesson: Lesson) -> None:
    for path, content in generated_files(lesson).items():
        path.write_bytes(content)
