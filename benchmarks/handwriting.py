"""How a digit bundle reads MNIST's test set and real handwriting, through `course predict`.

The handwriting is read from $COURSE_DATA/handwriting. It is never trained on.
"""

import argparse
import csv
import json
import re
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from benchmarks.commands import COURSE
from benchmarks.pen_numbers import SURROUNDS, Sample, pen_digits, pen_numbers, surrounded
from course_utils.data import mnist
from course_utils.handwriting.strokes import render
from course_utils.runtime import paths

Labelled = list[tuple[Path, str]]  # an empty label means that the picture should be refused


def saved(samples: Iterable[Sample], folder: Path) -> Labelled:
    folder.mkdir()
    files = []
    for number, (picture, label) in enumerate(samples):
        picture.save(file := folder / f"{number:05d}.png", compress_level=1)
        files.append((file, label))
    return files


def noise_and_dots() -> Iterator[Sample]:
    rng = np.random.default_rng(0)
    for _ in range(100):
        yield render([rng.uniform(20, 260, (1, 2))], rng.uniform(4, 30)), ""
    for _ in range(100):
        noise = rng.integers(0, 256, rng.integers(28, 400, 2), np.uint8)
        yield Image.fromarray(noise).resize((280, 280)), ""


def real_sets(data: Path, scratch: Path) -> Iterator[tuple[str, Labelled]]:
    real = data / "handwriting"
    strokes = (real / "pendigits" / "strokes.jsonl").read_text().splitlines()
    pens = [json.loads(line) for line in strokes]
    yield "pendigits", saved(pen_digits(pens), scratch / "pen")
    for name in ("paint", "optdigits", "hwd1000", "paper_photos"):
        yield name, [(file, file.parent.name) for file in sorted((real / name).glob("[0-9]/*"))]
    # These are made only from the digits whose mistakes were never looked at.
    yield "pen_numbers", saved(pen_numbers(pens[1::2], 1_000), scratch / "numbers")
    for kind in SURROUNDS:
        yield kind, saved(surrounded(pens[1::2], kind, 200), scratch / kind)
    with (real / "numbers" / "labels.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    for name in ("learners", "ruled", "cheques"):
        yield name, [(real / "numbers" / r["file"], r["label"]) for r in rows if name in r["file"]]
    yield "cases", [(f, f.stem.split("is_")[1]) for f in (data / "cases" / "digits").glob("*is_*")]
    for name in ("doodles", "shapes", "letters"):
        yield name, [(file, "") for file in sorted((real / "not_digits" / name).iterdir())]
    for name, folder in (("pets", "cats_and_dogs_filtered/validation"), ("flowers", "flowers")):
        yield name, [(file, "") for file in sorted((data / folder).glob("*/*.jpg"))]


def predict(files: list[Path], model: Path | None) -> list[Any]:
    command = [*COURSE, "predict", "--json", *map(str, files)]
    command += ["--model", str(model)] if model else []
    lines = subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
    return [json.loads(line) for line in lines]


def score(answers: list[Any], labels: list[str]) -> dict[str, float]:
    """By the digits alone. A refusal is wrong where there is a number, and right elsewhere."""
    read = [re.sub("[., ]", "", answer["label"] or "").replace("\n", "/") for answer in answers]
    right = np.array([text == label for text, label in zip(read, labels, strict=True)])
    figures = {"count": len(right), "accuracy": right.mean(), "unseen_half": right[1::2].mean()}
    if all(labels):
        given = [answer for answer in answers if answer["label"]]
        figures["right_if_answered"] = right.sum() / len(given)
        figures["mean_confidence"] = np.mean([answer["confidence"] for answer in given])
    return {name: round(float(value), 4) for name, value in figures.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, help="a bundle (default: the reference)")
    model = parser.parse_args().model
    images, labels = mnist.load_data()[1]
    with tempfile.TemporaryDirectory() as folder:
        scratch, truth = Path(folder), list(map(str, labels))
        np.savetxt(scratch / "table.csv", images.reshape(-1, 784), "%d", ",")
        figures = {"mnist_table": score(predict([scratch / "table.csv"], model), truth)}
        digits = zip(map(Image.fromarray, images), truth, strict=True)
        sets = {"mnist": saved(digits, scratch / "mnist")}
        sets["noise_and_dots"] = saved(noise_and_dots(), scratch / "noise")
        if (data := paths.extra_data()) and (data / "handwriting").is_dir():
            sets |= real_sets(data, scratch)
        for name, files in sets.items():
            answers = predict([file for file, _ in files], model)
            figures[name] = score(answers, [label for _, label in files])
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
