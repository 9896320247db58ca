"""Imports run one way. pyproject.toml lists the layers."""

import re
import subprocess
import sysconfig
from pathlib import Path

from course_tools.authoring.sources import lessons
from course_utils.runtime import paths


def test_no_module_imports_from_a_layer_above_it():
    command = [Path(sysconfig.get_path("scripts"), "lint-imports"), "--no-cache"]
    done = subprocess.run(command, cwd=paths.ASSETS, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout


def test_no_lesson_imports_the_tools_that_build_it():
    for lesson in lessons():
        text = lesson.source.read_text("utf-8")
        assert not re.search(r"(from|import) course_tools", text), lesson.name
