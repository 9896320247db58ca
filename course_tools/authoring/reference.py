"""`make reference`: retrains the shipped digit models, by running the lessons' cells for longer."""

import argparse
import functools
import json
import os
import platform
import shutil
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from course_tools.authoring.lesson_cells import LessonCells
from course_tools.processes import map_in_processes
from course_utils.data.cats_dogs import find_cats_and_dogs
from course_utils.export.bundle import REFERENCE
from course_utils.runtime import files

LONGER = {
    "05": {"epochs": 30, "generated": 24_000},
    "13": {"strip_count": 400_000, "page_count": 150_000, "epochs": 5},
}
NETWORKS = ("reader", "finder")  # lesson 13's tags, and its names for the two models
# Keras 3.15 writes these, at their defaults, and Colab's 3.13 refuses a file that has them.
NEWER_SETTINGS = {"input_axes", "output_axes", "renorm", "renorm_clipping", "renorm_momentum"}


def drop_newer_settings(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        members: dict[str, bytes | str] = {name: archive.read(name) for name in archive.namelist()}
    config = json.loads(
        members["config.json"],
        object_hook=lambda item: {key: item[key] for key in item if key not in NEWER_SETTINGS},
    )
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (members | {"config.json": json.dumps(config)}).items():
            archive.writestr(name, content)


def pet_photos() -> list[Path]:
    """The training half only: the benchmarks measure refusals on the other."""
    found = find_cats_and_dogs()
    if found.practice:
        raise SystemExit("The finder and the reader need the cats and dogs. Nothing was trained.")
    return sorted(found.folder.glob("train/*/*.jpg"))


def retrain_digit_model(out: Path, **parameters: Any) -> None:
    cells = LessonCells("05", **parameters)
    for tag in ("data", "recipe", "export"):
        cells.run(tag)
    drop_newer_settings(cells.names["bundle"].folder / "model.keras")
    shutil.copytree(cells.names["bundle"].folder, out, dirs_exist_ok=True)


def train_network(name: str, photos: list[Path], parameters: dict[str, Any]) -> Path:
    """Train the reader or the finder, and return the file that it is saved in."""
    if platform.machine() == "x86_64":
        # Much faster for these two networks, but TensorFlow leaves it off on older processors.
        os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
    cells = LessonCells("13", **parameters)
    if name == "finder":  # two progress bars would share a line, and the reader ends last
        cells.names["keras"].config.disable_interactive_logging()
    cells.run("data")
    path = Path(parameters["output_dir"], f"{name}.keras")
    cells.run(name, photos=photos)[name].save(path)
    return path


def retrain_numbers(out: Path, **parameters: Any) -> None:
    """Each network has a process: one alone leaves a core idle, most of all while generating."""
    work = functools.partial(train_network, photos=pet_photos(), parameters=parameters)
    saved = list(map_in_processes(work, NETWORKS, len(NETWORKS)))
    cells = LessonCells("13", **parameters)
    load = cells.names["keras"].saving.load_model
    networks = {path.stem: load(path, cells.names, compile=False) for path in saved}
    out.mkdir(parents=True, exist_ok=True)
    files.write(out / "numbers.tflite", cells.run("export", **networks)["tflite"])


def train(lesson: str, seed: int, out: Path) -> None:
    retrain = retrain_digit_model if lesson == "05" else retrain_numbers
    with tempfile.TemporaryDirectory() as folder:
        retrain(out, profile="full", seed=seed, output_dir=folder, **LONGER[lesson])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lesson", choices=LONGER, help="retrain only this lesson's part")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=REFERENCE, help="default: the shipped bundle")
    args = parser.parse_args()
    for lesson in [args.lesson] if args.lesson else LONGER:
        train(lesson, args.seed, args.out)


if __name__ == "__main__":
    main()
