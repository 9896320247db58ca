"""Lesson 11's input pipelines: each step's rate, and a stream's time and memory at two sizes."""

import argparse
import json
import multiprocessing
import shutil
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import psutil

from course_tools.authoring.lesson_cells import LessonCells
from course_utils.data import mnist

DIGITS = 50_000


def step_rates(names: dict[str, Any], seconds: float, rounds: int) -> dict[str, float]:
    """Median digits per second. The naive pipeline is also tried with tf.data's autotuner on."""
    rate, run = names["rate"], names["run"]
    autotuned = SimpleNamespace(data_options=names["tf"].data.Options())
    trials = {name: (pipeline, run) for name, pipeline in names["steps"].items()}
    trials["naive, autotuned"] = names["steps"]["naive"], autotuned
    found: dict[str, list[float]] = {name: [] for name in trials}
    for _ in range(rounds):
        for name, (pipeline, names["run"]) in trials.items():  # `rate` reads its options from `run`
            found[name].append(rate(pipeline, seconds))
    return {name: round(statistics.median(values)) for name, values in found.items()}


def copies(files: list[str], times: int, folder: Path) -> list[str]:
    """A larger data set on disk, so that the larger stream reads no file twice."""
    folder.mkdir()
    return [
        shutil.copy(file, str(folder / f"{copy}-{Path(file).name}"))
        for copy in range(times)
        for file in files
    ]


def stream_once(files: list[str], examples: int) -> dict[str, float]:
    # The pipelines cells fill a cache from `files`: give them little, so that it hides no growth.
    cells = LessonCells("11")
    for tag in ("records", "pipelines", "stream"):
        cells.run(tag, files=files[:1])
    batches = iter(cells.names["stream"](files))
    process, peak, seen = psutil.Process(), 0, 0
    began = time.perf_counter()
    while seen < examples:
        seen += len(next(batches)[1])
        peak = max(peak, process.memory_info().rss)
    seconds = time.perf_counter() - began
    return {"examples": seen, "seconds": round(seconds, 2), "peak_mb": round(peak / 1e6)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=2, help="how long each timing lasts")
    parser.add_argument("--rounds", type=int, default=3, help="how often each step is timed")
    args = parser.parse_args()

    cells = LessonCells("11")
    names, run = cells.run("records"), cells.names["run"]
    (images, labels), _ = mnist.train_and_validation(DIGITS)
    files = names["write_shards"](images, labels, run.scratch / "shards")
    rates = step_rates(cells.run("pipelines", files=files), args.seconds, args.rounds)

    streams = []
    for examples in (100_000, 1_000_000):
        larger = copies(files, examples // DIGITS, run.scratch / str(examples))
        # A fresh process each, so that one's memory does not count towards the other's.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            streams.append(fresh.submit(stream_once, larger, examples).result())
    small, large = streams
    summary = {
        "rates": rates,
        "speedup": round(rates["+ prefetch"] / max(rates["naive"], rates["naive, autotuned"]), 1),
        "streams": streams,
        "time_ratio": round(large["seconds"] / small["seconds"], 2),
        "memory_ratio": round(large["peak_mb"] / small["peak_mb"], 2),
    }
    print(json.dumps(summary))


if __name__ == "__main__":
    main()
