"""`make reference`: retrains the shipped digit models, by running the lessons' cells for longer."""

import argparse
import json
import shutil
import tempfile
import zipfile
from pathlib import Path

from course_tools.authoring.lesson_cells import LessonCells
from course_utils.data.cats_dogs import find_cats_and_dogs
from course_utils.export.bundle import REFERENCE
from course_utils.runtime import files

LONGER = {
    "05": {"epochs": 30, "generated": 24_000},
    "13": {"strip_count": 400_000, "page_count": 150_000, "epochs": 5},
}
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


def train(lesson: str, seed: int, out: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        cells = LessonCells(lesson, profile="full", seed=seed, output_dir=folder, **LONGER[lesson])
        cells.run("data")
        cells.run("recipe", **({"photos": pet_photos()} if lesson == "13" else {}))
        cells.run("export")
        if lesson == "05":
            drop_newer_settings(cells.names["bundle"].folder / "model.keras")
            shutil.copytree(cells.names["bundle"].folder, out, dirs_exist_ok=True)
        else:
            out.mkdir(parents=True, exist_ok=True)
            files.write(out / "numbers.tflite", cells.names["tflite"])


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
