"""What the photo models are worth, through the exported file, on photos that they never saw.

It needs the flowers, the cats and dogs and the cases of series in COURSE_DATA.
"""

import argparse
import contextlib
import functools
import io
import json
import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.commands import COURSE, seconds
from course_tools.authoring.lesson_cells import LessonCells
from course_utils import backbones
from course_utils.data import hand_signs
from course_utils.data.cats_dogs import find_cats_and_dogs
from course_utils.data.images import open_image
from course_utils.export.answers import Prediction
from course_utils.export.bundle import read_bundle
from course_utils.export.classifier import Classifier
from course_utils.runtime import paths

FOLDS, STRANGERS, PLANTED = 5, 40, 0.05  # strangers are per fold and per other set
Files = list[Path]

_load_once = functools.cache(backbones.load_backbone)


def photo_sets() -> dict[str, Files]:
    data = paths.extra_data() or Path()
    pets = data / "cats_and_dogs_filtered" / "train"
    return {
        "flowers": sorted(data.glob("flowers/*/*.jpg")),
        "pets": [
            file for kind in ("cats", "dogs") for file in sorted(pets.glob(f"{kind}/*"))[:150]
        ],
        "hand signs": sorted(hand_signs.FOLDER.glob("*/*.jpg")),
    }


def run_lesson(photos: Path) -> dict[str, Any]:
    """The lesson's own cells, without its pictures and exercises. Returns their variables."""
    with contextlib.redirect_stdout(io.StringIO()):
        cells = LessonCells("10", photos=photos, profile="full", output_dir=paths.output())
        return cells.run("recipe", load_backbone=_load_once)


def train_on(files: Files, labels: list[str]) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        for file, label in zip(files, labels, strict=True):
            Path(folder, label).mkdir(exist_ok=True)
            shutil.copy(file, Path(folder, label))
        return run_lesson(Path(folder))


def folds(files: Files, per_class: int | None) -> Iterator[tuple[Files, Files]]:
    """Each fifth is a run of neighbouring files, so a student's hand is on one side only."""
    classes = defaultdict(list)
    for file in files:
        classes[file.parent].append(file)
    for fold in range(FOLDS):
        training, held_out = [], []
        for members in classes.values():
            parts = np.array_split(np.array(members), FOLDS)
            held_out += list(parts.pop(fold))
            training += list(np.random.default_rng(fold).permutation(np.hstack(parts))[:per_class])
        yield training, held_out


def calibration_error(confidence: np.ndarray, right: np.ndarray) -> float:
    """The gap between confidence and accuracy in ten bins, weighted by their sizes."""
    bins = np.minimum(confidence * 10, 9).astype(int)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(right))


def quality(name: str, per_class: int | None) -> dict[str, Any]:
    others = photo_sets()
    own, strange, claimed, chosen = [], defaultdict(list), [], Counter[str]()
    fifths = []
    for fold, (training, held_out) in enumerate(folds(others.pop(name), per_class)):
        lesson = train_on(training, [file.parent.name for file in training])
        classify = Classifier(lesson["bundle"]).classify
        answers = [(classify(open_image(file)), file.parent.name) for file in held_out]
        own += answers
        fifths.append(round(float(np.mean([a.best == label for a, label in answers])), 3))
        for other, files in others.items():
            shuffled = np.random.default_rng(0).permutation(np.array(files))
            for file in shuffled[fold::FOLDS][:STRANGERS]:
                strange[other].append(classify(open_image(file)).withheld == "none of these")
        claimed.append(lesson["accuracy"])
        chosen[f"{lesson['key']}, {len(lesson['tflite']) / 1e6:.1f} MB"] += 1
    shares = {"claimed": round(float(np.mean(claimed)), 4), **summary(own, strange)}
    return {"chosen": chosen, "right_in_each_fifth": fifths, **shares}


def summary(own: list[tuple[Prediction, str]], strange: dict[str, list[bool]]) -> dict[str, float]:
    right = np.array([answer.best == label for answer, label in own])
    confidence = np.array([answer.confidence for answer, _ in own])
    shares = {
        "best_is_right": right.mean(),
        "own_not_refused": np.mean([answer.withheld != "none of these" for answer, _ in own]),
        "not_sure": np.mean([answer.withheld == "not sure" for answer, _ in own]),
        "right_when_answered": np.mean([a.label == label for a, label in own if a.label]),
        "calibration_error": calibration_error(confidence, right),
        **{f"refused {other}": np.mean(refused) for other, refused in strange.items()},
    }
    return {key: round(float(share), 4) for key, share in shares.items()}


def cats_and_dogs() -> dict[str, float]:
    """Lesson 08's model, on its 1,000 test photos."""
    seconds([*COURSE, "run", "08", "--out", str(paths.output())])
    classify = Classifier(read_bundle(paths.models() / "cats-vs-dogs")).classify
    test = sorted(find_cats_and_dogs().folder.glob("validation/*/*.jpg"))
    strange = {
        name: [
            classify(open_image(f)).withheld == "none of these" for f in files[:: len(files) // 250]
        ]
        for name, files in photo_sets().items()
        if name != "pets"
    }
    return summary([(classify(open_image(file)), file.parent.name) for file in test], strange)


def planted_errors(name: str, per_class: int | None) -> dict[str, int]:
    """Totals of three runs, each with other photos misfiled."""
    totals = Counter[str]()
    for seed, (files, _) in zip(range(3), folds(photo_sets()[name], per_class), strict=False):
        rng, labels = np.random.default_rng(seed), [file.parent.name for file in files]
        classes, planted = sorted(set(labels)), set()
        for place in rng.permutation(len(files))[: round(PLANTED * len(files))]:
            labels[place] = str(rng.choice([c for c in classes if c != labels[place]]))
            planted.add(f"{labels[place]}/{files[place].name}")
        lesson = train_on(files, labels)
        accused = {lesson["learning"][place].name for place in lesson["suspects"]}
        totals.update(photos=len(files), planted=len(planted), found=len(accused & planted))
        totals.update(others_accused=len(accused - planted))
    return totals


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "what",
        choices=["quality", "labels", "series", "cats"],
        help="lesson 10's answers, its search for wrong labels, its report on photos that were "
        "taken in series, or lesson 08's answers",
    )
    parser.add_argument(
        "--per-class", type=int, help="train on only this many photos of each class"
    )
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as output:
        paths.use_output(Path(output))
        if args.what == "series":
            cases = sorted((paths.extra_data() or Path()).glob("cases/series/*"))
            figures: dict[str, Any] = {case.name: run_lesson(case)["report"] for case in cases}
        elif args.what == "cats":
            figures = cats_and_dogs()
        else:
            measure = quality if args.what == "quality" else planted_errors
            figures = {name: measure(name, args.per_class) for name in photo_sets()}
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
