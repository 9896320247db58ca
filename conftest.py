"""Keeps every test and notebook off the network and away from the learner's own folders."""

import os
import shutil
import tempfile

import pytest
from hypothesis import settings

from course_utils.runtime import paths
from course_utils.runtime.workers import network_is_trusted, private_network

# Features are computed afresh, so that a stale cache can hide no fault. The processes of one run
# share a cache, and only the browser runtimes, which have checksums, come from the learner's.
_SCRATCH = tempfile.TemporaryDirectory(prefix="course-test-")
if "PYTEST_XDIST_WORKER" not in os.environ:
    if (_runtimes := paths.cache() / "runtimes").is_dir():
        shutil.copytree(_runtimes, f"{_SCRATCH.name}/cache/runtimes")
    os.environ["COURSE_CACHE"] = f"{_SCRATCH.name}/cache"
os.environ.update(
    COURSE_OFFLINE="1",
    NO_GCE_CHECK="true",
    COURSE_PROFILE="quick",
    COURSE_HOME=f"{_SCRATCH.name}/home",
)
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")

settings.register_profile("course", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("course")


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty learner's folder and an empty cache."""
    monkeypatch.setenv("COURSE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("COURSE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "home"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    workers_may_run = private_network() or network_is_trusted()
    no_workers = pytest.mark.skip(reason="its workers need COURSE_TRUSTED_NETWORK=1 on this system")
    # nbval makes a test of each cell, and a notebook's cells must share one worker and kernel.
    for item in items:
        if item.path.suffix == ".ipynb":
            item.add_marker(pytest.mark.xdist_group(item.path.stem))
        runs_workers = item.path.stem == "11_scale" or "floors[11_scale]" in item.name
        if runs_workers and not workers_may_run:
            item.add_marker(no_workers)
