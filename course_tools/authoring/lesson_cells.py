"""Runs a lesson's tagged cells, so that what is timed or shipped is what the lesson shows."""

from typing import Any

from course_tools.authoring.sources import lessons, tags


class LessonCells:
    """A lesson after its set-up cells, as far as its last imports. `names` holds its variables."""

    def __init__(self, number: str, **parameters: Any) -> None:
        self._cells = [cell for cell in lessons(number)[0].cells() if cell.cell_type == "code"]
        self.names: dict[str, Any] = {}
        end = max(place for place, cell in enumerate(self._cells) if "imports" in tags(cell))
        for cell in self._cells[: end + 1]:
            exec(cell.source, self.names)
            if "parameters" in tags(cell):
                self.names.update(parameters)

    def run(self, tag: str, **given: Any) -> dict[str, Any]:
        """Run the cells with a tag, given the names that untagged cells would have set."""
        if not (chosen := [cell for cell in self._cells if tag in tags(cell)]):
            raise SystemExit(f'The lesson has no cell tagged "{tag}".')
        self.names.update(given)
        for cell in chosen:
            exec(cell.source, self.names)
        return self.names
