"""The locks suit pip, and a learner's holds no author's tools. `make test-pip` installs it."""

from importlib import metadata

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from course_tools.python_version import SUPPORTED
from course_utils.runtime import paths
from course_utils.runtime.installation import installed


def pins(file):
    lines = (paths.ASSETS / file).read_text("utf-8").splitlines()
    return {line for line in lines if line[:1].isalnum()}


@pytest.mark.parametrize("python", [f"{major}.{minor}" for major, minor in SUPPORTED])
def test_every_locked_package_admits_every_supported_python(python):
    """uv ignores a package's upper limit on Python, and pip does not."""
    patched = f"{python}.99"  # some packages shut out one faulty early release
    system = {"python_version": python, "python_full_version": patched}
    refusing = []
    for pin in map(Requirement, pins("requirements.txt")):
        version = installed(pin.name)
        if version and version in pin.specifier and (not pin.marker or pin.marker.evaluate(system)):
            admitted = SpecifierSet(metadata.metadata(pin.name).get("Requires-Python") or "")
            refusing += [] if patched in admitted else [str(pin)]
    assert refusing == []


def test_a_learner_gets_the_courses_libraries_and_an_author_the_same_versions():
    learner, author = (
        {(pin.name, pin.specifier) for pin in map(Requirement, pins(file))}
        for file in ("requirements.txt", "requirements-dev.txt")
    )
    names = {name for name, _ in learner}
    assert names >= {"tensorflow", "tensorflow-datasets", "tensorflow-hub", "tensorboard"}
    assert names >= {"matplotlib", "seaborn", "jupyter", "nbval", "papermill"}
    assert not names & {"playwright", "sphinx", "ruff", "mypy"}
    assert learner < author
