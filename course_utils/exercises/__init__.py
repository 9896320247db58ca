"""Checks for the exercises. `check("01.split", answer)` calls `split` in lesson01.py."""

from course_utils.exercises.checking import check

__all__ = ["check"]
