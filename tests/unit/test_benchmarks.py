"""The benchmarks run the lessons' cells, so a change to a lesson can break them."""

import json
import sys

import pytest

from benchmarks import time_to_99
from benchmarks.__main__ import summary, verdict
from course_utils.runtime import paths


@pytest.mark.parametrize("recipe", ["course", "best"])
def test_a_lessons_recipe_trains_and_is_scored_through_its_file(recipe, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["time_to_99", "--recipe", recipe])
    monkeypatch.setattr(paths, "_output", None)
    time_to_99.main()
    assert json.loads(capsys.readouterr().out.splitlines()[-1])["accuracy"] > 0.3


def test_a_run_under_99_percent_is_not_compared():
    course = [{"seconds": 2, "accuracy": 0.991}, {"seconds": 4, "accuracy": 0.993}]
    assert summary(course) == "seconds 3 (2 to 4), accuracy 0.992 (0.991 to 0.993)"
    assert "20.0 times" in verdict(course, [{"seconds": 60, "accuracy": 0.9901}])
    assert "No comparison" in verdict(course, [{"seconds": 60, "accuracy": 0.9897}])
