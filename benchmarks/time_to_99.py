"""Seconds from MNIST's arrays to the end of training, and the exported file's accuracy."""

import argparse
import json
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from course_utils.data import mnist
from course_utils.export.bundle import Bundle
from course_utils.export.classifier import Classifier
from course_utils.export.convert import to_tflite
from course_utils.export.litert import LiteModel
from course_utils.runtime import start

RECIPES = "course best speedrun kerasio kerasio-to-99 one-conv tiny-vgg deep"


def plain_answers(model: Any, images: Any) -> Any:
    return LiteModel(to_tflite(model)).predict(images).argmax(axis=1).astype(str)


def framed_answers(model: Any, images: Any, folder: Path) -> Any:
    """As lesson 05 exports its model: quantised, and with the framing in front."""
    from course_utils.handwriting.framing import with_framing

    tflite = to_tflite(with_framing(model, classes=10), "dynamic")
    (folder / "model.tflite").write_bytes(tflite)
    classify = Classifier(Bundle(folder, mnist.LABELS, (28, 28, 1), {})).classify_whole
    return np.array([classify(Image.fromarray(image[..., 0])).label for image in images])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--recipe", choices=RECIPES.split(), default="course")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    run = start(seed=args.seed)
    from benchmarks import mnist_recipes

    train = getattr(mnist_recipes, args.recipe.replace("-", "_"))(run, args.seed)
    images, labels = (part[: run.pick(None, 7_000)] for part in mnist.load_data()[0])
    began = time.perf_counter()
    model = train(images[..., None], labels)
    seconds = time.perf_counter() - began - sum(mnist_recipes.UNTIMED)
    images, labels = (part[: run.pick(None, 500)] for part in mnist.test_set())
    framed = args.recipe == "best"
    answers = framed_answers(model, images, run.scratch) if framed else plain_answers(model, images)
    accuracy = float(np.mean(answers == labels.astype(str)))
    figures = {"seconds": round(seconds, 3), "accuracy": accuracy}
    print(json.dumps(figures | {"parameters": model.count_params()}))


if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).parents[1])  # so that it can be run by its file name too
    main()
