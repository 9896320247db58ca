"""What holds for every lesson. lessonNN.py beside this file holds what is particular to one."""

import importlib
import json
import re
import statistics
from types import SimpleNamespace

import keras
import pytest

from course_tools.authoring import editions, markup
from course_tools.authoring.running import results, run_lesson, verdicts
from course_tools.authoring.sources import lessons, tags
from course_utils.exercises.checking import judge

pytestmark = pytest.mark.parametrize("lesson", lessons(), ids=lambda lesson: lesson.name)


def particulars(lesson):
    file = f"project_{lesson.number.lower()}" if is_project(lesson) else f"lesson{lesson.number}"
    return importlib.import_module(f"lessons.{file}")


def is_project(lesson):
    return lesson.number.isalpha()


def exercises(lesson):
    return [markup.read_exercise(cell.source) for cell in lesson.cells("exercise")]


def prose(lesson):
    cells = [cell.source for cell in lesson.cells() if cell.cell_type == "markdown"]
    return " ".join(" ".join(cells).split())


def warnings_in(notebook):
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    text = "\n".join(output.text for output in outputs if output.output_type == "stream")
    return re.findall(r"^.*(?:Warning:|WARNING|^[IWE]\d{4} |^INFO:).*$", text, re.M)


def test_solution_runs_alone_and_reaches_its_floors(lesson, tmp_path):
    executed = run_lesson(lesson, tmp_path, {"profile": "quick"})
    outcomes = {verdict["exercise"]: verdict["outcome"] for verdict in verdicts(executed)}
    assert outcomes == {exercise.name: "right" for exercise in exercises(lesson)}
    assert warnings_in(executed) == []
    particulars(lesson).check_quick_run(SimpleNamespace(**results(executed)), tmp_path)


def test_editions_match_the_source(lesson):
    for path, content in editions.generated_files(lesson).items():
        assert path.read_bytes() == content, f"{path.name} has drifted: run `make notebooks`"


def test_committed_outputs_are_current_and_clean(lesson):
    solution = editions.read_notebook(lesson.solution)
    ran = [cell.execution_count for cell in editions.lesson_code(solution)]
    assert all(ran), f"run `make outputs LESSON={lesson.number}`"
    assert warnings_in(solution) == []
    outputs = [output for cell in solution.cells for output in cell.get("outputs", [])]
    assert not [output for output in outputs if output.get("name") == "stderr"]
    texts = [o.get("text") or {**o.data, "image/png": ""} for o in outputs]
    litter = r"Quick profile|━━━━ \d+s|%\||\\u001b|/(?:root|home|tmp|Users|work)/"
    assert re.findall(litter, json.dumps(texts, ensure_ascii=False)) == []
    assert lesson.solution.stat().st_size < 700_000


def test_prose_agrees_with_the_recorded_results(lesson):
    recorded = results(editions.read_notebook(lesson.solution))
    claims = particulars(lesson).claims(SimpleNamespace(**recorded))
    assert claims
    assert [words for words in claims if words not in prose(lesson)] == [], "not in the prose"
    assert [words for words, holds in claims.items() if not holds] == [], recorded


def test_checks_tell_blank_wrong_and_right_apart(lesson):
    def verdict(exercise, code):
        found = []
        names = {}
        exec(lesson.code("imports"), names)
        names["check"] = lambda name, *answers: found.append(judge(name, *answers))
        exec(f"{code.replace(exercise.check_line, '')}\n{exercise.check_line}", names)
        return found[0]

    tasks = {markup.read_exercise(cell.source).name for cell in lesson.cells("task")}
    for exercise in exercises(lesson):
        assert verdict(exercise, exercise.blank).outcome == "blank", exercise.name
        if exercise.name not in tasks:  # those are slow, and the solution's own run checks them
            assert (right := verdict(exercise, exercise.solved)).outcome == "right", right
        mistakes = particulars(lesson).MISTAKES[exercise.name]
        assert len(mistakes) >= 2, exercise.name
        for code, told in mistakes.items():
            keras.utils.set_random_seed(0)
            wrong = verdict(exercise, f"{exercise.blank}\n{code}")
            assert wrong.outcome == "wrong", code
            assert told in wrong.message, (code, wrong.message)


def test_lesson_has_its_parts_and_short_cells(lesson):
    least = 1 if lesson.number == "00" else 3
    assert len(exercises(lesson)) >= least
    assert all(len(exercise.hints) >= 2 for exercise in exercises(lesson))
    assert lesson.cells("task") or lesson.number in ("00", "01")
    assert len(lesson.cells("quiz")) >= least or is_project(lesson)
    ending = () if is_project(lesson) else ("## Quiz", "## Recap")
    for part in ("**You will**", "**Time:**", *ending, "## Next"):
        assert part in prose(lesson)
    for name in ("profile", "seed", "data_dir", "output_dir"):
        assert f"{name} = " in lesson.code("parameters")
    cells = editions.lesson_code(editions.edition(lesson, solved=True))
    cells = [cell for cell in cells if "results" not in tags(cell)]
    assert max(len(cell.source.splitlines()) for cell in cells) <= 25
    taught = [len(cell.source.splitlines()) for cell in cells if "exercise" not in tags(cell)]
    assert statistics.median(taught) <= 5 or is_project(lesson)
    for target in re.findall(r"\]\((\w+\.ipynb)\)", prose(lesson)):
        assert (lesson.learner.parent / target).exists()


def test_teaching_cells_can_be_copied(lesson):
    cells = [cell for cell in lesson.cells() if cell.cell_type == "code"]
    set_up = next(place for place, cell in enumerate(cells) if "imports" in tags(cell))
    for cell in cells[set_up + 1 :]:
        assert not re.search(r"run\.(pick|quick)|\{note\}", cell.source), cell.source
        if "speed" not in tags(cell) and lesson.number != "11":
            assert not re.search(r"data_options|steps_per_execution", cell.source), cell.source
