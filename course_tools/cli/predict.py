"""`course predict`: images or a digit CSV through a bundle's .tflite, without TensorFlow."""

import argparse
import functools
import glob
import itertools
import json
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from course_utils.data.digit_csv import is_table, read_digit_csv
from course_utils.data.images import DIGIT_DETAIL, open_image
from course_utils.export.answers import Prediction
from course_utils.export.bundle import REFERENCE, Bundle, open_bundle, read_bundle
from course_utils.export.classifier import Classifier
from course_utils.runtime import CourseError, paths
from course_utils.runtime.threads import WORKERS, map_in_threads

Answer = dict[str, Any]
ROWS_AT_A_TIME = 250
WORTH_PROCESSES = 2_000  # files: with fewer, starting the processes costs about what it saves
IMAGE_NAME = re.compile(r".*\.(jpe?g|jfif|png|gif|bmp|p[bgp]m|webp|tiff?|hei[cf]|avif)", re.I)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help="images, folders of images, patterns such as *.jpg, or CSV tables of digits",
    )
    parser.add_argument(
        "--model",
        metavar="BUNDLE",
        help="a bundle's folder, or its name, such as my-photos (default: the reference model)",
    )
    parser.add_argument("--json", action="store_true", help="print each answer as one line of JSON")


def _images_in(folder: Path) -> list[str]:
    """With those in its subfolders, but not what is hidden, such as a Mac's ._ files."""
    return [
        str(file)
        for file in sorted(folder.rglob("*"))
        if IMAGE_NAME.fullmatch(file.name)
        and file.is_file()
        and not any(part.startswith(".") for part in file.relative_to(folder).parts)
    ]


def expand(name: str) -> list[str]:
    """The files that an argument stands for. Windows leaves patterns such as *.jpg to us."""
    path = paths.typed(name)
    if path.is_dir():
        return _images_in(path) or [name]
    if path.exists():
        return [name if Path(name) == path else str(path)]
    matches = sorted(glob.glob(str(path), recursive=True))  # noqa: PTH207
    return list(dict.fromkeys(file for match in matches for file in expand(match))) or [name]


def _answer(prediction: Prediction, scale: float) -> Answer:
    """`scale` takes the boxes to the file's own pixels."""
    answer: Answer = {"label": prediction.label, "confidence": round(prediction.confidence, 4)}
    if prediction.withheld:
        answer = {"label": None, "error": prediction.withheld, "best": prediction.best}
        if len(prediction.numbers) < 2:  # on a page, the others may be certain
            return answer
    for number in prediction.numbers:
        box = [round(edge * scale) for edge in number.box]
        found = {"text": number.text, "confidence": round(number.confidence, 4), "box": box}
        answer.setdefault("numbers", []).append(found)
    return answer


def _row_answer(classifier: Classifier, pixels: NDArray[Any]) -> Answer:
    """A table promises one digit in each row, so only a blank row gets no answer."""
    prediction = classifier.classify_whole(Image.fromarray(pixels))
    if classifier.frames_digits and prediction.best:
        share = prediction.confidence / float(prediction.probabilities.sum())
        return {"label": prediction.best, "confidence": round(share, 4)}
    return _answer(prediction, 1)


def _report(classifier: Classifier, images: NDArray[Any], truth: list[str], right: int) -> str:
    report = f"{right:,} of {len(truth):,} rows agree with their labels ({right / len(truth):.1%})."
    if right < len(truth) / 2:
        turned = [_row_answer(classifier, image.T)["label"] for image in images[:100]]
        if (share := np.mean(np.array(turned) == truth[:100])) > 0.75:
            return (
                f"{report} The pixels seem to be stored column by column, as in EMNIST: read that "
                f"way, {share:.0%} of the first rows agree. Save them row by row."
            )
        return f"{report} Check that the table has the labels and digits that you expect."
    return report


def _rows(classifier: Classifier, file: str) -> list[Answer]:
    images, labels = read_digit_csv(Path(file))
    starts = range(0, len(images), ROWS_AT_A_TIME)
    others = [Classifier(classifier.bundle) for _ in starts[1:WORKERS]]

    def work(classifier: Classifier, start: int) -> list[Answer]:
        return [
            {"file": file, "row": row, **_row_answer(classifier, pixels)}
            for row, pixels in enumerate(images[start : start + ROWS_AT_A_TIME], start + 1)
        ]

    answers = list(itertools.chain(*map_in_threads(work, [classifier, *others], starts)))
    if labels is not None:
        truth = list(map(str, labels))
        right = sum(answer["label"] == label for answer, label in zip(answers, truth, strict=True))
        answers[-1]["report"] = f"{file}: {_report(classifier, images, truth, right)}"
    return answers


def _answers(classifier: Classifier, file: str) -> list[Answer]:
    try:
        if Path(file).is_dir():
            raise CourseError("This folder holds no images.")
        if is_table(Path(file)):
            return _rows(classifier, file)
        picture = open_image(
            file, DIGIT_DETAIL if classifier.frames_digits else 2 * classifier.side
        )
        scale = picture.info["full_side"] / max(picture.size)
        return [{"file": file, **_answer(classifier.classify(picture), scale)}]
    except (CourseError, OSError) as error:
        return [{"file": file, "label": None, "error": str(error)}]
    except MemoryError:
        advice = "Out of memory. Close other programs, or save a smaller copy of this file."
        return [{"file": file, "label": None, "error": advice}]


def _all_answers(classifier: Classifier, files: Iterable[str]) -> list[Answer]:
    return [answer for file in files for answer in _answers(classifier, file)]


@functools.cache
def _workers_classifier(folder: Path) -> Classifier:
    return Classifier(read_bundle(folder))


def _workers_answers(folder: Path, files: Iterable[str]) -> list[Answer]:
    return _all_answers(_workers_classifier(folder), files)


def predict(bundle: Bundle, files: list[str]) -> Iterator[Answer]:
    """Answers in the order of the files."""
    size = min(len(files) // 64 + 1, 32)
    shares = itertools.batched(files, size, strict=False)
    first = Classifier(bundle)
    # Much of reading digits is Python's own work, at which threads must take turns.
    if first.page_reader and len(files) >= WORTH_PROCESSES:
        from course_tools.processes import map_in_processes  # a first answer need not wait for it

        work = functools.partial(_workers_answers, bundle.folder)
        return itertools.chain.from_iterable(map_in_processes(work, shares, WORKERS))
    classifiers = [first, *(Classifier(bundle) for _ in files[1:WORKERS])]
    return itertools.chain.from_iterable(map_in_threads(_all_answers, classifiers, shares))


def _line(answer: Answer) -> str:
    place = f"{answer['file']}, row {answer['row']}" if "row" in answer else answer["file"]
    if answer.get("error") == "not sure":
        return f"{place}: not sure (perhaps {answer['best']})".replace("\n", " / ")
    if answer["label"] is None:
        return f"{place}: {answer['error']}"
    label = answer["label"].replace("\n", " / ")
    return f"{place}: {label} ({answer['confidence']:.0%})"


def run(args: argparse.Namespace) -> int:
    """Only the answers go to standard output, so that a program can read them."""
    bundle = open_bundle(args.model)
    notes, unanswered, total = [], 0, 0
    for answer in predict(bundle, [file for name in args.files for file in expand(name)]):
        if "report" in answer:
            notes.append(answer.pop("report"))
        print(json.dumps(answer) if args.json else _line(answer))
        total += 1
        unanswered += answer["label"] is None
    if unanswered and total > 1:
        notes.append(f"{unanswered} of {total} got no label.")
    if bundle.folder == REFERENCE:
        notes.append("Model: the course's reference digit model. --model chooses one of your own.")
    else:
        notes.append(f"Model: {paths.shown(bundle.folder)}")
    sys.stdout.flush()
    print(*notes, sep="\n", file=sys.stderr)
    return int(unanswered > 0)
