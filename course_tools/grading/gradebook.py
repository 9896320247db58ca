"""The instructor's table, with a row for each submission."""

import re
from pathlib import Path

from course_tools.grading.handouts import exercises
from course_tools.grading.marking import Grade
from course_tools.grading.matches import match_notes
from course_tools.grading.submissions import Submission
from course_tools.spreadsheets import write_csv


class Gradebook:
    """Written at the start and after each row: a bad path fails early, and Ctrl+C loses little."""

    def __init__(self, path: Path, submissions: list[Submission]) -> None:
        lessons = sorted({s.lesson for s in submissions if s.lesson}, key=lambda one: one.name)
        names = [exercise.name for lesson in lessons for exercise in exercises(lesson)]
        self._header = ["student", "lesson", "score", "out of", *names, "notes", "file"]
        self._header += ["quiz", "quiz out of", "reasons", "feedback"]
        self._path, self._matches = path, match_notes(submissions)
        self._rows: list[list[object]] = []
        write_csv(path, self._header, self._rows)

    def add(self, submission: Submission, grade: Grade | None, page: Path) -> str:
        """Add a row, and return it as a line for the terminal."""
        file = submission.file.as_posix()
        row: dict[str, object] = {"student": submission.student, "notes": submission.problem}
        summary = submission.problem
        if grade and submission.lesson:
            problems = [f"{step} {what.partition(':')[0]}" for step, what in grade.problems.items()]
            notes = "; ".join([*self._matches[submission], *problems])
            summary = f"{grade.score} of {len(grade.outcomes)}{f' ({notes})' if notes else ''}"
            row |= {"lesson": submission.lesson.name, "notes": notes, **grade.outcomes}
            row |= {"score": grade.score, "out of": len(grade.outcomes)}
            row["reasons"] = " | ".join(" ".join(line.split()) for line in grade.failures)
            if grade.quiz:
                row |= {"quiz": grade.quiz_score, "quiz out of": len(grade.quiz)}
        row |= {"file": file, "feedback": page.as_posix()}
        self._rows.append([row.get(column, "") for column in self._header])
        write_csv(self._path, self._header, self._rows)
        # A student's text must not be able to send commands to the terminal.
        return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "?", f"{file}: {summary}")
