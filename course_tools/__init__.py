"""The `course` command, grading, and the generator of editions and the site."""
