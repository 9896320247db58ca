import csv
import time
from pathlib import Path

import nbformat
import psutil
import pytest
from nbformat.v4 import new_code_cell

from course_tools.authoring import grading, kernel, submissions
from course_tools.authoring.editions import edition
from course_tools.authoring.sources import Lesson
from course_tools.authoring.submissions import read_submissions, student_name
from course_tools.cli import main
from course_utils.runtime import paths

# Both exercises use the name `answer`, and so does the cell between them.
SOURCE = """\
# %% tags=["parameters"]
profile = None

# %% tags=["imports"]
import os, sys
from course_utils.exercises import check
from course_utils.exercises.checking import require
sys.modules["course_utils.exercises.checking"]._checker = lambda name: (
    lambda value: require(value == {"one": 1, "two": 2}[name[3:]], "no")
)

# %% tags=["exercise"]
# <solution>
answer = 1
# </solution>
check("90.one", answer)
# hint: One.

# %%
answer = 1 + 1

# %% tags=["exercise"]
# <solution>
answer = 2
# </solution>
check("90.two", answer)
# hint: Two.
"""
PROJECT = """\
# %% tags=["parameters"]
profile = None

# %% tags=["imports"]
from course_utils.exercises import check, checking
checking._checker = lambda name: lambda model, score: checking.require(model.trained, "no")

# %%
class Model:
    trained = False
    def fit(self):
        self.trained = True

# %% tags=["exercise", "task"]
# <solution>
model, score = Model(), 0.9
# </solution>
check("Z.both", model, score)
# hint: Train.
"""
PARAMETERS, FIRST, BETWEEN, SECOND = 1, 3, 5, 6


@pytest.fixture
def inbox(home, tmp_path, monkeypatch):
    (tmp_path / "src").mkdir()
    (tmp_path / "src" / "90_tiny.py").write_text(SOURCE)
    (tmp_path / "src" / "91_other.py").write_text(SOURCE.replace("90", "91"))
    monkeypatch.setattr(paths, "NOTEBOOKS", tmp_path)
    submissions.handed_out.cache_clear()
    submissions.exercises.cache_clear()
    (folder := tmp_path / "copies rendues é").mkdir()
    return folder


def submit(path, edits, added=()):
    notebook = edition(Lesson("90_tiny"), solved=False)
    for index, code in edits.items():
        notebook.cells[index].source = code
    notebook.cells += map(new_code_cell, added)
    path.parent.mkdir(exist_ok=True)
    nbformat.write(notebook, path)


def gradebook(inbox, *options):
    assert main(["grade", str(inbox), *options]) == 0
    with (inbox / "gradebook.csv").open(encoding="utf-8-sig") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def outcomes(row):
    return row["90.one"], row["90.two"]


def test_only_the_courses_own_checks_count(inbox):
    submit(inbox / "blank.ipynb", {})
    submit(inbox / "no checks.ipynb", {FIRST: "answer = 1", SECOND: "answer = 2"})
    submit(inbox / "faked.ipynb", {FIRST: 'answer = 5; check = print; check("90.one", "Right.")'})
    submit(inbox / "new cell.ipynb", {}, added=["answer = 2"])
    rows = gradebook(inbox)
    assert {student: (*outcomes(row), row["score"]) for student, row in rows.items()} == {
        "blank": ("blank", "blank", "0"),
        "no checks": ("right", "right", "2"),
        "faked": ("wrong", "blank", "0"),
        "new cell": ("wrong", "right", "1"),
    }


@pytest.mark.parametrize(
    ("accident", "note"),
    [
        ("1 / 0", "raised ZeroDivisionError"),
        ("input()", "raised StdinNotImplementedError"),
        ("os._exit(1)", "ended the kernel"),
        ("exit()", "ended the kernel"),
    ],
)
def test_an_accident_costs_only_its_own_cell(inbox, accident, note):
    submit(inbox / "a.ipynb", {PARAMETERS: "mine = 2", FIRST: accident, SECOND: "answer = mine"})
    row = gradebook(inbox)["a"]
    assert outcomes(row) == ("error", "right")
    assert row["notes"] == f"code cell 4 {note}; checking 90.one raised NameError"


def test_an_endless_loop_is_left_out_and_leaves_no_process(inbox, tmp_path, monkeypatch):
    monkeypatch.setattr(grading, "LEAST_SECONDS", 0)
    record = tmp_path / "pid"
    loop = f"""
import subprocess, time
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(99)"], start_new_session=1)
with open({str(record)!r}, "w") as file: file.write(str(child.pid))
while True: print("a flood of output")"""
    submit(inbox / "a.ipynb", {FIRST: "answer = 1", BETWEEN: loop, SECOND: "answer = 2"})
    row = gradebook(inbox, "--timeout", "40")["a"]
    assert (*outcomes(row), row["notes"]) == ("right", "right", "code cell 5 ran out of time")
    pid = int(record.read_text())
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def test_the_time_limit_ends_a_submission(inbox):
    submit(inbox / "a.ipynb", {FIRST: "import time; time.sleep(99)", SECOND: "answer = 2"})
    began = time.monotonic()
    row = gradebook(inbox, "--timeout", "1")["a"]
    assert time.monotonic() - began < 50
    assert row["score"] == "0"
    assert "ran out of time" in row["notes"]


def test_a_submission_runs_quickly_in_a_folder_of_its_own(inbox, home):
    code = """
from course_utils.runtime import paths
(paths.home() / "litter").touch()
answer = int(os.path.exists("litter") and (profile or os.environ["COURSE_PROFILE"]) == "quick")"""
    submit(inbox / "a.ipynb", {PARAMETERS: "profile = 'full'", FIRST: code})
    assert gradebook(inbox)["a"]["90.one"] == "right"
    assert not home.exists()
    assert sorted(path.name for path in inbox.iterdir()) == ["a.ipynb", "gradebook.csv"]


def test_a_submission_has_a_home_of_its_own(inbox, tmp_path, monkeypatch):
    (precious := tmp_path / "instructor" / "image-course").mkdir(parents=True)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(precious.parent))
    code = "answer = 2 if os.path.exists(os.path.expanduser('~/image-course')) else 1"
    submit(inbox / "a.ipynb", {FIRST: code})
    assert gradebook(inbox)["a"]["90.one"] == "right"


def test_a_cell_that_eats_memory_is_left_out(inbox, monkeypatch):
    monkeypatch.setattr(kernel, "MEMORY_LIMIT", 4e8)
    greedy = "import time; hoard = b'x' * 500_000_000; time.sleep(99)"
    submit(inbox / "a.ipynb", {FIRST: "answer = 1", BETWEEN: greedy, SECOND: "answer = 2"})
    row = gradebook(inbox)["a"]
    assert (*outcomes(row), row["notes"]) == (
        "right",
        "right",
        "code cell 5 used over 0.4 GB of memory",
    )


def test_a_project_is_judged_after_training_in_an_added_cell(inbox):
    (inbox.parent / "src" / "project_Z_tiny.py").write_text(PROJECT)
    notebook = edition(Lesson("project_Z_tiny"), solved=False)
    [task] = [cell for cell in notebook.cells if "task" in cell.metadata.get("tags", [])]
    task.source = task.source.replace("model = ...", "model = Model()").replace("...", "0.9")
    notebook.cells.append(new_code_cell("model.fit()"))
    nbformat.write(notebook, inbox / "a.ipynb")
    assert gradebook(inbox)["a"]["Z.both"] == "right"
    assert grading.Step("", "model.fit()").seconds(600) > grading.Step("", "1").seconds(600) >= 60


def test_other_files_get_a_row_and_an_earlier_gradebook_is_kept(inbox):
    (inbox / "=cmd.ipynb").write_text("[1]")
    (inbox / "b.pdf").write_bytes(b"%PDF\xff")
    (inbox / "c.ipynb").write_text('{"cells": []}')
    assert {student: row["notes"] for student, row in gradebook(inbox).items()} == {
        "'=cmd": "not a notebook, or a damaged one",
        "b": "not a notebook, or a damaged one",
        "c": "not one of the course's lessons",
    }
    first = (inbox / "gradebook.csv").read_bytes()
    (inbox / "gradebook.csv").write_text("marked by hand")
    main(["grade", str(inbox)])
    assert (inbox / "gradebook.csv").read_text() == "marked by hand"
    assert (inbox / "gradebook-2.csv").read_bytes() == first


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [("# hint", "# tip", "An exercise needs"), ("import os", "import absent", "course doctor")],
)
def test_a_fault_in_the_course_is_not_blamed_on_the_student(inbox, capsys, old, new, told):
    submit(inbox / "a.ipynb", {})
    (inbox.parent / "src" / "90_tiny.py").write_text(SOURCE.replace(old, new))
    assert main(["grade", str(inbox)]) == 1
    assert told in capsys.readouterr().err
    assert not any("a.ipynb" in file.read_text("utf-8") for file in inbox.glob("*.csv"))


def test_the_lesson_comes_from_the_content_and_clutter_is_left_out(inbox):
    for name in ("s1/homework.ipynb", "s1/.ipynb_checkpoints/homework.ipynb", "s2_91_other.ipynb"):
        submit(inbox / name, {})
    (inbox / "s1" / "photo.jpg").touch()
    (inbox / ".DS_Store").touch()
    found = [(found.student, found.lesson.name) for found in read_submissions(inbox)]
    assert found == [("s1", "90_tiny"), ("s2", "90_tiny")]


@pytest.mark.parametrize(
    ("path", "student"),
    [
        ("export/Élève Un_4711_assignsubmission_file/90_tiny.ipynb", "Élève Un"),
        ("studentone_LATE_1234_56789_90_tiny-1.ipynb", "studentone"),
        ("Week 1_s123_attempt_2027-01-02-10-00-00_90_tiny.ipynb", "s123"),
        ("123-456 - Student One - Jan 2, 2027 1000 AM/work.ipynb", "Student One"),
        ("90_tiny/s1.ipynb", "s1"),
        ("s1/90_tiny.ipynb", "s1"),
    ],
)
def test_students_are_named_as_platforms_export_them(inbox, path, student):
    assert student_name(Path(path)) == student
