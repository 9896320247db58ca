"""Where things are, and how a lesson starts."""

from course_utils.runtime.errors import CourseError
from course_utils.runtime.results import record
from course_utils.runtime.startup import Run, start

__all__ = ["CourseError", "Run", "record", "start"]
