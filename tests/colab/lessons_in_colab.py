"""`make test-colab`: each solution, alone in an empty folder, on Colab's versions."""

import json
import os
import subprocess
from pathlib import Path

import papermill
import pytest
from nbformat.v4 import new_code_cell

from course_tools.authoring import colab
from course_tools.authoring.editions import edition, notebook_bytes
from course_tools.authoring.running import verdicts
from course_tools.authoring.sources import lessons
from course_utils.runtime import paths
from course_utils.runtime.installation import NAME

HERE = Path(__file__).parent
PYTHON = paths.ASSETS / ".venv-colab" / "bin" / "python"
PINS = [line for line in (HERE / "requirements.txt").read_text().splitlines() if "==" in line]
AFTERWARDS = f"""
from importlib.metadata import version
from course_utils.runtime import paths
assert paths.ASSETS.name == "_assets", "the checkout was used, and not the installed course"
for pin in {PINS}:
    assert version(pin.split("==")[0]) == pin.split("==")[1], f"{{pin}} was replaced"
"""


@pytest.fixture
def empty_folder(tmp_path, monkeypatch):
    """Also defines the kernel "colab", whose Python does not have the course yet."""
    subprocess.run([PYTHON, "-m", "pip", "uninstall", "-qqy", NAME], check=True)
    [wheel] = (paths.ASSETS / "dist").glob("*.whl")
    settings = {
        "PYTHONPATH": str(HERE / "stand_in"),
        "PATH": f"{PYTHON.parent}{os.pathsep}{os.environ['PATH']}",
        "FILE_TO_UPLOAD": str(wheel),
        "COURSE_HOME": str(tmp_path / "home"),
        # Once the course has an address, this checkout's last commit is served under it.
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": f"url.{paths.ASSETS.as_uri()}.insteadOf",
        "GIT_CONFIG_VALUE_0": f"https://github.com/{colab.repository()}",
    }
    argv = [str(PYTHON), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    argv.append("--IPKernelApp.exec_lines=import google.colab")
    (spec := tmp_path / "kernels" / "colab").mkdir(parents=True)
    (spec / "kernel.json").write_text(json.dumps({"argv": argv, "env": settings}))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    (folder := tmp_path / "content é").mkdir()
    return folder


@pytest.mark.parametrize("lesson", lessons(), ids=lambda lesson: lesson.name)
def test_lesson_sets_itself_up_and_runs(lesson, empty_folder):
    solution = edition(lesson, solved=True)
    solution.cells.append(new_code_cell(AFTERWARDS))
    (notebook := empty_folder / lesson.solution.name).write_bytes(notebook_bytes(solution))
    executed = papermill.execute_notebook(
        notebook, notebook, kernel_name="colab", cwd=empty_folder, progress_bar=False
    )
    outcomes = [verdict["outcome"] for verdict in verdicts(executed)]
    assert outcomes == ["right"] * len(lesson.cells("exercise"))
