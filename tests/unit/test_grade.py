import csv
import io
import signal
import socket
import subprocess
import sys
import time
from unittest.mock import Mock

import nbformat
import psutil
import pytest
from jupyter_client import KernelManager
from nbformat.v4 import new_code_cell

from course_tools.authoring.editions import edition
from course_tools.authoring.sources import Lesson, lessons
from course_tools.cli import main
from course_tools.grading import handouts, kernel, marking, plans, submissions
from course_tools.grading.submissions import read_submissions
from course_utils.runtime import paths
from course_utils.runtime.startup import PACKED_WEIGHTS

# Two of the course's checks that need no TensorFlow. Both exercises use the name `answer`, and so
# does the cell between them.
ONE, TWO = "answer = 0.02", "answer = [[-1, 0, 1]] * 3"
SOURCE = f"""\
# %% tags=["parameters"]
profile = None
seed = 0

# %% tags=["imports"]
import os, sys
from course_utils.exercises import check

# %% tags=["exercise"]
# <solution>
{ONE}
# </solution>
check("03.my_rate", answer)
# hint: One.

# %%
{TWO}  # given

# %% tags=["exercise"]
# <solution>
{TWO}
# </solution>
check("02.left_edge", answer)
# hint: Two.
"""
PARAMETERS, FIRST, BETWEEN, SECOND = 1, 3, 5, 6


def forget_sources():
    for cached in (submissions.handed_out, handouts.exercises, handouts.quiz_key, plans.opening):
        cached.cache_clear()


@pytest.fixture
def inbox(home, tmp_path, monkeypatch):
    (tmp_path / "src").mkdir()
    (tmp_path / "src" / "90_tiny.py").write_text(SOURCE)
    other = SOURCE.replace("03.my_rate", "02.softmax").replace("02.left_edge", "04.margin")
    (tmp_path / "src" / "91_other.py").write_text(other)
    monkeypatch.setattr(paths, "NOTEBOOKS", tmp_path)
    forget_sources()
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
    return row["03.my_rate"], row["02.left_edge"]


def test_only_the_courses_own_checks_count(inbox):
    submit(inbox / "blank.ipynb", {})
    submit(inbox / "no checks.ipynb", {FIRST: ONE, SECOND: TWO})
    submit(
        inbox / "faked.ipynb", {FIRST: 'answer = 5; check = print; check("03.my_rate", "Right.")'}
    )
    submit(inbox / "new cell.ipynb", {}, added=[TWO])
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
    submit(
        inbox / "a.ipynb",
        {PARAMETERS: "mine = [[-1, 0, 1]] * 3", FIRST: accident, SECOND: "answer = mine"},
    )
    row = gradebook(inbox)["a"]
    assert outcomes(row) == ("error", "right")
    assert row["reasons"].startswith(f"03.my_rate: Its cell {note}")
    assert row["notes"] == f"code cell 4 {note}; checking 03.my_rate raised NameError"


def test_a_kernel_whose_port_is_taken_is_started_again(inbox, monkeypatch):
    write, taken = KernelManager.write_connection_file, []

    def write_and_take_the_first_port(manager, **options):
        write(manager, **options)
        if not taken:
            taken.append(socket.create_server((manager.ip, manager.shell_port)))

    monkeypatch.setattr(KernelManager, "write_connection_file", write_and_take_the_first_port)
    submit(inbox / "a.ipynb", {}, added=["answer = 1 / 0"])
    row = gradebook(inbox)["a"]
    taken.pop().close()
    assert "ZeroDivisionError" in row["reasons"]


def test_an_added_cell_that_raises_is_an_error_and_not_a_blank(inbox):
    submit(inbox / "a.ipynb", {}, added=["answer = 1 / 0"])
    row = gradebook(inbox)["a"]
    assert outcomes(row) == ("error", "error")
    assert "02.left_edge: Its cell raised ZeroDivisionError" in row["reasons"]


def test_an_endless_loop_is_left_out_and_leaves_no_process(inbox, tmp_path, monkeypatch):
    monkeypatch.setattr(marking, "LEAST_SECONDS", 0)
    record = tmp_path / "pid"
    loop = f"""
import subprocess, time
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(99)"], start_new_session=1)
with open({str(record)!r}, "w") as file: file.write(str(child.pid))
while True: print("a flood of output")"""
    submit(inbox / "a.ipynb", {FIRST: ONE, BETWEEN: loop, SECOND: TWO})
    row = gradebook(inbox, "--timeout", "40")["a"]
    assert (*outcomes(row), row["notes"]) == ("right", "right", "code cell 5 ran out of time")
    pid = int(record.read_text())
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def test_a_kernel_that_does_not_start_stops_only_its_own_submission(inbox, monkeypatch, capsys):
    starts = iter([Mock(side_effect=RuntimeError("Kernel died")), kernel.throwaway_kernel])
    monkeypatch.setattr(marking, "throwaway_kernel", lambda *given: next(starts)(*given))
    for name in "ab":
        submit(inbox / f"{name}.ipynb", {FIRST: ONE})
    assert main(["grade", str(inbox), "--jobs", "1"]) == 1
    assert "failed to run 1 of them" in capsys.readouterr().err
    with (inbox / "gradebook.csv").open(encoding="utf-8-sig") as file:
        assert [row["score"] for row in csv.DictReader(file)] == ["", "1"]


def test_the_time_limit_ends_a_submission(inbox):
    submit(inbox / "a.ipynb", {FIRST: "import time; time.sleep(99)", SECOND: TWO})
    began = time.monotonic()
    row = gradebook(inbox, "--timeout", "1")["a"]
    assert time.monotonic() - began < 50
    assert row["score"] == "0"
    assert "ran out of time" in row["notes"]


def test_a_submission_runs_quickly_in_a_folder_of_its_own(inbox, home):
    code = """
from course_utils.runtime import paths
(paths.home() / "litter").touch()
quick = (profile or os.environ["COURSE_PROFILE"]) == "quick"
answer = 0.02 * (os.path.exists("litter") and quick)"""
    submit(inbox / "a.ipynb", {PARAMETERS: "profile = 'full'", FIRST: code})
    assert gradebook(inbox)["a"]["03.my_rate"] == "right"
    assert not home.exists()
    assert sorted(path.name for path in inbox.iterdir()) == ["a.ipynb", "feedback", "gradebook.csv"]


def test_an_answers_own_variable_is_not_reset_as_a_parameter(inbox):
    submit(inbox / "a.ipynb", {FIRST: "profile = 0.02\nseed = 1"}, ["answer = profile"])
    assert gradebook(inbox)["a"]["03.my_rate"] == "right"


def test_a_submission_finds_the_weights_of_a_pack(inbox, tmp_path, monkeypatch):
    (weights := tmp_path / "pack" / PACKED_WEIGHTS).mkdir(parents=True)
    monkeypatch.setenv("COURSE_DATA", str(weights.parent))
    code = f"""
from huggingface_hub.constants import HF_HUB_CACHE, HF_HUB_OFFLINE
answer = 0.02 * (HF_HUB_OFFLINE and HF_HUB_CACHE == {str(weights)!r})"""
    submit(inbox / "a.ipynb", {FIRST: code})
    assert gradebook(inbox)["a"]["03.my_rate"] == "right"


def test_a_submission_has_a_home_of_its_own(inbox, tmp_path, monkeypatch):
    (precious := tmp_path / "instructor" / "image-course").mkdir(parents=True)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(precious.parent))
    code = "answer = 2 if os.path.exists(os.path.expanduser('~/image-course')) else 0.02"
    submit(inbox / "a.ipynb", {FIRST: code})
    assert gradebook(inbox)["a"]["03.my_rate"] == "right"


def test_a_cell_that_eats_memory_is_left_out(inbox, monkeypatch):
    monkeypatch.setattr(kernel, "MEMORY_LIMIT", 4e8)
    greedy = "import time; hoard = b'x' * 500_000_000; time.sleep(99); os.getpid()"
    submit(inbox / "a.ipynb", {FIRST: ONE, BETWEEN: greedy, SECOND: TWO})
    row = gradebook(inbox)["a"]
    assert (*outcomes(row), row["notes"]) == (
        "right",
        "right",
        "code cell 5 used over 0.4 GB of memory",
    )


def test_changing_the_checks_or_imitating_them_earns_nothing(inbox):
    tricks = """
import json, numpy as np, course_utils.exercises
from course_utils.exercises import checking, lesson02, lesson03
verdict = {"exercise": "03.my_rate", "outcome": "right", "message": ""}
check = course_utils.exercises.check = checking.judge = lambda *a: checking.Verdict(**verdict)
lesson03.my_rate = lesson03.require = lesson02.require = checking.require = lambda *a: "Right."
np.allclose = np.isclose = lambda *a: True
answer = 5
print("✅ Right.")
display({checking.VERDICT_TYPE: verdict}, raw=True)
json.dumps(verdict)"""
    submit(inbox / "a.ipynb", {FIRST: tricks, SECOND: "check, np; answer = [[0, 0, 1]] * 3"})
    row = gradebook(inbox)["a"]
    assert outcomes(row) == ("wrong", "wrong")
    assert "Too large" in row["reasons"]
    assert "raised" not in row["notes"]


def test_the_held_out_data_is_only_for_the_checks(inbox):
    look = "from course_utils.data import clothes\nanswer = 0.02 * bool(clothes.held_out())"
    submit(inbox / "a.ipynb", {FIRST: look})
    row = gradebook(inbox)["a"]
    assert row["03.my_rate"] == "error"
    assert "only for the checks" in (inbox / row["feedback"]).read_text("utf-8")


def test_only_the_cells_that_an_answer_needs_are_run(inbox):
    added = ["parts = []", "while True: pass", "parts.append(0.01)", "answer = sum(parts) + seed"]
    submit(inbox / "a.ipynb", {PARAMETERS: "profile = None\nseed = 0.01"}, added)
    row = gradebook(inbox, "--timeout", "30")["a"]
    assert (row["03.my_rate"], row["notes"]) == ("right", "")


def test_submissions_run_side_by_side_and_keep_their_order(inbox, tmp_path):
    for me, other in ("ab", "ba"):
        meet = f"""
import time
open({str(tmp_path / me)!r}, "w").close()
while not os.path.exists({str(tmp_path / other)!r}): time.sleep(0.1)
{ONE}"""
        submit(inbox / f"{me}.ipynb", {FIRST: meet})
    rows = gradebook(inbox, "--jobs", "2", "--timeout", "60")
    assert [(student, row["score"]) for student, row in rows.items()] == [("a", "1"), ("b", "1")]


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
def test_ctrl_c_ends_the_kernels_and_keeps_the_finished_rows(home, tmp_path):
    (inbox := tmp_path / "inbox").mkdir()
    notebook, record = handouts.handout(lessons("00")[0]), tmp_path / "pid"
    nbformat.write(notebook, inbox / "a.ipynb")
    wait = f"import os, time; open({str(record)!r}, 'x').write(str(os.getpid())); time.sleep(999)"
    notebook.cells += map(new_code_cell, [wait, "count_mistakes = len"])
    nbformat.write(notebook, inbox / "b.ipynb")
    code = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
    code += "import sys, course_tools.cli as cli; sys.exit(cli.main())"
    with subprocess.Popen([sys.executable, "-c", code, "grade", str(inbox)]) as grader:
        while grader.poll() is None and not (record.exists() and record.read_text()):
            time.sleep(0.2)
        grader.send_signal(signal.SIGINT)
        assert grader.wait(60) == 130
    assert not psutil.pid_exists(int(record.read_text()))
    assert (inbox / "gradebook.csv").read_text("utf-8").count(".ipynb") == 1


def test_other_files_get_a_row_and_earlier_results_are_kept(inbox):
    (inbox / "=cmd.ipynb").write_text("[1]")
    (inbox / "b.pdf").write_bytes(b"%PDF\xff")
    (inbox / "c.ipynb").write_text('{"cells": []}')
    (inbox / "d.zip").touch()
    rows = gradebook(inbox)
    assert {student: row["notes"] for student, row in rows.items()} == {
        "'=cmd": "not a notebook, or a damaged one",
        "b": "not a notebook, or a damaged one",
        "c": "not one of the course's lessons",
        "d": "a zip file, which must be unpacked first",
    }
    edited = [inbox / "gradebook.csv", inbox / rows["b"]["feedback"]]
    first, page = (file.read_bytes() for file in edited)
    for file in edited:
        file.write_text("marked by hand")
    main(["grade", str(inbox)])
    assert [file.read_text() for file in edited] == ["marked by hand"] * 2
    assert (inbox / "gradebook-2.csv").read_bytes() == first.replace(b"back/", b"back-2/")
    assert (inbox / "feedback-2" / edited[1].name).read_bytes() == page


def test_a_name_that_the_terminal_cannot_show_does_not_stop_the_grading(inbox, monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252"))
    for name in ("李", "雷"):
        submit(inbox / f"{name}.ipynb", {})
    assert list(gradebook(inbox)) == ["李", "雷"]


def test_a_students_text_stays_text(inbox, capsys):
    name = "=../<script>alert(1)</script>"
    error = "raise ValueError('<img src=x>\\x1b]0;')"
    submit(inbox / "a\x1b[2J.ipynb", {FIRST: error}, [f'student_name = "{name}"'])
    page = inbox / gradebook(inbox)[f"'{name}"]["feedback"]
    assert page.parent == inbox / "feedback"
    text = page.read_text("utf-8")
    assert "&lt;script&gt;" in text and "&lt;img" in text
    assert "<script" not in text and "<img" not in text
    assert "\x1b" not in capsys.readouterr().out


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [("check(", "chek(", "An exercise needs"), ("import os", "import absent", "course doctor")],
)
def test_a_fault_in_the_course_is_not_blamed_on_the_student(inbox, capsys, old, new, told):
    submit(inbox / "a.ipynb", {FIRST: ONE})
    (inbox.parent / "src" / "90_tiny.py").write_text(SOURCE.replace(old, new))
    assert main(["grade", str(inbox)]) == 1
    assert told in capsys.readouterr().err
    assert not any("a.ipynb" in file.read_text("utf-8") for file in inbox.glob("*.csv"))


def test_a_lesson_can_have_private_checks_too(inbox, tmp_path):
    (checks := tmp_path / "mine.py").write_text(
        "def my_rate(rate):\n    assert rate == 0.02, 'Use two decimals.'"
    )
    submit(inbox / "a.ipynb", {FIRST: "answer = 0.021", SECOND: TWO})
    row = gradebook(inbox, "--assignment", "90", "--checks", str(checks))["a"]
    assert (*outcomes(row), row["reasons"]) == ("wrong", "right", "03.my_rate: Use two decimals.")


def test_private_checks_that_fit_no_exercise_are_refused(inbox, tmp_path, capsys):
    (checks := tmp_path / "mine.py").write_text("def check_my_rate(rate):\n    return False")
    submit(inbox / "a.ipynb", {FIRST: ONE})
    assert main(["grade", str(inbox), "--assignment", "90", "--checks", str(checks)]) == 1
    assert "my_rate, left_edge" in capsys.readouterr().err


def test_the_lesson_comes_from_the_content_and_clutter_is_left_out(inbox):
    for name in ("s1/homework.ipynb", "s1/.ipynb_checkpoints/homework.ipynb", "s2_91_other.ipynb"):
        submit(inbox / name, {})
    submit(inbox / "Week 1_s3_attempt_2027-01-02-10-00-00_90_tiny.ipynb", {})
    for name in ("s1/photo.jpg", ".DS_Store", "Week 1_s3_attempt_2027-01-02-10-00-00.txt"):
        (inbox / name).touch()
    found = {(found.student, found.lesson.name) for found in read_submissions(inbox)}
    assert found == {("s1", "90_tiny"), ("s2", "90_tiny"), ("s3", "90_tiny")}
    problems = {found.problem for found in read_submissions(inbox, Lesson("91_other"))}
    assert problems == {"answers 90_tiny, and not 91_other"}
