"""Writes the page that a student gets back. It holds no solution, and nothing about others."""

import re
from html import escape
from pathlib import Path

from course_tools.grading.marking import Grade
from course_tools.grading.submissions import Submission
from course_utils.runtime import files

_WORDS = {
    "right": "✓ Right",
    "wrong": "✗ Not right",
    "blank": "Not answered",
    "error": "✗ Could not be run",
    "missing": "Not found",
}
_PAGE = """\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
body {{ font: 1rem/1.5 system-ui, sans-serif; max-width: 44rem; margin: 2rem auto; padding: 0 1rem;
  overflow-wrap: anywhere }}
section {{ border-left: 4px solid #888; padding-left: 1rem; margin: 1.2rem 0 }}
section h3, section p {{ margin: 0; font-size: 1rem; white-space: pre-line }}
.right {{ border-color: #1a7f37 }}
.wrong, .error {{ border-color: #c2410c }}
</style>
<h1>{title}</h1>
{body}
</html>
"""


def _text(message: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(message))


def _results(grade: Grade) -> list[str]:
    parts = [f"<h2>Exercises: {grade.score} of {len(grade.outcomes)}</h2>"]
    for name, outcome in grade.outcomes.items():
        heading = f"<h3>{escape(name)}: {_WORDS[outcome]}</h3>"
        reason = f"<p>{_text(grade.reasons[name])}</p>"
        parts.append(f'<section class="{outcome}">{heading}\n{reason}</section>')
    if grade.problems:
        items = [f"<li>{_text(f'{step} {what}')}</li>" for step, what in grade.problems.items()]
        parts += ["<h2>Errors when your notebook was run</h2>", "<ul>", *items, "</ul>"]
        parts.append("<p>Code cells are counted from the top, starting at 1.</p>")
    if grade.quiz:
        items = [f"<li>{_WORDS[outcome]}</li>" for outcome in grade.quiz.values()]
        parts += [f"<h2>Quiz: {grade.quiz_score} of {len(items)}</h2>", "<ol>", *items, "</ol>"]
    return parts


def write_feedback(folder: Path, submission: Submission, grade: Grade | None) -> Path:
    subject = submission.lesson.name if submission.lesson else "submission"
    problem = f"<p>Your file was not graded: {escape(submission.problem)}.</p>"
    body = [f"<p>{escape(subject)}</p>", *(_results(grade) if grade else [problem])]
    page = _PAGE.format(title=escape(f"Feedback for {submission.student}"), body="\n".join(body))
    # The name is the student's own text, so it must not be able to choose the folder.
    name = re.sub(r"[\W_]+", "_", submission.student).strip("_")[:50] or "student"
    folder.mkdir(exist_ok=True)
    path = files.unused(folder / f"{name}-{subject}.html")
    path.write_text(page, "utf-8", errors="replace")
    return path
