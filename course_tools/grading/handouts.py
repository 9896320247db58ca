"""Makes the notebook that students get: a source without its solutions, hints or quiz answers."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from nbformat.v4 import new_code_cell, new_markdown_cell

from course_tools.authoring import colab, markup
from course_tools.authoring.editions import notebook_of
from course_tools.authoring.sources import Lesson, lesson_or_file, tags
from course_utils.exercises.checking import find_checker
from course_utils.runtime import CourseError

NAME_VARIABLE = "student_name"
_LEFT_OUT = {"results", "private", "solution"}
_INSTRUCTIONS = """\
**This is an assignment.** Type your name in the next cell, and write your answers where you see
`...`. Keep the variable and function names that are given. You may add cells. Your code is run
again when it is graded, so restart the kernel and run all cells before you hand in this `.ipynb`
file. In Colab, use File > Download > Download .ipynb."""
_REWRITTEN = {
    r"(?s)<!--.*?-->": "",  # an author would not see that it is there
    r"\[([^]]*)\]\((?!\w+:)[^)]*\.ipynb[^)]*\)": r"\1",  # no other notebook is handed out
    # What the lessons say about the folds.
    r"\s(Open\sa\shint|Below\seach\sexercise\sare\shints)[^.]*\.": "",
    r"Close the hints, and fill": "Fill",
    r"click your answer": "type your answer",
}
_ANSWER_MARK = re.compile(
    r"<\s*/?\s*solution\s*>|BEGIN (SOLUTION|HIDDEN)|^\s*[-*] *\[x\]", re.I | re.M
)


@cache
def exercises(lesson: Lesson) -> list[markup.Exercise]:
    cells = [cell for cell in lesson.cells("exercise") if not _LEFT_OUT & set(tags(cell))]
    found = [markup.read_exercise(cell.source) for cell in cells]
    names = [exercise.name for exercise in found]
    if twice := [name for name in names if names.count(name) > 1]:
        raise CourseError(f'{lesson.source} has two exercises called "{twice[0]}".')
    return found


def read_assignment(source: str) -> Lesson:
    """What a command's SOURCE names."""
    if not exercises(lesson := lesson_or_file(source)):
        raise CourseError(f'{lesson.source} has no cell tagged "exercise".')
    return lesson


@cache
def quiz_key(lesson: Lesson) -> dict[str, str]:
    """The letter of each right choice, by the variable in which a student gives theirs."""
    cells = [cell for cell in lesson.cells("quiz") if not _LEFT_OUT & set(tags(cell))]
    rights = [markup.read_quiz(cell.source).right for cell in cells]
    return {f"quiz_{number}": ascii_lowercase[right] for number, right in enumerate(rights, 1)}


def data_folder(lesson: Lesson) -> Path | None:
    """The files that go with an instructor's source: NAME_files, beside it."""
    folder = lesson.source.with_name(f"{lesson.name}_files")
    return folder if folder.is_dir() else None


def _prose(text: str) -> str:
    for pattern, replacement in _REWRITTEN.items():
        text = re.sub(pattern, replacement, text)
    return text


def private_only(lesson: Lesson) -> list[markup.Exercise]:
    """The exercises that the course has no check for, so that only the instructor has one."""
    return [one for one in exercises(lesson) if lesson.own and not find_checker(one.name)]


def _blank(exercise: markup.Exercise, lesson: Lesson) -> str:
    if exercise not in private_only(lesson):
        return exercise.blank
    names = ", ".join(exercise.answers)
    note = f'# Exercise "{exercise.name}" is checked after you hand it in. The check uses: {names}'
    return exercise.blank.replace(exercise.check_line, note)


def _cells(lesson: Lesson) -> Iterator[Any]:
    variables = iter(quiz_key(lesson))
    for cell in lesson.cells():
        labels = tags(cell)
        metadata = {"tags": labels} if labels else {}
        if _LEFT_OUT & set(labels) or cell.cell_type == "raw":
            continue
        if "exercise" in labels:
            code = _blank(markup.read_exercise(cell.source), lesson)
            yield new_code_cell(code, metadata=metadata)
        elif "quiz" in labels:
            quiz = markup.read_quiz(cell.source)
            choices = [f"- **{ascii_lowercase[n]})** {text}" for n, text in enumerate(quiz.choices)]
            yield new_markdown_cell(_prose("\n".join([quiz.question, "", *choices])))
            yield new_code_cell(f'{next(variables)} = ""  # the letter of your choice')
        elif cell.cell_type == "markdown":
            pictures = {"attachments": cell.attachments} if "attachments" in cell else {}
            yield new_markdown_cell(_prose(cell.source), **pictures)
        else:
            yield new_code_cell(markup.HINT.sub("", cell.source), metadata=metadata)


def handout(lesson: Lesson) -> Any:
    """Built from the cells' text and tags alone, so no output or other metadata can get in."""
    cells = list(_cells(lesson))
    for cell in cells:
        if _ANSWER_MARK.search(cell.source):
            raise CourseError(
                f"This cell of {lesson.source} would give an answer away. Tag it as exercise, "
                "quiz or private, and check that `# <solution>` and `# </solution>` are written "
                f"in just that way, in pairs:\n{cell.source}"
            )
    after_title = int(cells[0].cell_type == "markdown")
    # There is no Colab badge, as that opens the edition with the solutions.
    cells[after_title:after_title] = [
        new_markdown_cell(_INSTRUCTIONS),
        new_code_cell(f'{NAME_VARIABLE} = ""  # your full name, between the quotes'),
        new_code_cell(colab.setup_cell(), metadata={"tags": ["setup"]}),
    ]
    notebook = notebook_of(cells)
    if lesson.own:
        notebook.metadata["assignment"] = lesson.name
    return notebook


def filled_in(lesson: Lesson) -> Any:
    """The handout, with the source's own solutions typed into it."""
    notebook = handout(lesson)
    blanks = [cell for cell in notebook.cells if "exercise" in tags(cell)]
    for cell, exercise in zip(blanks, exercises(lesson), strict=True):
        cell.source = exercise.solved
    return notebook
