import os
from pathlib import Path

import nbformat
import pytest
from jupyterlab.labapp import LabApp
from nbformat.v4 import new_code_cell, new_notebook, new_output

from course_tools.cli import lab, main
from course_utils.runtime import paths

NAME = "00_setup.ipynb"


def save(folder, code, outputs=(), **metadata):
    cells = [new_code_cell(code, outputs=list(outputs))]
    nbformat.write(new_notebook(cells=cells, metadata=metadata), folder / NAME)


@pytest.fixture
def course(tmp_path, monkeypatch):
    folder = tmp_path / "notebooks"
    folder.mkdir()
    save(folder, "first")
    monkeypatch.setattr(paths, "NOTEBOOKS", folder)
    return folder


def test_a_copy_that_was_only_opened_gets_updates(course, home):
    lab.copy_lessons(home)
    save(home, "first", language_info={"name": "python", "version": "3.13"})
    for code in ("second", "third"):
        save(course, code)
        lab.copy_lessons(home)
        assert code in (home / NAME).read_text()


@pytest.mark.parametrize(
    "work",
    [
        lambda home: save(home, "my answer"),
        lambda home: save(home, "first", [new_output("stream", text="my result")]),
        lambda home: (home / NAME).write_text("{ half saved"),
        lambda home: (save(home, "my answer"), (home / lab.RECORD).write_text("")),
    ],
    ids=["edited", "run", "damaged", "record lost"],
)
def test_a_learners_work_is_never_replaced(course, home, work, capsys):
    lab.copy_lessons(home)
    work(home)
    own = (home / NAME).read_bytes()
    save(course, "second")
    for _ in range(2):
        lab.copy_lessons(home)
    assert (home / NAME).read_bytes() == own
    assert f"Kept your {NAME}" in capsys.readouterr().out


@pytest.mark.parametrize("named", [[], ["mes leçons"]])
def test_jupyterlab_gets_the_folder_and_the_options(course, home, tmp_path, monkeypatch, named):
    launched = []
    monkeypatch.setattr(LabApp, "launch_instance", launched.extend)
    monkeypatch.setattr(os, "environ", {**os.environ, "COURSE_DATA": "pack"})
    monkeypatch.chdir(tmp_path)
    assert main(["lab", *named, "--port", "8890", "--no-browser"]) == 0
    folder = tmp_path / named[0] if named else home
    assert (folder / NAME).exists()
    assert launched[:4] == [f"--ServerApp.root_dir={folder}", "--port", "8890", "--no-browser"]
    assert Path(os.environ["COURSE_HOME"]) == folder
    assert Path(os.environ["COURSE_DATA"]) == tmp_path / "pack"


def test_an_interrupted_copy_leaves_no_cut_lesson(course, home, monkeypatch):
    def cut_short(path, content):
        with path.open("wb") as file:
            file.write(content[:20])
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "write_bytes", cut_short)
        lab.copy_lessons(home)
    lab.copy_lessons(home)
    assert (home / NAME).read_bytes() == (course / NAME).read_bytes()
