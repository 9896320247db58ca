"""A bundle is the folder in which a lesson hands a model on. docs/bundles.md gives the format."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from course_utils.runtime import CourseError, files, paths

FORMAT = 1
REFERENCE = paths.SHIPPED_DATA / "reference" / "digits"
FILES = ("bundle.json", "labels.txt", "model.keras", "model.tflite")


@dataclass(frozen=True)
class Bundle:
    folder: Path
    labels: list[str]
    input_shape: tuple[int, ...]  # of the Keras model: height, width, channels
    scores: dict[str, float]

    @property
    def tflite(self) -> Path:
        return self.folder / "model.tflite"

    @property
    def numbers(self) -> Path:
        """The finder and the reader of whole numbers: its own, or else the reference's."""
        own = self.folder / "numbers.tflite"
        return own if own.is_file() else REFERENCE / own.name

    def load_keras(self) -> Any:
        import keras

        return keras.saving.load_model(self.folder / "model.keras", compile=False)


def read_bundle(folder: Path) -> Bundle:
    if missing := [name for name in FILES if not (folder / name).is_file()]:
        raise CourseError(f"{folder} is not a model bundle: it has no {', '.join(missing)}.")
    try:
        facts = json.loads((folder / "bundle.json").read_bytes())
        if facts["format"] > FORMAT:
            raise CourseError(f"{folder} was saved by a newer version. Please update the course.")
        labels = (folder / "labels.txt").read_text("utf-8-sig").rstrip("\n").split("\n")
        if not all(map(str.strip, labels)):
            raise ValueError("a label is blank")
        return Bundle(folder, labels, tuple(facts["input_shape"]), facts["scores"])
    except (ValueError, KeyError, TypeError) as error:
        raise CourseError(f"bundle.json or labels.txt in {folder} is damaged: {error}") from error


def open_bundle(model: str | Path | None = None) -> Bundle:
    """Open a folder, or one of the learner's bundles by name. None means the reference."""
    if model is None:
        return read_bundle(REFERENCE)
    for folder in (paths.typed(model), paths.models() / model):
        if (folder / "bundle.json").is_file():
            return read_bundle(folder)
    raise CourseError(
        f"{model} is neither a bundle's folder (with bundle.json in it) "
        f"nor the name of one in {paths.shown(paths.models())}."
    )


def digits_bundle() -> Bundle:
    """The learner's digit model if there is one, else the reference. Says which."""
    own = paths.models() / "digits"
    if own.is_dir():
        print(f"Using your own model, from {paths.shown(own)}")
        return read_bundle(own)
    print("Using the course's reference model. Lesson 03 trains one of your own.")
    return read_bundle(REFERENCE)


def _without_optimizer(model: Any) -> Any:
    """The same layers in a new model. An optimizer's state would triple the file."""
    import keras

    if not model.compiled:
        return model
    if isinstance(model, keras.Sequential):
        return keras.Sequential(
            [keras.Input(model.input_shape[1:]), *model.layers], name=model.name
        )
    return keras.Model(model.input, model.output, name=model.name)


def save_bundle(
    name: str,
    model: Any,
    tflite: bytes,
    labels: Iterable[Any],
    scores: Mapping[str, float],
    extra_files: Mapping[str, str] | None = None,
) -> Bundle:
    """Write a bundle whole or not at all, and keep the one that it replaces."""
    lines = [str(label) for label in labels]
    if len(lines) != model.output_shape[-1]:
        raise CourseError(f"There are {len(lines)} labels for {model.output_shape[-1]} outputs.")
    if broken := [line for line in lines if not line.strip() or {*line} & {*"\r\n"}]:
        raise CourseError(f"A label must be one line of text, and {broken[0]!r} is not.")
    facts = {
        "format": FORMAT,
        "input_shape": list(model.input_shape[1:]),
        "scores": {key: round(float(value), 6) for key, value in scores.items()},
    }
    texts = {
        **(extra_files or {}),
        "bundle.json": json.dumps(facts, indent=2) + "\n",
        "labels.txt": "".join(f"{line}\n" for line in lines),
    }
    folder = paths.models() / name
    with files.drafted(folder, keep=True) as draft:
        draft.mkdir()
        _without_optimizer(model).save(draft / "model.keras")
        (draft / "model.tflite").write_bytes(tflite)
        for file_name, text in texts.items():
            (draft / file_name).write_bytes(text.encode())
    print(f"Saved {paths.shown(folder)}")
    return read_bundle(folder)
