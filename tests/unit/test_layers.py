"""Imports run one way, from the commands down to the runtime."""

import re

from course_utils.runtime import paths

LAYERS = [
    {"cli", "authoring", "__main__"},
    {"exercises", "plots", "pad"},
    {"backbones", "handwriting", "export"},
    {"data"},
    {"runtime", "__init__"},
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names}


def imported(file):
    return set(
        re.findall(r"^\s*(?:from|import) course_utils\.(\w+)", file.read_text("utf-8"), re.M)
    )


def test_no_module_imports_from_a_layer_above_it():
    package = paths.ASSETS / "course_utils"
    for file in package.rglob("*.py"):
        own = DEPTH[file.relative_to(package).parts[0].removesuffix(".py")]
        assert [name for name in imported(file) if DEPTH[name] < own] == [], file


def test_no_lesson_imports_the_tools_that_build_it():
    for file in (paths.NOTEBOOKS / "src").glob("*.py"):
        assert not imported(file) & LAYERS[0], file
