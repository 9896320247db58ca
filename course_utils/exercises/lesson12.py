"""Checks for lesson 12."""

import io
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from scipy.special import softmax

from course_utils.data import clothes
from course_utils.exercises.checking import require
from course_utils.exercises.models import outputs_of, require_accuracy

MARK = 0.82


def broken_files(answer: Any) -> str:
    picture = io.BytesIO()
    Image.effect_noise((64, 64), 50).save(picture, "JPEG")
    whole = picture.getvalue()
    cases = [[b"text", whole, whole[: len(whole) // 2], whole, b""], [whole, b"text"], [whole]]
    for contents in cases:
        with tempfile.TemporaryDirectory() as folder:
            files = [Path(folder, f"{number}.jpg") for number in range(len(contents))]
            for file, content in zip(files, contents, strict=True):
                file.write_bytes(content)
            found = answer(list(files))
        is_list = isinstance(found, list | tuple | set)
        require(is_list, "Return a list of all the broken files, after the loop has ended.")
        require(all(isinstance(f, Path | str) for f in found), "The list should hold the paths.")
        names = {Path(file).name for file in found}
        bad = {file.name for file, data in zip(files, contents, strict=True) if data != whole}
        require(
            len(names) < len(files),
            "Your list holds every file. `decode_image` needs a file's contents, not its name: "
            "give it `file.read_bytes()`, and add the file only if that fails.",
        )
        require(names <= bad, "Your list holds a good photo. Add a file only if decoding fails.")
        require(
            names == bad,
            f"You found {len(names)} of {len(bad)} broken files. Decode each one, with `try` "
            "inside the loop, and return after the loop.",
        )
    return "Run this once on any new folder, before you train."


def best_three(answer: Any) -> str:
    cases = {"pear fig plum lime date": [1, -2, 3, 0.5, 2], "d c b a": [-1, -3, -2, -0.5]}
    for words, scores in cases.items():
        names, logits = words.split(), np.array(scores, np.float32)
        pairs = list(answer(logits.copy(), list(names)))
        require(len(pairs) == 3, f"Return three pairs, not {len(pairs)}.")
        require(
            all(isinstance(p, tuple | list) and len(p) == 2 and p[0] in names for p in pairs),
            "Each pair should be a class's name, and then its probability.",
        )
        got, values = zip(*pairs, strict=True)
        best = np.argsort(-logits)[:3]
        wanted = [names[place] for place in best]
        require(set(got) == set(wanted), f"The likeliest three are {wanted}, not {list(got)}.")
        require(list(got) == wanted, "Those are the right three. Put the likeliest first.")
        require(not np.allclose(values, logits[best]), "Those are logits. Apply softmax first.")
        require(
            np.allclose(values, softmax(logits)[best], atol=0.006),
            "The names are right. Each probability should be from the softmax of all the logits, "
            "between 0 and 1.",
        )
    return "Showing the second and third choices tells a user how close the decision was."


def from_folder(file: Any, names: Any) -> str:
    import keras
    import tensorflow as tf

    require(isinstance(file, str | Path), "Give the path of the saved file, not the model.")
    require(Path(file).is_file(), "Nothing is saved yet. Call `.save(clothes_file)` after `fit`.")
    names = list(names)
    require(
        sorted(map(str, names)) == sorted(clothes.LABELS),
        "The names should be those of the ten subfolders. Use the data set's `class_names`.",
    )
    model = keras.saving.load_model(file)
    shape = model.input_shape[1:]
    require(
        len(shape) == 3 and shape[2] in (1, 3),
        f"The model takes {shape}, and should take pictures, such as (28, 28, 1).",
    )

    def prepared(images: Any) -> Any:
        """As `image_dataset_from_directory` would give them, at the size that the learner chose."""
        size = [side or 28 for side in shape[:2]]
        return tf.image.resize(images, size).numpy().repeat(shape[2], axis=3)

    (seen, seen_labels), _ = clothes.train_and_validation()
    images, labels = clothes.held_out()
    given, by_folder = (
        np.array([order.index(name) for name in clothes.LABELS]) for order in (names, sorted(names))
    )
    answers = outputs_of(model, prepared(images[:200])).reshape(200, -1).argmax(axis=1)
    require(
        np.mean(answers == by_folder[labels[:200]]) < np.mean(answers == given[labels[:200]]) + 0.1,
        "The names are not in the order of the model's outputs. Keras sorts the folders by "
        "name, so use the data set's `class_names`.",
    )
    training = prepared(seen[:500]), given[seen_labels[:500]]
    advice = "Use a convolution with 32 filters, and train for more epochs."
    # Just under the mark, a longer run scores better even though it overfits more.
    keep_best = "Train for about twelve epochs, and let `ModelCheckpoint` keep the best one."
    held_out = prepared(images), given[labels]
    accuracy = require_accuracy(model, training, held_out, MARK, advice, keep_best)
    return f"Your saved file gets {accuracy:.1%} right. You did the whole job without the helpers."
