"""Prepares TensorFlow Datasets' own MNIST from the files that ship with the course."""

import tempfile
from pathlib import Path

from course_utils.data import mnist
from course_utils.runtime import CourseError, paths
from course_utils.runtime.quiet import silenced


def prepare_mnist() -> Path:
    """Return a `data_dir` from which `tfds.load("mnist")` reads with no download."""
    import tensorflow_datasets as tfds

    folder = paths.cache() / "tfds-mnist"
    if not (folder / "mnist").is_dir():
        if len(list(mnist.FOLDER.glob("*-ubyte.gz"))) != 4:  # or TFDS would download the rest
            raise CourseError(f"Some of MNIST is missing from {mnist.FOLDER}. Install again.")
        print("Converting MNIST for TensorFlow Datasets. This takes half a minute, once.")
        folder.mkdir(parents=True, exist_ok=True)
        config = tfds.download.DownloadConfig(manual_dir=mnist.FOLDER, try_download_gcs=False)
        with tempfile.TemporaryDirectory(dir=folder) as draft:
            with silenced():
                tfds.image_classification.MNIST(data_dir=draft).download_and_prepare(
                    download_config=config
                )
            if not (folder / "mnist").is_dir():  # another kernel may have been quicker
                Path(draft, "mnist").rename(folder / "mnist")
    return folder
