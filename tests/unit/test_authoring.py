import re
import sys
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell, new_output

from course_tools.authoring import __main__ as authoring
from course_tools.authoring import editions, markup, publishing
from course_tools.authoring.lesson_cells import LessonCells
from course_tools.authoring.sources import lessons
from course_tools.cli import main
from course_utils.runtime import CourseError, paths

SOURCE = """\
# %% [markdown]
# A title

# %% tags=["parameters"]
profile = None
output_dir = None
word = "two"

# %%
print(word, 1 + 1)
"""


@pytest.fixture
def lesson(tmp_path, monkeypatch, home):
    monkeypatch.setattr(paths, "NOTEBOOKS", tmp_path / "notebooks")
    for folder in ("src", "solutions"):
        (paths.NOTEBOOKS / folder).mkdir(parents=True)
    (paths.NOTEBOOKS / "src" / "01_tiny.py").write_text(SOURCE)
    editions.write_editions(lessons("1")[0])
    return lessons("1")[0]


def rewrite(lesson, old, new):
    lesson.source.write_text(lesson.source.read_text().replace(old, new))
    editions.write_editions(lesson)


def test_outputs_outlive_a_change_of_prose_but_not_of_code(lesson, capsys):
    authoring.write_outputs([lesson])
    assert re.match(r"01_tiny: \d+ s, 0\.[1-9] GB", capsys.readouterr().out)
    rewrite(lesson, "A title", "A better title")
    assert "two 2" in lesson.solution.read_text()
    assert "two 2" not in lesson.learner.read_text()
    rewrite(lesson, '"two"', '"three"')
    assert "two 2" not in lesson.solution.read_text()


def test_a_failed_run_names_the_cell_and_changes_no_output(lesson, monkeypatch):
    first = lesson.solution.read_bytes()
    (lesson.source.parent / "02_bad.py").write_text(SOURCE.replace("1 + 1", "1 / 0"))
    editions.write_editions(lessons("2")[0])
    monkeypatch.setattr(sys, "argv", ["authoring", "outputs"])
    with pytest.raises(SystemExit, match=r"02_bad stopped in cell \[4\] \(print.*\nZeroDivision"):
        authoring.main()
    assert lesson.solution.read_bytes() == first


def test_the_practice_set_is_never_published(lesson):
    rewrite(lesson, "print(word, 1 + 1)", "import course_utils.runtime as r; r.record(practice=1)")
    with pytest.raises(CourseError, match="practice set"):
        authoring.write_outputs([lesson])


def test_course_run_takes_parameters_as_text_and_spares_a_learners_notebook(
    lesson, tmp_path, capsys
):
    out = tmp_path / "out é"
    assert main(["run", "1", "--out", str(out), "-p", "word", '2024_05"); exit("']) == 0
    assert (
        editions.read_notebook(out / "01_tiny.ipynb")
        .cells[-1]
        .outputs[0]
        .text.startswith('2024_05"); exit(" 2')
    )
    assert main(["run", "1", "--out", str(out), "-p", "wrod", "x"]) == 1
    assert 'no parameter "wrod"' in capsys.readouterr().err
    before = lesson.learner.read_bytes()
    assert main(["run", "1", "--out", str(lesson.learner.parent)]) == 1
    assert lesson.learner.read_bytes() == before


def test_course_run_sets_a_cut_notebook_aside(lesson, home):
    (cut := home / "runs" / lesson.solution.name).parent.mkdir(parents=True)
    cut.write_text('{"cells": [')
    assert main(["run", "1"]) == 0
    assert [file.read_text() for file in cut.parent.glob("previous/*")] == ['{"cells": [']


def test_a_lessons_set_up_ends_with_its_last_imports(lesson):
    imports = '# %% tags=["imports"]\nimport {}\n\n'
    rewrite(lesson, "# %%\n", imports.format("os") + imports.format("re") + "# %%\nlater = 1\n")
    names = LessonCells("1", word="three").names
    assert (names["word"], names.get("re"), names.get("later")) == ("three", re, None)


EXPORT = """
from pathlib import Path
from course_utils.export.folder import write_files
from course_utils.runtime import paths, record
paths.use_output(Path(output_dir))
record(summary=str(write_files(paths.output() / "app", {"model.tflite": word})))"""


@pytest.mark.parametrize("profile", ["quick", "full"])
def test_course_run_names_paths_that_last_and_what_it_kept(lesson, home, capsys, profile):
    rewrite(lesson, "print(word, 1 + 1)", EXPORT)
    for word in ("first", "second"):
        assert main(["run", "1", "-p", "profile", profile, "-p", "word", word]) == 0
    *_, kept, app, _ = capsys.readouterr().out.splitlines()
    assert Path(app, "model.tflite").read_text() == "second"
    assert (Path(app) == home / "app") == (profile == "full")
    assert Path(kept.partition(" as ")[2], "model.tflite").expanduser().read_text() == "first"


def test_an_exercise_is_blanked_and_keeps_its_hints():
    exercise = markup.read_exercise(
        "def f(x):\n    # <solution>\n    y = x\n    return y\n    # </solution>\n\n\n"
        'check("01.f", f)\n# hint: One\n#   more.\n# hint: Two'
    )
    assert exercise.blank == 'def f(x):\n    return ...  # your code here\n\n\ncheck("01.f", f)'
    assert exercise.hints == ["One more.", "Two"]
    assert "    y = x\n    return y\n```" in exercise.help_text()


def test_a_quiz_needs_one_right_answer():
    with pytest.raises(CourseError, match="exactly one"):
        markup.quiz_text("Why?\n- [ ] a | no\n- [ ] b | no")


def test_progress_bars_and_local_paths_are_tidied_away():
    text = (
        "Epoch 1/2\n\r 1/9 ━━ 1s 5ms/step - loss: 2\x08\x08\r\x1b[1m9/9\x1b[0m ━━━━ 3s 4ms/step - "
        "loss: 1\n\rWork:  50%|##  | 1/2 [00:01]\r      \rSaved /some/where/models\n"
    )
    tidy = publishing.tidy_text(text, {"/some/where": "~/course"})
    assert tidy == "Epoch 1/2\nloss: 1\nSaved ~/course/models\n"


def test_borrowed_photos_are_left_out():
    cell = new_code_cell(metadata={"tags": ["photos"]})
    cell.outputs = [new_output("display_data", {"image/png": "abcd"})]
    assert [output.text for output in publishing.tidy_outputs(cell, {})] == [publishing.LEFT_OUT]


def test_a_blank_in_a_loop_does_not_return():
    start = "def f(xs):\n    for x in xs:\n"
    solution = "        # <solution>\n        print(x)\n        # </solution>\n"
    exercise = markup.read_exercise(f'{start}{solution}check("01.f", f)')
    assert exercise.blank.startswith(f"{start}        ...  # your code here")
