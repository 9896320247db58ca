"""Lesson 10 from a folder to an app: time and memory, at first and after adding photos."""

import argparse
import json
import shutil
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.commands import COURSE, seconds_and_memory
from course_utils.data import hand_signs
from course_utils.export.bundle import read_bundle
from course_utils.runtime import paths

ADDED = 10  # photos, between the first run and the second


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


def measure(photos: Path, scratch: Path) -> dict[str, float]:
    """`photos` is a copy, from which a few are hidden for the first run."""
    files = sorted(photos.rglob("*.jpg"))
    hidden = {file: file.with_name(f".{file.name}") for file in files[:: len(files) // ADDED]}
    command = [*COURSE, "run", "10", "--out", str(scratch), "-p", "photos", str(photos)]
    for file, place in hidden.items():
        file.rename(place)
    first = seconds_and_memory(command, COURSE_CACHE=str(scratch / "cache"))
    for file, place in hidden.items():
        place.rename(file)
    second = seconds_and_memory(command, COURSE_CACHE=str(scratch / "cache"))
    bundle = read_bundle(scratch / "models" / "my-photos")
    return {
        "seconds": first["seconds"],
        "seconds_after_adding": second["seconds"],
        "peak_gb": max(first["peak_gb"], second["peak_gb"]),
        **bundle.scores,
        "mb": round(bundle.tflite.stat().st_size / 1e6, 1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=Path, help="a folder of JPEGs; default: flowers")
    parser.add_argument("--hand-signs", action="store_true", help="use the shipped photos")
    parser.add_argument(
        "--make", type=int, metavar="COUNT", help="generate this many photos instead"
    )
    parser.add_argument("--size", type=int, nargs=2, default=(400, 300), metavar=("W", "H"))
    args = parser.parse_args()
    source = hand_signs.FOLDER if args.hand_signs else (paths.extra_data() or Path()) / "flowers"
    with tempfile.TemporaryDirectory() as scratch:
        photos = Path(scratch, "photos")
        if args.make:
            make_photos(photos, args.make, tuple(args.size))
        else:
            shutil.copytree(args.photos or source, photos)
        print(json.dumps(measure(photos, Path(scratch))))


if __name__ == "__main__":
    main()
