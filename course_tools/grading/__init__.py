"""Hands out assignments, and grades what comes back. No lesson imports this."""
