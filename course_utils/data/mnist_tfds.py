"""Prepares TensorFlow Datasets' own MNIST from the files that ship with the course."""

from pathlib import Path

from course_utils.data import mnist
from course_utils.data.caching import cached_folder
from course_utils.runtime import CourseError
from course_utils.runtime.quiet import silenced


def _convert(folder: Path) -> None:
    import tensorflow_datasets as tfds

    if len(list(mnist.FOLDER.glob("*-ubyte.gz"))) != 4:  # or TFDS would download the rest
        raise CourseError(f"MNIST files are missing from {mnist.FOLDER}. Reinstall the course.")
    print("Converting MNIST for TensorFlow Datasets (once) ...", flush=True)
    config = tfds.download.DownloadConfig(manual_dir=mnist.FOLDER, try_download_gcs=False)
    tfds.disable_progress_bar()  # they are widgets, which show as errors in a reopened lesson
    with silenced():
        builder = tfds.image_classification.MNIST(data_dir=folder)
        builder.download_and_prepare(download_config=config)


def prepare_mnist() -> Path:
    """Return a `data_dir` from which `tfds.load("mnist")` reads with no download."""
    return cached_folder("tfds-mnist", _convert)
