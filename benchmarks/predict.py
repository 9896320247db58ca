"""`course predict` beside a script that loads Keras: start-up, and then images per second."""

import json
import statistics
import sys
import tempfile
from pathlib import Path

from PIL import Image

from benchmarks.commands import COURSE, seconds
from course_utils.data import mnist
from course_utils.export.bundle import REFERENCE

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
            first = statistics.median(seconds([*command, files[0]], folder) for _ in range(3))
            whole = statistics.median(seconds([*command, *files], folder) for _ in range(3))
            figures[name] = {
                "first_answer_seconds": round(first, 2),
                "per_second_after_it": round((COUNT - 1) / (whole - first)),
                "seconds_for_all": round(whole, 1),
            }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
