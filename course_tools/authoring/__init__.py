"""Builds, runs and publishes the lessons. No lesson imports this."""
