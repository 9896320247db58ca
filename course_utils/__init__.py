"""Chores for the lessons: files, plots, checks and widgets. Importing it loads no TensorFlow."""
