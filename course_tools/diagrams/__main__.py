"""`python -m course_tools.diagrams` draws the files in web/diagrams again."""

from course_tools.diagrams import DIAGRAMS
from course_utils.plots.diagrams import FOLDER

for name, draw in DIAGRAMS.items():
    (FOLDER / f"{name}.svg").write_bytes(draw().svg().encode())
