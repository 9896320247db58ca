import re

import pytest

from course_tools.authoring.sources import lessons
from course_tools.diagrams import DIAGRAMS
from course_tools.diagrams.svg import COLOURS
from course_utils.plots import diagrams
from course_utils.runtime import CourseError


def test_the_shipped_files_are_what_the_code_draws():
    shipped = {path.stem: path.read_text("utf-8") for path in diagrams.FOLDER.iterdir()}
    assert shipped == {name: draw().svg() for name, draw in DIAGRAMS.items()}, "run make diagrams"


def test_every_diagram_is_shown_by_a_lesson():
    sources = "".join(lesson.source.read_text("utf-8") for lesson in lessons())
    assert set(re.findall(r'show_diagram\("(.+?)"\)', sources)) == set(DIAGRAMS)


def test_a_diagram_comes_with_its_description(monkeypatch):
    shown = []
    monkeypatch.setattr(diagrams, "display", lambda data, raw: shown.append(data))
    diagrams.show_diagram("splits")
    [data] = shown
    assert "The test set of 10,000 is used once" in data["text/plain"]
    assert 'alt="Three sets, three jobs. MNIST&#x27;s 70,000 digits' in data["text/html"]


@pytest.mark.parametrize("name", ["quantization", "../app/index", None])
def test_an_unknown_name_gets_the_list(name):
    with pytest.raises(CourseError, match="pooling, quantisation, residual"):
        diagrams.show_diagram(name)


def luminance(colour):
    shares = [int(colour[at : at + 2], 16) / 255 for at in (1, 3, 5)]
    linear = [s / 12.92 if s <= 0.04045 else ((s + 0.055) / 1.055) ** 2.4 for s in shares]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("theme", [0, 1])
def test_text_has_the_contrast_that_wcag_asks_for(theme):
    for colour in ("grey", "blue", "orange", "green", "pink"):
        for pair in ((colour, "paper"), (colour, f"pale-{colour}"), ("ink", f"pale-{colour}")):
            dark, light = sorted(luminance(COLOURS[name][theme]) for name in pair)
            assert (light + 0.05) / (dark + 0.05) >= 4.5, pair
