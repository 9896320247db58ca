"""The one exception whose message is written for the learner."""


class CourseError(Exception):
    """Something the user can put right. Commands and notebooks show it without a traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]
