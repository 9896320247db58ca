"""Every lesson in full, in order: its time, its peak memory and its slowest cells."""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.commands import COURSE, seconds_and_memory
from course_tools.authoring.editions import read_notebook
from course_tools.authoring.sources import lessons


def main() -> None:
    figures: dict[str, Any] = {}
    with tempfile.TemporaryDirectory() as scratch:
        for lesson in lessons(*sys.argv[1:]):
            command = [*COURSE, "run", lesson.number, "--out", scratch]
            figures[lesson.name] = seconds_and_memory(command, COURSE_CACHE=f"{scratch}/cache")
            cells = read_notebook(Path(scratch, lesson.solution.name)).cells
            print(lesson.name, figures[lesson.name], flush=True)
            for cell in sorted(cells, key=lambda cell: -cell.metadata.papermill.duration)[:4]:
                print(f"  {cell.metadata.papermill.duration:5.1f} s  {cell.source[:70]!r}")
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
