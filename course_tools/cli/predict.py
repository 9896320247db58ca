"""`course predict`: images or a digit CSV through a bundle's .tflite, without TensorFlow."""

import argparse
import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from PIL import Image

from course_utils.data.digit_csv import is_table, read_digit_csv
from course_utils.data.images import DIGIT_DETAIL, open_image
from course_utils.export.bundle import Bundle, open_bundle
from course_utils.export.classifier import Classifier
from course_utils.runtime import CourseError
from course_utils.runtime.threads import map_in_threads

Answer = dict[str, Any]
MOST_THREADS = 4


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="images, or digit CSV files")
    parser.add_argument(
        "--model",
        metavar="BUNDLE",
        help="a bundle's folder, or its name, such as my-photos (default: the reference model)",
    )
    parser.add_argument("--json", action="store_true", help="print a line of JSON an image")


def _answer(classifier: Classifier, picture: Image.Image) -> Answer:
    prediction = classifier.classify(picture)
    if prediction.label is None:
        return {"label": None, "error": "no digit found"}
    return {"label": prediction.label, "confidence": round(prediction.confidence, 4)}


def _answers(classifier: Classifier, file: str) -> list[Answer]:
    try:
        if is_table(Path(file)):
            rows = enumerate(read_digit_csv(Path(file))[0], 1)
            return [
                {"file": file, "row": row, **_answer(classifier, Image.fromarray(pixels))}
                for row, pixels in rows
            ]
        picture = open_image(
            file, DIGIT_DETAIL if classifier.frames_digits else 2 * classifier.side
        )
        return [{"file": file, **_answer(classifier, picture)}]
    except (CourseError, OSError) as error:
        return [{"file": file, "label": None, "error": str(error)}]


def predict(bundle: Bundle, files: list[str]) -> Iterator[Answer]:
    """Answers in the order of the files."""
    threads = min(os.cpu_count() or 1, MOST_THREADS, len(files))
    classifiers = [Classifier(bundle) for _ in range(threads)]
    size = min(len(files) // 64 + 1, 32)
    shares = [files[start : start + size] for start in range(0, len(files), size)]

    def work(classifier: Classifier, share: list[str]) -> list[Answer]:
        return [answer for file in share for answer in _answers(classifier, file)]

    for answers in map_in_threads(work, classifiers, shares):
        yield from answers


def _line(answer: Answer) -> str:
    place = f"{answer['file']}, row {answer['row']}" if "row" in answer else answer["file"]
    if answer["label"] is None:
        return f"{place}: {answer['error']}"
    return f"{place}: {answer['label']} ({answer['confidence']:.0%})"


def run(args: argparse.Namespace) -> int:
    unanswered = total = 0
    for answer in predict(open_bundle(args.model), args.files):
        print(json.dumps(answer) if args.json else _line(answer))
        total += 1
        unanswered += answer["label"] is None
    if unanswered and total > 1:
        print(f"{unanswered} of {total} got no label.", file=sys.stderr)
    return int(unanswered > 0)
