"""`make reference`: retrains the shipped digit model, by running lesson 05 for longer."""

import argparse
import json
import shutil
import tempfile
import zipfile
from pathlib import Path

from course_tools.authoring.running import results, run_lesson
from course_tools.authoring.sources import lessons
from course_utils.export.bundle import REFERENCE

LONGER = {"profile": "full", "epochs": 30, "generated": 20_000}
# Keras 3.15 writes these, at their defaults, and Colab's 3.13 refuses a file that has them.
NEWER_SETTINGS = {"input_axes", "output_axes", "renorm", "renorm_clipping", "renorm_momentum"}


def drop_newer_settings(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        files: dict[str, bytes | str] = {name: archive.read(name) for name in archive.namelist()}
    config = json.loads(
        files["config.json"],
        object_hook=lambda item: {key: item[key] for key in item if key not in NEWER_SETTINGS},
    )
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (files | {"config.json": json.dumps(config)}).items():
            archive.writestr(name, content)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=REFERENCE, help="default: the shipped bundle")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        executed = run_lesson(lessons("05")[0], Path(folder), {**LONGER, "seed": args.seed})
        shutil.copytree(Path(folder, "models", "digits"), args.out, dirs_exist_ok=True)
    drop_newer_settings(args.out / "model.keras")
    print(results(executed)["summary"])


if __name__ == "__main__":
    main()
