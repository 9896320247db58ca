"""`make bench`: the benchmarks one after another, each in a fresh process, on an idle machine."""

import argparse
import json
import statistics
import subprocess
import sys
from typing import Any

SEEDS = range(5)
SCRIPTS = {
    "classics": [f"time_to_99 --recipe {name}" for name in ("one-conv", "tiny-vgg")],
    "best": [f"time_to_99 --recipe {name}" for name in ("kerasio", "best")],
    "cats": [f"cats_dogs --recipe {name}" for name in ("tutorial", "course")],
    "handwriting": ["handwriting"],
    "predict": ["predict"],
    "browser": ["browser"],
    "flowers": ["own_photos"],
    "pipelines": ["pipelines"],
}
SLOW = {
    "deep": ["time_to_99 --recipe deep"],
    "memory": [f"own_photos --make {n}" for n in ("2500", "25000", "200 --size 4032 3024")],
    "lessons": ["lessons"],
}


def measure(script: str) -> Any:
    name, *arguments = script.split()
    command = [sys.executable, "-m", f"benchmarks.{name}", *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{script} failed:\n{done.stderr[-2000:]}")
    line = done.stdout.splitlines()[-1]
    print(f"{script}: {line}", flush=True)
    return json.loads(line)


def race_to_99() -> None:
    runs: dict[str, list[Any]] = {"course": [], "speedrun": [], "kerasio-to-99": []}
    for seed in SEEDS:
        for name, results in runs.items():
            results.append(measure(f"time_to_99 --recipe {name} --seed {seed}"))
    medians = {name: statistics.median(r["seconds"] for r in runs[name]) for name in runs}
    for name, median in medians.items():
        accuracy = statistics.mean(result["accuracy"] for result in runs[name])
        print(f"{name}: {median:.2f} s ({median / medians['course']:.1f}x), {accuracy:.2%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    known = ["race", *SCRIPTS, *SLOW]
    parser.add_argument("names", nargs="*", help=f"of {known}; the last three only on request")
    names = parser.parse_args().names or ["race", *SCRIPTS]
    if unknown := set(names) - set(known):
        parser.error(f"there is no benchmark {unknown.pop()}")
    for name in names:
        if name == "race":
            race_to_99()
        for script in (SCRIPTS | SLOW).get(name, []):
            measure(script)


if __name__ == "__main__":
    main()
