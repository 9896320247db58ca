"""Runs a command as a user would, and measures it from outside."""

import contextlib
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil

COURSE = [sys.executable, "-m", "course_utils"]


def seconds(command: list[str], folder: Path | None = None) -> float:
    began = time.perf_counter()
    subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - began


def seconds_and_memory(command: list[str], **environment: str) -> dict[str, float]:
    """Memory is the peak of the resident total of the process and its children."""
    began, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, env=os.environ | environment)
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.2)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return {"seconds": round(time.perf_counter() - began, 1), "peak_gb": round(peak / 1e9, 2)}
