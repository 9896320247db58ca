"""Ideas to play with. They run in the browser alone, so they also work on the course's site."""

from course_utils.explorables.widget import explore

__all__ = ["explore"]
