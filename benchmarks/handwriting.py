"""Accuracy of a digit bundle on MNIST's test set and on real handwriting, through `course predict`.

The handwriting is read from $COURSE_DATA/handwriting. It is never trained on.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.commands import COURSE
from course_utils.data import mnist
from course_utils.handwriting.strokes import render
from course_utils.runtime import paths

PEN_WIDTHS = (4, 8, 12, 16, 20)
TABLET_BOX = 500


def pen_pictures(strokes_file: Path, folder: Path) -> None:
    """Each digit once, where it was on the tablet, with the pen widths taken in turn."""
    for number, line in enumerate(strokes_file.read_text().splitlines()):
        digit = json.loads(line)
        strokes = [np.array(stroke) * 280 / TABLET_BOX for stroke in digit["strokes"]]
        path = folder / str(digit["label"]) / f"{number:05d}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        render(strokes, PEN_WIDTHS[number % len(PEN_WIDTHS)]).save(path, compress_level=1)


def mnist_pictures(folder: Path) -> None:
    for number, (image, label) in enumerate(zip(*mnist.load_data()[1], strict=True)):
        (folder / str(label)).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(folder / str(label) / f"{number:05d}.png")


def score(folder: Path, model: Path | None) -> dict[str, float]:
    files = sorted(str(path.relative_to(folder)) for path in folder.glob("[0-9]/*"))
    command = [*COURSE, "predict", "--json", *files]
    command += ["--model", str(model.resolve())] if model else []
    lines = subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout.splitlines()
    right = [json.loads(line)["label"] == file[0] for line, file in zip(lines, files, strict=True)]
    return {
        "count": len(right),
        "accuracy": round(float(np.mean(right)), 4),
        # Only mistakes on every second file were looked at while the styles were written.
        "unseen_half": round(float(np.mean(right[1::2])), 4),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, help="a bundle (default: the reference)")
    model = parser.parse_args().model
    real = (paths.extra_data() or Path()) / "handwriting"
    with tempfile.TemporaryDirectory() as scratch:
        sets = {"mnist": Path(scratch, "mnist")}
        mnist_pictures(sets["mnist"])
        if real.is_dir():
            sets["pendigits"] = Path(scratch, "pen")
            pen_pictures(real / "pendigits" / "strokes.jsonl", sets["pendigits"])
            sets |= {n: real / n for n in ("paint", "optdigits", "hwd1000", "paper_photos")}
        print(json.dumps({name: score(folder, model) for name, folder in sets.items()}))


if __name__ == "__main__":
    main()
