"""The teaching guide must stay possible to teach when the lessons change."""

import re

import pytest

from course_tools.authoring.sources import lessons
from course_utils.runtime import paths

GUIDE = (paths.ASSETS / "docs" / "teaching.md").read_text("utf-8")


def prose(number):
    return "\n".join(c.source for c in lessons(number)[0].cells() if c.cell_type == "markdown")


def timetables(kind):
    sections = re.findall(rf"^### {kind} \d(.*?)(?=^#)", GUIDE, re.M | re.S)
    return [re.findall(r"^\| (\d+) \| (?:Lesson (\d\d))?", text, re.M) for text in sections]


def test_each_of_six_meetings_fills_three_hours():
    assert [sum(int(minutes) for minutes, _ in week) for week in timetables("Week")] == [180] * 6


@pytest.mark.parametrize("kind", ["Week", "Day"])
def test_each_lesson_has_its_time_and_refers_back_to_none_that_was_skipped(kind):
    taught = {"00"}
    for minutes, number in (row for table in timetables(kind) for row in table if row[1]):
        text = " ".join(prose(number).split())
        stated = re.search(r"\*\*Time:\*\* about (?:an hour|(\d+) minutes)", text)
        assert int(minutes) >= int(stated[1] or 60), number
        earlier = {other for other in re.findall(r"[Ll]essons? (\d\d)", text) if other < number}
        assert earlier <= taught, number
        taught.add(number)
    assert "10" in taught


def test_the_rubric_is_the_one_that_students_see():
    assert re.search(r"\| \| 1 point.*?\n\n", prose("C"), re.S)[0] in GUIDE
