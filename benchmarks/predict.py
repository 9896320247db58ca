"""`course predict` beside a script that loads Keras, and alone on a table and on a full page."""

import json
import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from benchmarks.commands import COURSE, seconds
from course_utils.data import mnist
from course_utils.export.bundle import REFERENCE
from course_utils.handwriting.strokes import number_strokes, render

COUNT = 10_000
KERAS_SCRIPT = """
import os, sys
os.environ.update(TF_CPP_MIN_LOG_LEVEL="3")
import keras, numpy as np
from PIL import Image
model = keras.saving.load_model(sys.argv[1])
images = np.stack([np.asarray(Image.open(file)) for file in sys.argv[2:]])[..., None]
print(*model.predict(images, 256, verbose=0).argmax(1))
"""


def full_page() -> Image.Image:
    """12 megapixels, with 60 numbers of four digits."""
    rng = np.random.default_rng(0)
    page = Image.fromarray(rng.normal(220, 3, (4000, 3000)).astype(np.uint8))
    for row, column in np.ndindex(15, 4):
        ink = render(number_strokes(str(rng.integers(1000, 10_000)), 10), 5, 420)
        page.paste(30, (150 + 700 * column, 100 + 240 * row), ImageOps.invert(ink))
    return page.convert("RGB")


def _median(command: list[str], folder: Path) -> float:
    return statistics.median(seconds(command, folder) for _ in range(3))


def main() -> None:
    commands = {
        "course": [*COURSE, "predict", "--json"],
        "keras": [sys.executable, "-c", KERAS_SCRIPT, str(REFERENCE / "model.keras")],
    }
    files = [f"{number}.png" for number in range(COUNT)]
    figures = {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for file, image in zip(files, mnist.load_data()[0][0], strict=False):
            Image.fromarray(image).save(folder / file)
        for name, command in commands.items():
            first = _median([*command, files[0]], folder)
            whole = _median([*command, *files], folder)
            figures[name] = {
                "first_answer_seconds": round(first, 2),
                "per_second_after_it": round((COUNT - 1) / (whole - first)),
                "seconds_for_all": round(whole, 1),
            }
        np.savetxt(folder / "t.csv", mnist.load_data()[1][0].reshape(-1, 784), "%d", ",")
        full_page().save(folder / "page.jpg", quality=90)
        figures["course"] |= {
            "seconds_for_10000_rows": round(_median([*commands["course"], "t.csv"], folder), 2),
            "seconds_for_a_page": round(_median([*commands["course"], "page.jpg"], folder), 2),
        }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
