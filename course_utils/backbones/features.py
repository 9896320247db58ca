"""Runs a frozen network over photos once, and remembers the results."""

import contextlib
import hashlib
import re
import sqlite3
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from course_utils.data.caching import cached_folder
from course_utils.data.images import photo_pixels
from course_utils.data.progress import progress_bar
from course_utils.data.splits import Photo
from course_utils.export.convert import Precision, to_tflite
from course_utils.export.litert import LiteModel
from course_utils.runtime import paths
from course_utils.runtime.threads import WORKERS, map_in_threads

CHUNK = 16  # photos that are decoded, run and saved together
PREPARATION = 3  # raise this when `photo_pixels` or `to_tflite` changes


def fingerprint(model: Any) -> str:
    """Changes with a model's layers, settings or weights, but not with its automatic names."""
    layout = re.sub(r'_\d+(?=")|"shared_object_id": \d+', "", model.to_json())
    digest = hashlib.sha256(f"{PREPARATION} {layout}".encode())
    for weights in model.get_weights():
        digest.update(weights.tobytes())
    return digest.hexdigest()[:20]


def _open_store(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.closing(sqlite3.connect(path, timeout=60)) as trial:
        try:
            intact = trial.execute("PRAGMA quick_check").fetchone() == ("ok",)
        except sqlite3.DatabaseError:
            intact = False
    if not intact:
        path.unlink()
    store = sqlite3.connect(path, timeout=60)
    store.execute("PRAGMA synchronous = OFF")
    store.execute("CREATE TABLE IF NOT EXISTS features (photo TEXT PRIMARY KEY, vector BLOB)")
    return store


def _has_gpu() -> bool:
    import tensorflow as tf

    return bool(tf.config.list_physical_devices("GPU"))


def cached_tflite(model: Any, precision: Precision) -> bytes:
    """The model as a .tflite, which is converted only the first time."""

    def convert(folder: Path) -> None:
        print("Preparing the network for LiteRT (once) ...", flush=True)
        (folder / "model.tflite").write_bytes(to_tflite(model, precision))

    folder = cached_folder(f"features/{fingerprint(model)}-{precision}", convert)
    return (folder / "model.tflite").read_bytes()


def _lite_runners(model: Any, precision: Precision) -> list[Callable[..., Any]]:
    content = cached_tflite(model, precision)
    return [LiteModel(content).predict for _ in range(WORKERS)]


def cached_features(
    model: Any, photos: Sequence[Photo], precision: Precision = "float"
) -> NDArray[np.float32]:
    """What `model.predict` would give for the photos, with a row for each.

    On a CPU it runs through LiteRT, which is several times as fast as Keras. Rows are saved as
    they come, under the digests of the photo and the model, so none is stale or computed twice.
    """
    on_gpu = _has_gpu()
    key = f"{fingerprint(model)}-{'keras' if on_gpu else precision}"
    size = model.input_shape[1]

    def compute(run: Callable[..., Any], chunk: list[Photo]) -> list[tuple[str, bytes]]:
        rows = run(np.stack([photo_pixels(photo.path, size) for photo in chunk]))
        return [(p.digest, np.float32(row).tobytes()) for p, row in zip(chunk, rows, strict=True)]

    with contextlib.closing(_open_store(paths.cache() / "features" / f"{key}.sqlite")) as store:
        known = {digest for (digest,) in store.execute("SELECT photo FROM features")}
        if missing := [photo for photo in photos if photo.digest not in known]:
            runners = [model.predict_on_batch] if on_gpu else _lite_runners(model, precision)
            chunks = [missing[start : start + CHUNK] for start in range(0, len(missing), CHUNK)]
            with progress_bar("Computing features", total=len(missing), unit=" photos") as bar:
                for rows in map_in_threads(compute, runners, chunks):
                    with store:
                        store.executemany("INSERT OR REPLACE INTO features VALUES (?, ?)", rows)
                    bar.update(len(rows))
        features = np.empty((len(photos), *model.output_shape[1:]), np.float32)
        for row, photo in zip(features, photos, strict=True):
            found = store.execute("SELECT vector FROM features WHERE photo = ?", (photo.digest,))
            row[:] = np.frombuffer(found.fetchone()[0], np.float32).reshape(row.shape)
    return features
