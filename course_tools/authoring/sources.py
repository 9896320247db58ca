"""Finds and reads the lessons' sources."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from course_utils.runtime import CourseError, paths


@dataclass(frozen=True)
class Lesson:
    name: str
    own: Path | None = None  # the source, if it is an instructor's and not the course's

    @property
    def number(self) -> str:
        """What commands call it: "03" for 03_train, and "A" for project_A_clothes."""
        return self.name.removeprefix("project_").partition("_")[0]

    @property
    def source(self) -> Path:
        return self.own or paths.NOTEBOOKS / "src" / f"{self.name}.py"

    @property
    def learner(self) -> Path:
        return paths.NOTEBOOKS / f"{self.name}.ipynb"

    @property
    def solution(self) -> Path:
        return paths.NOTEBOOKS / "solutions" / f"{self.name}.ipynb"

    def cells(self, tag: str | None = None) -> list[Any]:
        """The source's cells: all of them, or those with a tag."""
        import jupytext

        form = "ipynb" if self.source.suffix.lower() == ".ipynb" else "py:percent"
        try:
            cells = jupytext.reads(self.source.read_text("utf-8-sig"), form).cells
        except ValueError as error:
            raise CourseError(f"{self.source} could not be read: {error}") from error
        return [cell for cell in cells if tag is None or tag in tags(cell)]

    def code(self, tag: str) -> str:
        """The code of the cells with a tag."""
        cells = self.cells(tag)
        if not cells:
            raise CourseError(f'Lesson {self.number} has no cell tagged "{tag}".')
        return "\n".join(cell.source for cell in cells)


def tags(cell: Any) -> list[str]:
    return list(cell.metadata.get("tags", []))


def _key(name: str) -> str:
    return name.lower().zfill(2)


def lessons(*wanted: str) -> list[Lesson]:
    """All lessons and then the projects, or those asked for as "3", "03", "03_train" or "A"."""
    found = [Lesson(path.stem) for path in sorted((paths.NOTEBOOKS / "src").glob("*_*.py"))]
    by_name = {_key(name): lesson for lesson in found for name in (lesson.number, lesson.name)}
    for name in wanted:
        if _key(name) not in by_name:
            names = ", ".join(lesson.name for lesson in found)
            raise CourseError(f'There is no lesson "{name}". The lessons are {names}.')
    return [by_name[_key(name)] for name in wanted] or found


def lesson_or_file(source: str) -> Lesson:
    """One of the course's lessons or projects, or an instructor's own source file."""
    path = paths.typed(source)
    if path.suffix.lower() not in (".py", ".ipynb"):
        try:
            return lessons(source)[0]
        except CourseError as error:
            raise CourseError(f"{error} Your own source must be a .py or .ipynb file.") from None
    if not path.is_file():
        raise CourseError(f"There is no file {path}.")
    return Lesson(path.stem, path.resolve())
