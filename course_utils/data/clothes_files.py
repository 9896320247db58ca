"""The clothes as files, for the tasks that start from files: folders of PNGs, and shards."""

from pathlib import Path

import numpy as np
from PIL import Image

from course_utils.data import clothes
from course_utils.data.caching import cached_folder


def as_folders() -> Path:
    """4,000 of the training pictures, in a folder for each class."""

    def fill(folder: Path) -> None:
        (images, labels), _ = clothes.train_and_validation()
        for name in clothes.LABELS:
            (folder / name).mkdir()
        for number, label in enumerate(labels[:4_000]):
            file = folder / clothes.LABELS[label] / f"{number}.png"
            Image.fromarray(images[number, ..., 0]).save(file)

    return cached_folder("clothes-folders", fill)


def as_shards() -> list[str]:
    """The 8,000 training pictures as TFRecord files. Each holds one class, so they need mixing."""

    def fill(folder: Path) -> None:
        import tensorflow as tf

        (images, labels), _ = clothes.train_and_validation()
        for label in range(len(clothes.LABELS)):
            with tf.io.TFRecordWriter(str(folder / f"clothes-{label}.tfrecord")) as writer:
                for number in np.flatnonzero(labels == label):
                    example = tf.train.Example()
                    fields = example.features.feature
                    fields["image"].bytes_list.value.append(images[number].tobytes())
                    fields["label"].int64_list.value.append(label)
                    fields["number"].int64_list.value.append(number)
                    writer.write(example.SerializeToString())

    return sorted(map(str, cached_folder("clothes-shards", fill).glob("*.tfrecord")))
