import subprocess
import sys
import time
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from IPython.core.inputtransformer2 import TransformerManager

from course_tools.authoring import colab as cells
from course_utils.runtime import CourseError, Run, colab, paths


@pytest.fixture
def remote(tmp_path, monkeypatch):
    """Gives a project with no address the git remote that it is called with."""
    settings = tmp_path / "pyproject.toml"
    settings.write_text('[project.urls]\n# Repository = ""\n')
    monkeypatch.setattr(cells, "SETTINGS", settings)
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    return lambda url: subprocess.run(["git", "remote", "add", "origin", url], cwd=tmp_path)


@pytest.fixture
def google(home, tmp_path, monkeypatch):
    stand_in = SimpleNamespace(files=SimpleNamespace(), drive=SimpleNamespace(mount=len))
    monkeypatch.setitem(sys.modules, "google.colab", stand_in)
    monkeypatch.setattr(colab, "DRIVE", tmp_path / "drive")
    monkeypatch.setattr(paths, "_output", None)
    return stand_in


def test_a_remote_alone_changes_no_edition(remote):
    before = cells.setup_cell()
    remote("https://github.com/OWNER/fork")
    assert cells.setup_cell() == before
    assert "files.upload(" in before
    assert cells.badge(paths.NOTEBOOKS / "00_setup.ipynb") is None


@pytest.mark.parametrize(
    "url",
    [
        "https://github.com/OWNER/NAME/",
        "https://login:secret@github.com/OWNER/NAME.git",
        "git@github.com:OWNER/NAME.git",
        "ssh://git@github.com:22/OWNER/NAME.git",
    ],
)
def test_an_adopted_remote_gives_badge_and_source_without_the_login(remote, url):
    remote(url)
    assert cells.adopt_remote() == "https://github.com/OWNER/NAME"
    assert "secret" not in cells.SETTINGS.read_text()
    assert " git+https://github.com/OWNER/NAME\n" in cells.setup_cell()
    badge = cells.badge(paths.NOTEBOOKS / "00_setup.ipynb")
    assert badge.endswith("/github/OWNER/NAME/blob/main/notebooks/00_setup.ipynb)")


@pytest.mark.parametrize("url", ["../course", "https://login:secret@git.invalid/OWNER/NAME"])
def test_a_remote_that_colab_cannot_open_is_refused(remote, url):
    remote(url)
    with pytest.raises(CourseError, match="GitHub only") as refusal:
        cells.adopt_remote()
    assert "secret" not in str(refusal.value)
    assert cells.repository() is None


def test_the_setup_cell_does_nothing_outside_colab():
    names = {}
    exec(TransformerManager().transform_cell(cells.setup_cell()), names)
    assert names.keys() == {"__builtins__", "sys"}


def test_a_wheel_on_drive_is_uploaded_only_once(remote, google, tmp_path, monkeypatch):
    uploads, installs = [], []

    def upload(folder):
        Path(folder).mkdir(parents=True)
        uploads.append(Path(folder, "course-py3-none-any.whl"))
        uploads[0].touch()

    google.files.upload = upload
    monkeypatch.setattr(colab, "finish_setup", list)
    cell = cells.setup_cell().replace("use_drive = False", "use_drive = True")
    cell = TransformerManager().transform_cell(cell.replace("/content", tmp_path.as_posix()))
    shell = SimpleNamespace(run_line_magic=lambda _, line: installs.append(line.format(**names)))
    for _ in range(2):
        exec(cell, names := {"get_ipython": lambda: shell})
    assert len(uploads) == 1
    assert f"--find-links {uploads[0].parent.as_posix()} " in installs[1]


def test_setup_pins_what_colab_has_even_outside_the_courses_range(monkeypatch):
    asked = []
    monkeypatch.setattr(colab, "installed", {"keras": "9.0"}.get)
    monkeypatch.setattr(
        subprocess, "run", lambda pip, **_: asked.extend(pip) or SimpleNamespace(returncode=0)
    )
    colab.finish_setup()
    assert [need for need in asked if need.startswith(("keras=", "keras<"))] == ["keras==9.0"]
    assert any(need.startswith("ai-edge-litert") for need in asked)
    assert not any(need.startswith(("jupyter>", "pytest")) for need in asked)


def test_drive_becomes_home_and_no_bundle_is_lost(google, home, tmp_path):
    on_drive = tmp_path / "drive" / "MyDrive" / "image-course"
    for folder, text in ((home, "today"), (on_drive, "last week")):
        (folder / "models" / "digits").mkdir(parents=True)
        (folder / "models" / "digits" / "labels.txt").write_text(text)
    run = Run(quick=False, scratch=tmp_path)
    colab.keep_on_drive()
    colab.keep_on_drive()
    assert run.output == on_drive
    assert (paths.models() / "digits" / "labels.txt").read_text() == "today"
    assert [p.read_text() for p in paths.models().glob("previous/*/*")] == ["last week"]


def test_a_run_that_saves_elsewhere_is_not_said_to_be_on_drive(google, home, monkeypatch, capsys):
    colab.keep_on_drive()
    assert "is kept on Google Drive" in capsys.readouterr().out
    monkeypatch.setattr(paths, "_output", home / "elsewhere")
    colab.keep_on_drive()
    assert "is not on Google Drive" in capsys.readouterr().out


def test_after_a_restart_drive_gets_only_what_is_new(google, home, monkeypatch):
    def save(name, text):
        time.sleep(0.05)  # a file's time is coarser than the clock
        (paths.models() / name).mkdir(parents=True, exist_ok=True)
        (paths.models() / name / "labels.txt").write_text(text)

    save("digits", "first try")
    save("plants", "first try")
    colab.keep_on_drive()
    save("digits", "saved on Drive")
    monkeypatch.setenv("COURSE_HOME", str(home))  # a new kernel on the same machine
    save("plants", "saved after the restart")
    colab.keep_on_drive()
    found = [file.read_text() for file in sorted(paths.models().glob("*/labels.txt"))]
    assert found == ["saved on Drive", "saved after the restart"]


def test_a_folder_is_downloaded_as_a_zip(google, tmp_path):
    (tmp_path / "app 1.0").mkdir()
    (tmp_path / "app 1.0" / "index.html").touch()
    sent = []
    google.files.download = sent.append
    colab.download(tmp_path / "app 1.0")
    assert Path(sent[0]).name == "app 1.0.zip"
    assert "app 1.0/index.html" in zipfile.ZipFile(sent[0]).namelist()


def test_upload_returns_the_file_or_says_that_there_is_none(google):
    google.files.upload = lambda: Path("photos.zip").write_text("zip")
    assert colab.upload().read_text() == "zip"
    google.files.upload = dict
    with pytest.raises(CourseError, match="No file"):
        colab.upload()


def test_elsewhere_they_say_where_things_are(home, tmp_path, capsys):
    colab.keep_on_drive()
    colab.download(tmp_path)
    assert paths.home() == home
    assert tmp_path.name in capsys.readouterr().out.splitlines()[1]
    with pytest.raises(CourseError, match="give the path"):
        colab.upload()
