"""The lessons' pictures. Importing this sets the course's style."""

from course_utils.plots.style import use_style

use_style()
