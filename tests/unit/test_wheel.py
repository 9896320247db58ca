"""Every command, from the wheel alone."""

import csv
import json
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
import zipfile

import pytest
from hatchling.builders.wheel import WheelBuilder

from course_tools.authoring.sources import lessons
from course_tools.cli import COMMANDS
from course_utils.handwriting.strokes import SAMPLES, render
from course_utils.runtime import paths

pytestmark = pytest.mark.xdist_group("wheel")
COURSE = [sys.executable, "-B", "-m", "course_utils"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mes bibliothèques")
    [wheel] = WheelBuilder(str(paths.ASSETS)).build(directory=str(folder), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(folder)
    before = {path: path.stat().st_mtime_ns for path in folder.rglob("*")}
    yield folder
    assert {path: path.stat().st_mtime_ns for path in folder.rglob("*")} == before, "written to"


@pytest.fixture
def course(site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(site))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setenv("COURSE_HOME", str(tmp_path / "home"))

    def run(*arguments, status=0):
        done = subprocess.run([*COURSE, *arguments], capture_output=True, encoding="utf-8")
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done.stdout + done.stderr

    return run


def test_the_wheel_is_what_runs_and_no_command_is_left_out(course, site):
    code = "from course_utils.runtime import paths; print(ascii(str(paths.ASSETS)))"
    assets = subprocess.check_output([sys.executable, "-c", code], text=True).strip()
    assert assets == ascii(str(site.resolve() / "course_utils" / "_assets"))
    tested = {word for name in globals() if name.startswith("test_") for word in name.split("_")}
    assert tested >= COMMANDS.keys()


def test_predict_inspect_and_app(course, tmp_path):
    render(SAMPLES[7]).save("7.png")
    assert course("predict", "7.png").startswith("7.png: 7 (")
    (tmp_path / "t.csv").write_text("3" + ",0" * 784)
    assert json.loads(course("inspect", "--json", "t.csv"))["classes"] == {"3": 1}
    course("app", "--out", "app")
    assert b'id="pad"' in (tmp_path / "app" / "index.html").read_bytes()


def test_doctor(course):
    assert "All is well" in course("doctor")


def test_pack(course, monkeypatch):
    """As far as it gets with no photos. test_pack.py has the rest."""
    monkeypatch.delenv("COURSE_DATA", raising=False)
    monkeypatch.setenv("COURSE_CACHE", "cache")
    assert "Nothing was packed" in course("pack", "stick", status=1)


def test_run_assign_and_grade(course, tmp_path):
    [lesson] = lessons("00")
    course("run", "00", "--quick")
    (inbox := tmp_path / "inbox").mkdir()
    shutil.copy(tmp_path / "home" / "runs" / lesson.solution.name, inbox / "solved.ipynb")
    course("assign", "00", "--out", "inbox")
    course("grade", "inbox", "--assignment", "00")
    with (inbox / "gradebook.csv").open(encoding="utf-8-sig") as file:
        blank, row = csv.DictReader(file)
    assert blank["score"] == "0"
    assert "published solution" in row["notes"]
    assert (inbox / row["feedback"]).exists()
    assert row["score"] == row["out of"] == str(len(lesson.cells("exercise"))), row


def test_lab_copies_the_lessons_and_saves_often(course, tmp_path, monkeypatch):
    for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "jupyter"))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = ["--no-browser", "--ip=127.0.0.1", f"--port={port}", "--IdentityProvider.token=test"]
    url = f"http://127.0.0.1:{port}/lab/api/settings/@jupyterlab/docmanager-extension:plugin"
    browser, settings = urllib.request.build_opener(urllib.request.ProxyHandler({})), None
    with subprocess.Popen([*COURSE, "lab", *options, "--port-retries=0"]) as lab:
        try:
            while not settings and lab.poll() is None:
                try:
                    settings = json.load(browser.open(f"{url}?token=test", timeout=60))
                except urllib.error.URLError as error:
                    assert isinstance(error.reason, ConnectionError), error
                    time.sleep(0.3)
        finally:
            lab.kill()
    assert settings["schema"]["properties"]["autosaveInterval"]["default"] <= 5
    assert len(list((tmp_path / "home").rglob("*.ipynb"))) == 2 * len(lessons())
