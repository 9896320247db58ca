"""Builds, runs, grades and publishes the lessons. No lesson imports this."""
