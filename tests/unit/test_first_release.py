"""Learners keep their copies of the first release's notebooks, and the models that those saved."""

import ast
import inspect
import io
import subprocess
import zipfile

import papermill
import pytest

from course_tools.authoring.running import verdicts
from course_utils.export.bundle import open_bundle
from course_utils.export.classifier import Classifier
from course_utils.handwriting.strokes import SAMPLES, render
from course_utils.runtime import paths

RELEASE = "7b40bf9"


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    command = ["git", "archive", "--format=zip", RELEASE, "notebooks", "data/reference"]
    done = subprocess.run(command, cwd=paths.ASSETS, capture_output=True)
    if done.returncode:
        pytest.skip("this copy of the course lacks the first release's commit")
    folder = tmp_path_factory.mktemp("release")
    with zipfile.ZipFile(io.BytesIO(done.stdout)) as archive:
        archive.extractall(folder)
    return folder


def test_every_helper_that_its_lessons_call_still_takes_those_arguments(release):
    calls = 0
    for source in (release / "notebooks" / "src").glob("*.py"):
        nodes, names = list(ast.walk(ast.parse(source.read_bytes()))), {}
        for node in nodes:
            if isinstance(node, ast.ImportFrom) and node.module.startswith("course_utils"):
                exec(ast.unparse(node), {}, names)
        for call in (node for node in nodes if isinstance(node, ast.Call)):
            name = ast.unparse(call.func)
            if name.partition(".")[0] not in names or "(" in name:
                continue
            if not inspect.isbuiltin(helper := eval(name, {}, names)):
                keywords = {keyword.arg: None for keyword in call.keywords if keyword.arg}
                inspect.signature(helper).bind(*call.args, **keywords)
                calls += 1
    assert calls > 100


def test_its_bundle_still_reads_digits(release):
    bundle = open_bundle(release / "data" / "reference" / "digits")
    reader = Classifier(bundle)
    assert [reader.classify(render(SAMPLES[n])).label for n in range(10)] == bundle.labels


@pytest.mark.parametrize("name", ["04_evaluate", "07_deploy"])
def test_its_notebooks_run_on_its_bundle(release, name, tmp_path):
    (tmp_path / "models").symlink_to(release / "data" / "reference")
    solution = release / "notebooks" / "solutions" / f"{name}.ipynb"
    parameters = {"output_dir": str(tmp_path)}
    executed = papermill.execute_notebook(solution, None, parameters, progress_bar=False)
    assert {verdict["outcome"] for verdict in verdicts(executed)} == {"right"}
