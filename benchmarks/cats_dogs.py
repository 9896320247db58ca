"""Seconds from the JPEGs of cats and dogs to a tested model, with nothing computed beforehand."""

import argparse
import json
import os
import time
from collections.abc import Callable
from typing import Any

from course_tools.authoring.lesson_cells import LessonCells
from course_utils.backbones import download_backbone
from course_utils.data.cats_dogs import find_cats_and_dogs
from course_utils.runtime import Run, start


def course(run: Run, seed: int) -> Callable[[], dict[str, float]]:
    """Lesson 08's cells, which export the model and score the file."""
    cells = LessonCells("08", seed=seed)
    download_backbone(cells.names["backbone_name"])
    return lambda: {"accuracy": float(cells.run("recipe")["right"].mean())}


def tutorial(run: Run, seed: int) -> Callable[[], dict[str, float]]:
    """The frozen stage of TensorFlow's tutorial. Its weights are random, so it has no accuracy."""
    import keras
    from keras import layers

    folder = find_cats_and_dogs().folder

    def photos(part: str) -> Any:
        data = keras.utils.image_dataset_from_directory(folder / part, image_size=(160, 160))
        return data.cache().prefetch(2).with_options(run.data_options)

    def train() -> dict[str, float]:
        base = keras.applications.MobileNetV2((160, 160, 3), include_top=False, weights=None)
        base.trainable = False
        before = [layers.RandomFlip("horizontal"), layers.RandomRotation(0.2)]
        after = [layers.GlobalAveragePooling2D(), layers.Dropout(0.2), layers.Dense(1, "sigmoid")]
        model = keras.Sequential([*before, layers.Rescaling(1 / 127.5, -1), base, *after])
        model.compile(keras.optimizers.Adam(1e-4), "binary_crossentropy", metrics=["accuracy"])
        model.fit(photos("train"), epochs=10, verbose=0)
        model.evaluate(photos("validation"), verbose=0)
        return {}

    return train


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--recipe", choices=["course", "tutorial"], default="course")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    run = start(seed=args.seed)
    found = find_cats_and_dogs()
    if found.practice:
        raise SystemExit("This benchmark needs the real photos.")
    os.environ.update(COURSE_DATA=str(found.folder), COURSE_CACHE=str(run.scratch))
    work = (course if args.recipe == "course" else tutorial)(run, args.seed)
    began = time.perf_counter()
    figures = work()
    print(json.dumps({"seconds": round(time.perf_counter() - began, 1), **figures}))


if __name__ == "__main__":
    main()
