"""Lesson 10 from a folder to an app, with nothing computed beforehand: time, memory and score."""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.commands import COURSE, seconds_and_memory
from course_utils.export.bundle import read_bundle
from course_utils.runtime import paths


def make_photos(folder: Path, count: int, size: tuple[int, int]) -> None:
    """JPEGs that all differ, with grain so that they take as long to decode as real ones."""
    rng = np.random.default_rng(0)
    grain = Image.fromarray(rng.integers(0, 256, (size[1], size[0], 3), np.uint8))
    for number in range(count):
        cells = 6 + 10 * (number % 2)
        picture = Image.fromarray(rng.integers(0, 256, (cells, cells, 3), np.uint8)).resize(size)
        path = folder / ("coarse", "fine")[number % 2] / f"{number}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.blend(picture, grain, 0.08).save(path, quality=88)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=Path, help="default: flowers, in COURSE_DATA")
    parser.add_argument("--make", type=int, metavar="COUNT", help="generate so many photos instead")
    parser.add_argument("--size", type=int, nargs=2, default=(400, 300), metavar=("W", "H"))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        photos = args.photos or (paths.extra_data() or Path()) / "flowers"
        if args.make:
            make_photos(photos := Path(scratch, "photos"), args.make, tuple(args.size))
        command = [*COURSE, "run", "10", "--out", scratch, "-p", "photos", str(photos)]
        figures = seconds_and_memory(command, COURSE_CACHE=str(Path(scratch, "cache")))
        bundle = read_bundle(Path(scratch, "models", "my-photos"))
        print(json.dumps({**figures, **bundle.scores, "mb": bundle.tflite.stat().st_size // 10**6}))


if __name__ == "__main__":
    main()
