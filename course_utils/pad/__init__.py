"""A pad in the notebook: draw a digit, or upload a photo, and watch a model read it."""

from course_utils.pad.widget import DrawingPad

__all__ = ["DrawingPad"]
