"""What holds for every lesson. lessonNN.py beside this file holds what is particular to one."""

import importlib
import json
import re
import statistics
from types import SimpleNamespace

import pytest

from course_utils.authoring import editions, markup
from course_utils.authoring.running import results, run_lesson, verdicts
from course_utils.authoring.sources import lessons, tags
from course_utils.exercises.checking import judge

pytestmark = pytest.mark.parametrize("lesson", lessons(), ids=lambda lesson: lesson.name)


def particulars(lesson):
    return importlib.import_module(f"lessons.lesson{lesson.number}")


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
    executed = run_lesson(lesson, tmp_path, {"profile": "quick"}, progress=False)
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
        names["check"] = lambda name, answer: found.append(judge(name, answer))
        exec(f"{code.replace(exercise.check_line, '')}\n{exercise.check_line}", names)
        return found[0]

    for exercise in exercises(lesson):
        assert verdict(exercise, exercise.blank).outcome == "blank", exercise.name
        assert (right := verdict(exercise, exercise.solved)).outcome == "right", right
        mistakes = particulars(lesson).MISTAKES[exercise.name]
        assert len(mistakes) >= 2, exercise.name
        for code, told in mistakes.items():
            wrong = verdict(exercise, code)
            assert wrong.outcome == "wrong", code
            assert told in wrong.message, code


def test_lesson_has_its_parts_and_short_cells(lesson):
    least = 1 if lesson.number == "00" else 3
    assert len(exercises(lesson)) >= least
    assert all(len(exercise.hints) >= 2 for exercise in exercises(lesson))
    assert len(lesson.cells("quiz")) >= least
    for part in ("**You will**", "**Time:**", "## Quiz", "## Recap", "## Next"):
        assert part in prose(lesson)
    for name in ("profile", "seed", "data_dir", "output_dir"):
        assert f"{name} = " in lesson.code("parameters")
    cells = editions.lesson_code(editions.edition(lesson, solved=True))
    lengths = [cell.source.count("\n") + 1 for cell in cells if "results" not in tags(cell)]
    assert max(lengths) <= 25
    assert statistics.median(lengths) <= 6
    for target in re.findall(r"\]\((\d\d_\w+\.ipynb)\)", prose(lesson)):
        assert (lesson.learner.parent / target).exists()
