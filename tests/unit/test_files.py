"""Nothing is left half written, and nobody's work is overwritten."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from course_utils.export.folder import RECORD, write_files
from course_utils.runtime import CourseError, files, paths

pytestmark = pytest.mark.usefixtures("home")


def contents(folder):
    found = [path for path in folder.rglob("*") if path.is_file() and path.name != RECORD]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


@pytest.fixture
def site(tmp_path):
    (tmp_path / "site").mkdir()
    return tmp_path / "site"


def test_an_export_replaces_its_own_files_and_keeps_the_learners(site, capsys):
    write_files(site, {"model": "old", "style": "plain", "runtime/code": "1"})
    (site / ".git").mkdir()
    mine = {".git/HEAD": b"main", "runtime/notes": b"mine", "style": b"pink"}
    for name, content in mine.items():
        (site / name).write_bytes(content)
    for model in ("new", "newer"):
        write_files(site, {"model": model, "style": "plain", "runtime/code": "2"})
        assert contents(site) == {**mine, "model": model.encode(), "runtime/code": b"2"}
        assert "Kept your changes to style" in capsys.readouterr().out
    (site / "style").unlink()
    write_files(site, {"style": "plain"})
    assert (site / "style").read_text() == "plain"


@pytest.mark.parametrize("exported_before", [False, True])
def test_a_learners_file_in_the_way_stops_the_whole_export(site, exported_before):
    if exported_before:
        write_files(site, {"model": "old", "index.html": "first"})
    (site / "index.html").write_text("mine")
    before = contents(site)
    with pytest.raises(CourseError, match=r"index\.html is your own file"):
        write_files(site, {"model": "new", "index.html": "second"})
    assert contents(site) == before


KILLED = """
import os, pathlib, sys
from course_utils.export.folder import write_files
steps, replace = iter(range(int(sys.argv[2]), -1, -1)), pathlib.Path.replace
pathlib.Path.replace = lambda *paths: replace(*paths) if next(steps) else os._exit(9)
write_files(sys.argv[1], {"a": "killed", "b": "killed"})
"""


@pytest.mark.parametrize("exported_before", [False, True])
@pytest.mark.parametrize("steps", range(4))
def test_the_next_export_repairs_one_that_was_killed(site, exported_before, steps):
    if exported_before:
        write_files(site, {"a": "old", "b": "old"})
    assert subprocess.run([sys.executable, "-c", KILLED, site, str(steps)]).returncode == 9
    write_files(site, {"a": "new", "b": "new"})
    assert contents(site) == {"a": b"new", "b": b"new"}


def test_exports_at_the_same_time_leave_one_whole_export(site):
    def export(number):
        write_files(site, dict.fromkeys("abcdefgh", str(number)))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(export, range(12)))
    assert len(contents(site)) == 8
    assert len(set(contents(site).values())) == 1


def test_a_lessons_app_is_kept_when_it_gets_another_model(home, monkeypatch, capsys):
    monkeypatch.setattr(paths, "_output", None)
    app = write_files(home / "pets-app", {"model.tflite": "first", "index.html": "page"})
    (app / ".git").mkdir()
    for model in ("first", "second", "second"):
        write_files(app, {"model.tflite": model, "index.html": "page"})
    [kept] = (home / "previous").iterdir()
    assert contents(kept) == {"model.tflite": b"first", "index.html": b"page"}
    assert (app / "model.tflite").read_text() == "second" and (app / ".git").is_dir()
    assert paths.shown(home / "previous") in capsys.readouterr().out


def test_an_interrupted_draft_changes_nothing(site):
    files.write(site / "lesson", b"whole")
    with pytest.raises(KeyboardInterrupt), files.drafted(site / "lesson") as draft:
        draft.write_bytes(b"wh")
        raise KeyboardInterrupt
    assert [path.name for path in site.iterdir()] == ["lesson"]
    assert contents(site) == {"lesson": b"whole"}


def test_what_is_set_aside_within_one_second_is_all_kept(site):
    for text in "abc":
        (site / "v1.2.csv").write_text(text)
        files.set_aside(site / "v1.2.csv")
    assert sorted(path.read_text() for path in site.glob("previous/*.csv")) == list("abc")
