"""What grading reads from a submission's text: the student, the cells to run, and matches."""

import json
import re
from pathlib import Path

import pytest

from course_tools.authoring.editions import edition
from course_tools.authoring.sources import lessons, tags
from course_tools.grading.handouts import exercises, filled_in
from course_tools.grading.marking import Rules, grade_cells, training_pattern
from course_tools.grading.matches import match_notes
from course_tools.grading.plans import attempts
from course_tools.grading.students import student_name
from course_tools.grading.submissions import (
    Cell,
    Submission,
    code_cells,
    handed_out,
    read_submissions,
    typed,
)


@pytest.mark.parametrize(
    ("path", "other", "student"),
    [
        ("export/Élève Un_4711_assignsubmission_file/03_train.ipynb", "", "Élève Un"),
        ("studentone_LATE_1234_56789_03_train-1.ipynb", "", "studentone"),
        ("Week 1_s123_attempt_2027-01-02-10-00-00_03_train.ipynb", "", "s123"),
        ("123-456 - Student One - Jan 2, 2027 1000 AM/work.ipynb", "", "Student One"),
        ("03_train/s1.ipynb", "", "s1"),
        ("s1/03_train.ipynb", "", "s1"),
        ("s1/Copy of 03_train_assignment (1).ipynb", "", "s1"),
        ("s1/Untitled3.ipynb", "", "s1"),
        ("s1/cnn.ipynb", "s2/cnn.ipynb", "s1"),
        ("late/Student One.ipynb", "", "Student One"),
        ("Section B/week 3/20271234.ipynb", "", "20271234"),
        ("hw3/student_01.ipynb", "", "student_01"),
        ("Student Weeks.ipynb", "", "Student Weeks"),
        ("s1/my homework 3 final v2.ipynb", "", "s1"),
        ("monday/s1_03_train.ipynb", "", "s1"),
        ("monday/Newton Labelle - 03 train.ipynb", "", "Newton Labelle"),
        ("monday/s1.ipynb", "monday/s2.ipynb", "s1"),
        ("monday/s1.ipynb", "", "monday/s1"),
        ("2026-27 - Vision - week 3/s1.ipynb", "2026-27 - Vision - week 3/s2.ipynb", "s1"),
        ("cs101_2027_001_hw3/s1_03_train.ipynb", "", "s1"),
        ("vision_2027_001_hw3/s1_03_train.ipynb", "", "s1"),
        ("07/03_train.ipynb", "08/03_train.ipynb", "07"),
        ("12.ipynb", "13.ipynb", "12"),
    ],
)
def test_students_are_named_as_platforms_and_people_name_files(path, other, student):
    assert student_name(Path(path), "", {Path(path), Path(other)}, ["03_train"]) == student


def test_two_students_with_one_file_name_are_not_named_after_their_folders():
    notebooks = list(map(Path, ["monday/s1.ipynb", "monday/s2.ipynb", "tuesday/s1.ipynb"]))
    names = [student_name(file, "", notebooks, ["03_train"]) for file in notebooks]
    assert names == ["monday/s1", "s2", "tuesday/s1"]


def test_what_came_with_a_notebook_gets_no_row_but_a_wrong_file_does(tmp_path):
    wanted = {"s1/03_train.ipynb", "monday/s2.ipynb", "monday/s3.pdf", "s4_1234_5678_work.ipynb"}
    extras = {"s1/report.pdf", "s1/code/helper.py", "monday/s2.html", "s4_1234_5679_report.pdf"}
    extras |= {"s1/03_train.ipynb - Colab.pdf", "s1/03_train.ipynb.html"}
    for name in {*wanted, *extras, "gradebook.xlsx", "~$gradebook.xlsx"}:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert {found.file.as_posix() for found in read_submissions(tmp_path)} == wanted


@pytest.mark.parametrize(
    ("choice", "counts"), [("b", 1), ("(B)", 1), ("b) That", 1), ("b or a", 0), ("because", 0)]
)
def test_a_quiz_answer_may_repeat_its_text(choice, counts):
    [lesson] = lessons("13")
    cells = [*handed_out(lesson), Cell("new", f'quiz_1 = "{choice}"')]
    assert grade_cells(cells, lesson, Rules(1, None)).quiz_score == counts


def test_training_through_a_function_gets_the_time_of_training():
    cells = ["def train(m):\n    m.fit()", "def both():\n    train(1)", "def score(m): pass"]
    pattern = training_pattern([Cell("", code) for code in cells])
    found = [bool(re.search(pattern, code)) for code in ("train(a)", "both()", "score(trained)")]
    assert found == [True, True, False]


def test_a_typed_name_comes_before_the_path_but_after_the_platform():
    assert student_name(Path("monday/x.ipynb"), "Typed", [], []) == "Typed"
    assert student_name(Path("sender_1234_5678_x.ipynb"), "Typed", [], []) == "sender"


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ('"A O\'Neil"  # name', "A O'Neil"),
        ('"A #4711"  # "name"', "A #4711"),
        ("“李 雷”", "李 雷"),
        ("A  B", "A B"),
        ("...", ""),
    ],
)
def test_a_name_is_read_however_it_is_quoted(written, read):
    assert typed([Cell("", f"student_name = {written}")], "student_name") == read


def test_a_notebook_is_read_as_colab_and_windows_save_it(tmp_path):
    notebook = filled_in(lessons("03")[0])
    wanted = code_cells(notebook)
    for cell in notebook.cells:
        cell.metadata["id"] = cell.pop("id")
        cell.source = f"{cell.source}\n".replace("\n", "\r\n").splitlines(keepends=True)
    (tmp_path / "s1_03_train.ipynb.txt").write_text(json.dumps(notebook), "utf-16")
    [found] = read_submissions(tmp_path)
    assert (found.student, found.lesson.name, found.cells) == ("s1", "03_train", wanted)


@pytest.mark.parametrize("lesson", lessons(), ids=lambda lesson: lesson.name)
def test_a_lessons_answers_need_none_of_its_own_training(lesson):
    cells = code_cells(filled_in(lesson))
    found = attempts(cells, lesson)
    assert [attempt.exercise for attempt in found] == exercises(lesson)
    others = {n for attempt in found for n in attempt.needs} - {a.number for a in found}
    assert not [n for n in others if ".fit(" in cells[n - 1].code]
    assert not any(attempt.in_full or attempt.untouched for attempt in found)
    assert all(attempt.untouched for attempt in attempts(handed_out(lesson), lesson))


def last_attempt(added):
    [lesson] = lessons("03")
    cells = [*handed_out(lesson), *(Cell("new", code) for code in added)]
    attempt = attempts(cells, lesson)[-1]
    assert attempt.number == len(cells)
    return attempt, [cells[number - 1].code for number in sorted(attempt.needs)]


@pytest.mark.parametrize(
    "needed",
    [
        ["m = keras.Sequential()", "m.add(1)", "%%time\nm.fit(1)", "careful = m"],
        ["m = 1", "twin = m", "%time twin.fit(1)", "careful = m"],
        ["def train():\n    m.fit(late)", "m, late = 1, 2", "train()", "careful = m"],
        ["def train(it):\n    it.fit()", "careful = 1", "train(careful)"],
        ["def make():\n    global m\n    m = 1", "make()", "careful = m"],
        ["head = 1", "both = keras.Sequential()", "both.add(head)", "both.fit()", "careful = head"],
        ["m = 1", "for layer in m.layers:\n    layer.trainable = False", "careful = m"],
        ["def m(): pass", "if True:\n    m = 2", "careful = m"],
        ["m = 1", "if seed:\n    m = 2", "m += 1", "careful = m"],
        ["x = 1", "y = [x for x in 'a']", "careful = x, y"],
        ["a = 1", "a.save('m.keras')", "careful = keras.saving.load_model('m.keras')"],
        ["def keep():\n    open('f', 'w')", "keep()", "careful = np.load('f')"],
        ["%%writefile mine.py\nm = 1", "from mine import *", "careful = m"],
        ["keras.utils.set_random_seed(4)", "careful = 1"],
        ["careful = 1", "print(careful.fit(1))"],
        ["filter = np.zeros(3)", "filter[0] = -1", "careful = filter"],
    ],
)
def test_an_answer_gets_the_cells_that_it_depends_on_and_no_other(needed):
    unrelated = "trial = keras.Sequential(); trial.fit(x_train)"
    added = [code for one in needed for code in (unrelated, one)]
    codes = last_attempt(added)[1]
    assert [code for code in codes if code in added] == needed


@pytest.mark.parametrize("garbled", ["x = %\\", "!ls\n" * 501], ids=["half a magic", "too many"])
def test_a_cell_that_ipython_cannot_read_does_not_stop_the_grading(garbled):
    assert garbled in last_attempt([garbled, "careful = 1"])[1]
    assert notes_for("03", a=lambda code: f"{code}\n{garbled}") == {"a": []}


def test_an_answer_may_use_the_lessons_functions_and_settings():
    attempt, codes = last_attempt(["careful = large_network(0.5)"])
    assert any(code.startswith("def large_network") for code in codes)
    assert not attempt.in_full
    attempt, codes = last_attempt(["careful = small_cnn(); careful.fit(seed, epochs=epochs)"])
    assert attempt.in_full
    assert sum(".fit(" in code for code in codes) == 1


def notes_for(number, **answers):
    """Each student's answers, as a function from an exercise's published code to theirs."""
    [lesson] = lessons(number)
    found = []
    for student, rewrite in answers.items():
        notebook = filled_in(lesson)
        for cell in notebook.cells:
            cell.source = rewrite(cell.source) if "exercise" in tags(cell) else cell.source
        found.append(Submission(Path(student), student, lesson, code_cells(notebook)))
    return {one.student: notes for one, notes in match_notes(found).items()}


def only(name, old="", new=""):
    return lambda code: code.replace(old, new) if f'"{name}"' in code else ""


def test_the_published_solution_is_noted_even_with_new_names_and_comments():
    disguised = only("03.careful", "early", "my_stop")
    notes = notes_for("03", a=only("03.careful"), b=lambda c: f"# Mine\n{disguised(c)}\nprint(1)")
    assert notes == {one: ["same code as the published solution in 03.careful"] for one in "ab"}


def test_students_with_the_same_long_answer_are_noted():
    changed = only("03.careful", "epochs=40", "epochs=33")
    assert notes_for("03", a=changed, b=changed, c=only("03.careful", "0.3", "0.4")) == {
        "a": ["same code as b in 03.careful"],
        "b": ["same code as a in 03.careful"],
        "c": [],
    }


@pytest.mark.parametrize("number", ["00", "02", "04", "05", "06", "08"])
def test_short_answers_and_blanks_are_not_noted(number):
    blanks = {exercise.solved: exercise.blank for exercise in exercises(lessons(number)[0])}

    def short_ones(code):
        return blanks[code] if "Sequential" in code and code.count("\n") > 4 else code

    notes = notes_for(number, a=short_ones, b=short_ones, c=blanks.get, d=blanks.get)
    assert notes == {one: [] for one in "abcd"}


@pytest.mark.parametrize("lesson", lessons(), ids=lambda lesson: lesson.name)
def test_the_shipped_solution_is_always_noted(lesson):
    one = Submission(Path("a"), "a", lesson, code_cells(edition(lesson, solved=True)))
    assert "made from the published solution notebook" in match_notes([one])[one]


def test_repairs_that_follow_the_notebooks_example_are_not_noted():
    def first_three(code):
        return code if "model_1" in code or "model_2" in code or "model_3" in code else ""

    assert notes_for("B", a=first_three, b=first_three) == {"a": [], "b": []}


@pytest.mark.parametrize("number", [lesson.number for lesson in lessons()[1:]])
def test_pasting_all_the_solutions_is_noted(number):
    assert "same code as the published solution" in notes_for(number, a=str)["a"][0]
