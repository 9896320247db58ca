"""Runs a command as a user would, and measures it from outside."""

import os
import subprocess
import sys
import time
from pathlib import Path

from course_tools.measuring import measured

COURSE = [sys.executable, "-m", "course_utils"]


def seconds(command: list[str], folder: Path | None = None) -> float:
    began = time.perf_counter()
    done = subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    # `course predict` also exits with 1 if it refused a picture. It names its model when done.
    if done.returncode and b"Model: " not in done.stderr:
        raise SystemExit(done.stderr.decode(errors="replace"))
    return time.perf_counter() - began


def seconds_and_memory(command: list[str], **environment: str) -> dict[str, float]:
    """Memory is the peak of the resident total of the process and its children."""
    with measured() as figures:
        subprocess.run(command, stdout=subprocess.DEVNULL, env=os.environ | environment, check=True)
    return figures
