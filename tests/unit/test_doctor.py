import json
import shutil
import sys

import pytest

from course_tools.cli import doctor, main
from course_utils.runtime import CourseError, paths


@pytest.fixture
def tensorflow_is(home, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    return (tmp_path / "tensorflow.py").write_text


@pytest.mark.parametrize(
    ("code", "cure"),
    [
        ("raise ImportError('bad protobuf')", "make install"),
        ("raise ImportError('DLL load failed')", "Visual C++"),
        ("import os; os._exit(9)", "exit code 9"),
    ],
)
def test_a_broken_tensorflow_gets_a_cure_and_the_other_checks_run(
    tensorflow_is, code, cure, capsys
):
    tensorflow_is(code)
    assert main(["doctor"]) == 1
    report = capsys.readouterr().out
    assert cure in report
    assert [line.split()[1] for line in report.splitlines() if line[:3] == "FIX"] == ["TensorFlow"]
    assert "ok  MNIST" in report


def test_an_unused_gpu_gets_the_command_that_enables_it(home, monkeypatch, capsys):
    monkeypatch.setattr(doctor, "PROBE", "print(0)")
    monkeypatch.setattr(shutil, "which", lambda name: name)
    assert main(["doctor"]) == 0
    assert ("[and-cuda]==" if sys.platform == "linux" else "WSL2") in capsys.readouterr().out


def test_missing_and_unfit_packages_are_named(monkeypatch):
    monkeypatch.setattr(doctor, "installed", {"keras": "2.15.0"}.get)
    with pytest.raises(CourseError, match=r"keras is 2\.15\.0, not .*tensorflow is missing"):
        doctor.packages()


def test_damaged_data_is_found(tmp_path, monkeypatch):
    (tmp_path / "mnist").mkdir()
    (tmp_path / "mnist" / "SHA256SUMS").write_text("00ff  digits.gz\n")
    (tmp_path / "mnist" / "digits.gz").touch()
    monkeypatch.setattr(paths, "SHIPPED_DATA", tmp_path)
    with pytest.raises(CourseError, match=r"digits\.gz is damaged"):
        doctor.shipped_data()


def test_a_kernel_of_another_python_is_found(tmp_path, monkeypatch):
    (folder := tmp_path / "kernels" / "python3").mkdir(parents=True)
    (folder / "kernel.json").write_text(json.dumps({"argv": [str(tmp_path / "python")]}))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    with pytest.raises(CourseError, match="another Python"):
        doctor.kernel()


@pytest.mark.parametrize(
    ("check", "variable"), [("Your folder", "COURSE_HOME"), ("COURSE_DATA", "COURSE_DATA")]
)
def test_a_setting_that_names_no_folder_is_found(tmp_path, monkeypatch, check, variable):
    (tmp_path / "file").touch()
    monkeypatch.setenv(variable, str(tmp_path / "file"))
    with pytest.raises(CourseError, match=variable):
        doctor.CHECKS[check]()


def test_on_windows_a_folder_with_accents_is_found(tmp_path, monkeypatch):
    monkeypatch.setenv("COURSE_HOME", str(tmp_path / "Zoë"))
    monkeypatch.setattr(doctor.platform, "system", lambda: "Linux")
    assert doctor.folder_names()
    monkeypatch.setattr(doctor.platform, "system", lambda: "Windows")
    with pytest.raises(CourseError, match=r"Set COURSE_HOME .*Zoë"):
        doctor.folder_names()
