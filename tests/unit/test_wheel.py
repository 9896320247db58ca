import os
import subprocess
import sys
import zipfile

from hatchling.builders.wheel import WheelBuilder

from course_tools.authoring.sources import lessons
from course_utils.runtime import paths

USE = """
from course_tools.authoring.sources import lessons
from course_tools.cli.lab import copy_lessons
from course_utils.data import mnist
from course_utils.export.bundle import open_bundle
from course_utils.runtime import paths
copy_lessons(paths.home())
print(paths.ASSETS.name, len(lessons()), len(mnist.test_set()[0]), len(open_bundle().labels))
"""


def test_the_wheel_holds_the_whole_course_and_is_never_written_to(home, tmp_path):
    [wheel] = WheelBuilder(str(paths.ASSETS)).build(directory=str(tmp_path), versions=["standard"])
    site = tmp_path / "mes bibliothèques"
    zipfile.ZipFile(wheel).extractall(site)
    before = {path: path.stat().st_mtime_ns for path in site.rglob("*")}

    environment = {**os.environ, "PYTHONPATH": str(site)}
    used = subprocess.check_output([sys.executable, "-Bc", USE], cwd=tmp_path, env=environment)

    assert used.decode().split() == ["_assets", str(len(lessons())), "10000", "10"]
    assert len(list(home.rglob("*.ipynb"))) == 2 * len(lessons())
    assert (site / "course_utils" / "_assets" / "web" / "app" / "index.html").is_file()
    assert {path: path.stat().st_mtime_ns for path in site.rglob("*")} == before
