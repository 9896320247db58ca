"""`make bench`: the benchmarks one after another, each in a fresh process, on an idle machine."""

import argparse
import json
import os
import statistics
import subprocess
import sys
from typing import Any

# These are run once per seed, taking the recipes in turn, and reported as means.
SEEDED = {
    "race": [f"time_to_99 --recipe {name}" for name in ("course", "speedrun")],
    "race-kerasio": [f"time_to_99 --recipe {name}" for name in ("course", "kerasio-to-99")],
    "best": ["time_to_99 --recipe best"],
    "cats": ["cats_dogs --recipe course"],
    "kerasio": ["time_to_99 --recipe kerasio"],
    "classics": [f"time_to_99 --recipe {name}" for name in ("one-conv", "tiny-vgg")],
    "deep": ["time_to_99 --recipe deep"],
}
ONCE = {
    "handwriting": ["handwriting"],
    "predict": ["predict"],
    "browser": ["browser"],
    "flowers": ["own_photos"],
    "hand-signs": ["own_photos --hand-signs"],
    "pipelines": ["pipelines"],
    "tutorial": ["cats_dogs --recipe tutorial"],
    "memory": [f"own_photos --make {n}" for n in ("2500", "25000", "200 --size 4032 3024")],
    "photo-quality": [
        f"photo_quality {what}"
        for what in (
            "quality",
            "quality --per-class 15",
            "labels",
            "labels --per-class 15",
            "series",
        )
    ],
    "lessons": ["lessons"],
    "tasks": ["tasks"],
    "grading": ["grading"],
}
SLOW = ("kerasio", "classics", "deep", "memory", "photo-quality", "lessons", "tasks", "grading")


def measure(script: str) -> Any:
    name, *arguments = script.split()
    command = [sys.executable, "-m", f"benchmarks.{name}", *arguments]
    done = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | {"COURSE_PROFILE": "full"}
    )
    if done.returncode:
        raise SystemExit(f"{script} failed:\n{done.stderr[-2000:]}")
    line = done.stdout.splitlines()[-1]
    print(f"{script}: {line}", flush=True)
    return json.loads(line)


def summary(runs: list[dict[str, float]]) -> str:
    """Each figure's mean, with its lowest and highest value."""
    columns = {name: [run[name] for run in runs] for name in runs[0]}
    return ", ".join(
        f"{name} {statistics.mean(values):g} ({min(values):g} to {max(values):g})"
        for name, values in columns.items()
    )


def verdict(course: list[dict[str, float]], peer: list[dict[str, float]]) -> str:
    """A time to 99% counts only for recipes that get there."""
    if min(statistics.mean(run["accuracy"] for run in runs) for runs in (course, peer)) < 0.99:
        return "No comparison: a recipe's mean accuracy is under 99%."
    ours, theirs = (statistics.mean(run["seconds"] for run in runs) for runs in (course, peer))
    return f"Both reach 99%, and the course is {theirs / ours:.1f} times as fast."


def measure_seeds(name: str, seeds: int) -> None:
    runs: dict[str, list[Any]] = {script: [] for script in SEEDED[name]}
    for seed in range(seeds):
        for script, results in runs.items():
            results.append(measure(f"{script} --seed {seed}"))
    for script, results in runs.items():
        print(f"{script}, mean of {seeds} seeds: {summary(results)}", flush=True)
    if name.startswith("race"):
        print(verdict(*runs.values()), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    known = [*SEEDED, *ONCE]
    usual = [name for name in known if name not in SLOW]
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help=f"the benchmarks to run (default: {', '.join(usual)}). "
        f"The slow ones run only when you name them: {', '.join(SLOW)}",
    )
    parser.add_argument(
        "--seeds", type=int, default=3, help="how many seeds to take the mean of (default: 3)"
    )
    args = parser.parse_args()
    if unknown := set(args.names) - set(known):
        parser.error(f"there is no benchmark {unknown.pop()}")
    for name in args.names or usual:
        if name in SEEDED:
            measure_seeds(name, args.seeds)
        for script in ONCE.get(name, []):
            measure(script)


if __name__ == "__main__":
    main()
