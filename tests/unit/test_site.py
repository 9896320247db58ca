"""A lesson's page, from a small source. tests/browser/test_site.py visits the real site."""

import nbformat
import pytest
from nbformat.v4 import new_output

from course_tools.authoring import colab, site
from course_tools.authoring.editions import edition
from course_tools.authoring.pages import Page, _preformatted, link_pages
from course_tools.authoring.sources import Lesson
from course_utils.runtime import CourseError, paths

SOURCE = """\
# %% [markdown]
# # 00 · Zebra

# %% tags=["parameters"]
seed = 0

# %%
print("a class name")

# %% tags=["exercise"]
# <solution>
total = 42
# </solution>

check("00.total", total)
# hint: Count.

# %% tags=["results"]
record()
"""


@pytest.fixture
def lesson(tmp_path, monkeypatch):
    monkeypatch.setattr(paths, "ASSETS", tmp_path)
    monkeypatch.setattr(paths, "NOTEBOOKS", tmp_path / "notebooks")
    lesson = Lesson("00_a")
    for path in (lesson.source, lesson.solution):
        path.parent.mkdir(parents=True)
    lesson.source.write_text(SOURCE, "utf-8")
    solution = edition(lesson, solved=True)
    solution.cells[-3].outputs = [new_output("stream", text="<b>cat\n```\n")]
    solution.cells[-2].outputs = [new_output("stream", text="Right.")]
    nbformat.write(solution, lesson.solution)
    return lesson


def test_a_page_is_the_learners_edition_with_the_outputs(lesson, tmp_path):
    text = Page(lesson, tmp_path / "files").markdown()
    assert '````{raw} html\n<div class="output"><pre>&lt;b&gt;cat\n```</pre>' in text
    shown, folded = text.split("{container} folds no-search")
    assert "total = ..." in shown
    assert "42" not in shown
    assert "total = 42" in folded
    assert not any(words in text for words in ("Right.", "record()", "google.colab", "in Colab"))
    offered = nbformat.read(tmp_path / "files" / "00_a.ipynb", 4)
    assert offered == edition(lesson, solved=False)


def test_changed_code_does_not_show_the_old_output(lesson, tmp_path):
    lesson.source.write_text(SOURCE.replace("a class name", "another"), "utf-8")
    assert 'class="output"' not in Page(lesson, tmp_path / "files").markdown()


def test_colab_opens_the_learners_edition(lesson, tmp_path, monkeypatch):
    monkeypatch.setattr(colab, "repository", lambda: "OWNER/NAME")
    link = "https://colab.research.google.com/github/OWNER/NAME/blob/main/notebooks/00_a.ipynb"
    text = Page(lesson, tmp_path / "files").markdown()
    assert f'href="{link}">Open in Colab' in text
    assert "colab-badge.svg" not in text, "the site loads nothing from other hosts"
    assert edition(lesson, solved=True).cells[1].source.endswith(f"({link})")


def test_links_to_notebooks_and_lesson_numbers_lead_to_pages():
    elsewhere = "[c](https://example.org/x.ipynb)"
    text = f"[a](../notebooks/solutions/03_train.ipynb) [b](project_A_clothes.ipynb) {elsewhere}"
    assert (
        link_pages(text) == f"[a](../notebooks/03_train.md) [b](project_A_clothes.md) {elsewhere}"
    )
    row = site.link_lesson_numbers("| Top 10 | A score | 03, A |")
    assert row.startswith("| Top 10 | A score | [03](../notebooks/03_train.md), [A](")


def test_a_new_lesson_is_listed_under_further(lesson):
    lesson.source.with_name("13_b.py").write_text(SOURCE.replace("00", "13"), "utf-8")
    assert site.parts() == {"First networks": [lesson], "Further": [Lesson("13_b")]}


def test_a_sentence_below_a_printed_table_may_wrap():
    html = _preformatted("train     test\n" + "A long note. " * 9)
    assert html.count("<span>") == 1
    assert "Swipe" not in html


def test_a_folder_with_other_things_is_not_replaced(tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(CourseError, match="holds other files"):
        site.build_site(tmp_path)
    assert (tmp_path / "notes.txt").exists()
