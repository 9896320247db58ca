"""`course assign`, and the whole way from an instructor's own source to the students' pages."""

import csv
import re

import jupytext
import nbformat
import pytest
from nbclient import NotebookClient

from course_tools.authoring.markup import read_quiz
from course_tools.authoring.sources import lesson_or_file, lessons, tags
from course_tools.cli import main
from course_tools.grading.handouts import exercises, handout
from course_tools.grading.submissions import read_submissions
from course_utils.runtime import paths

SOURCE = """\
# %% [markdown]
# # Week 1 <!-- SECRET -->

# %%
factor = int(open("week1_files/factor.txt").read())

# %% tags=["private"]
print("SECRET")

# %% tags=["exercise"]
def scale(x):
    # <solution>
    return x * factor  # SECRET
    # </solution>

check("week1.scale", scale)
# Hint: SECRET

# %% tags=["exercise"]
for turn in range(1):
    # <solution>
    count = len("SECRET")
    # </solution>

check('week1.count', count)

# %% [markdown] tags=["quiz"]
# Which?
# - [ ] This | SECRET
# - [x] That | SECRET
"""
CHECKS = """\
from pathlib import Path

def scale(answer):
    x = int(Path(__file__).with_name("held_out.txt").read_text())
    assert answer(x) == 3 * x, "Multiply by `factor`."

def count(answer):
    return answer == 6
"""


@pytest.fixture
def source(home, tmp_path):
    (folder := tmp_path / "my course é" / "week1_files").mkdir(parents=True)
    (folder / "factor.txt").write_text("3")
    folder.with_name("held_out.txt").write_text("14")
    folder.with_name("week1_checks.py").write_text(CHECKS)
    folder.with_name("week1.py").write_text(SOURCE, "utf-8-sig", newline="\r\n")
    return folder.with_name("week1.py")


def assigned(source, out):
    assert main(["assign", str(source), "--out", str(out)]) == 0
    [file] = out.glob("*.ipynb")
    return file


def hand_in(file, target, **replacements):
    notebook = nbformat.read(file, 4)
    for cell in notebook.cells:
        for word, code in replacements.items():
            if cell.cell_type == "code" and word in cell.source:
                cell.source = code
    target.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, target)


@pytest.mark.parametrize("lesson", lessons(), ids=lambda lesson: lesson.name)
def test_a_lessons_handout_gives_nothing_away(lesson):
    notebook = handout(lesson)
    nbformat.validate(notebook)
    text = "\n".join(cell.source for cell in notebook.cells)
    words = " ".join(text.split())
    assert re.findall(r"<details|\bhints?\b|solution>|\[x\]|✅|\.ipynb\)", text, re.I) == []
    taught = "\n".join(cell.source for cell in lesson.cells() if "exercise" not in tags(cell))
    given = taught + "".join(exercise.blank for exercise in exercises(lesson))
    for exercise in exercises(lesson):
        assert exercise.blank in text
        secrets = [*exercise.solved.splitlines(), *exercise.hints]
        assert [
            line for line in secrets if line.strip() in text and line.strip() not in given
        ] == []
    for cell in lesson.cells("quiz"):
        quiz = read_quiz(cell.source)
        assert all(choice in words for choice in quiz.choices)
        assert not any(
            f"{c} | {r}" in words for c, r in zip(quiz.choices, quiz.reasons, strict=True)
        )
        assert quiz.reasons[quiz.right] not in words
    assert notebook.metadata.keys() == {"kernelspec", "language_info"}
    assert not any(cell.get("outputs") for cell in notebook.cells)


@pytest.mark.parametrize("name", ["3", "03_train", "a"])
def test_a_file_is_never_overwritten(home, tmp_path, capsys, name):
    file = assigned(name, tmp_path / "new" / "folder")
    file.write_text("edited")
    assert main(["assign", name, "--out", str(file.parent)]) == 1
    assert "already exists" in capsys.readouterr().err
    assert file.read_text() == "edited"


def test_a_tilde_is_the_home_folder_where_the_shell_leaves_it(home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    assert main(["assign", "03", "--out", "~/handouts"]) == 0
    assert (home / "handouts" / "03_train_assignment.ipynb").exists()


def test_cells_pasted_from_a_lesson_do_not_make_it_that_lesson(source, tmp_path):
    pasted = "\n".join(one.blank for one in exercises(lessons("03")[0]))
    hand_in(assigned(source, tmp_path / "out"), tmp_path / "inbox" / "a.ipynb", turn=pasted)
    assignment = lesson_or_file(str(source))
    [found] = read_submissions(tmp_path / "inbox", assignment)
    assert (found.lesson, found.problem) == (assignment, "")


def test_an_own_source_gives_nothing_away_and_runs(source, tmp_path):
    as_notebook = jupytext.reads(SOURCE, "py:percent")
    as_notebook.metadata["note"] = as_notebook.cells[1].metadata["note"] = "SECRET"
    as_notebook.cells[1].outputs = [nbformat.v4.new_output("stream", text="SECRET")]
    nbformat.write(as_notebook, source.with_suffix(".ipynb"))
    file = assigned(source, tmp_path / "out")
    assert file.read_bytes() == assigned(source.with_suffix(".ipynb"), tmp_path / "2").read_bytes()
    assert "SECRET" not in file.read_text("utf-8")
    assert {path.name for path in file.parent.rglob("*.*")} == {file.name, "factor.txt"}
    notebook = NotebookClient(nbformat.read(file, 4)).execute(cwd=file.parent)
    assert not any(cell.get("outputs") for cell in notebook.cells)


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ('["exercise"]', '["exercice"]', "give an answer away"),
        ('["quiz"]', "[]", "give an answer away"),
        ("# </solution>", "# </solution>\n    #<Solution>", "give an answer away"),
        ("# </solution>", "# <solution>", "An exercise needs"),
        ("week1.count", "week1.scale", "two exercises"),
        ("check('week1.count', count)", "check('week1.count', count,,)", "not valid Python"),
        (SOURCE, "print(1)", "no cell tagged"),
    ],
)
def test_a_source_with_a_slip_is_refused(source, tmp_path, capsys, old, new, told):
    source.write_text(SOURCE.replace(old, new, 1))
    assert main(["assign", str(source), "--out", str(tmp_path / "out")]) == 1
    assert told in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_an_own_assignment_is_graded_with_private_checks(source, tmp_path):
    file, inbox = assigned(source, tmp_path / "out"), tmp_path / "inbox"
    hand_in(
        file,
        inbox / "monday" / file.name,
        student_name='student_name = "Student One"',
        scale="scale = lambda x: factor * x",
        turn="count = 6",
        quiz_1='quiz_1 = "B)"',
    )
    hand_in(file, inbox / "two.ipynb", scale="scale = abs", turn="count = 5", quiz_1="quiz_1 = 'a'")
    assert main(["grade", str(inbox), "--assignment", str(source)]) == 0
    with (inbox / "gradebook.csv").open(encoding="utf-8-sig") as table:
        one, two = csv.DictReader(table)
    assert [(row["student"], row["score"], row["quiz"]) for row in (one, two)] == [
        ("Student One", "2", "1"),
        ("two", "0", "0"),
    ]
    page = (inbox / two["feedback"]).read_text("utf-8")
    assert "Multiply by <code>factor</code>." in page
    assert not re.search("SECRET|Student One|14|That", page)

    assert main(["grade", str(inbox)]) == 0
    assert (inbox / "gradebook-2.csv").read_text("utf-8").count("needs --assignment") == 2


@pytest.mark.parametrize(
    ("checks", "told"),
    [
        (CHECKS.replace("== 6", "== 7"), "own solution does not pass:\nweek1.count"),
        (CHECKS.replace("def count", "def amount"), "needs a function `count`"),
        (None, "There is no"),
    ],
)
def test_a_fault_in_the_checks_costs_no_student_marks(source, tmp_path, capsys, checks, told):
    file = assigned(source, tmp_path / "inbox")
    place = source.with_name("week1_checks.py")
    place.write_text(checks) if checks else place.unlink()
    assert main(["grade", str(file.parent), "--assignment", str(source)]) == 1
    assert told in capsys.readouterr().err
    assert not list(file.parent.glob("*.csv"))


def test_the_example_in_the_docs_works(home, tmp_path):
    page = (paths.ASSETS / "docs" / "assignments.md").read_text("utf-8")
    for name, code in re.findall(r"`(week2\w*\.py)`[^\n]*\n\n```python\n(.*?)```", page, re.S):
        (tmp_path / name).write_text(code)
    assigned(tmp_path / "week2.py", tmp_path / "inbox")
    # This stops unless the example's solution passes the example's checks.
    assert main(["grade", str(tmp_path / "inbox"), "--assignment", str(tmp_path / "week2.py")]) == 0
