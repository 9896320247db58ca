"""Loads TensorFlow's libraries without the log lines that alarm beginners."""

import contextlib
import logging
import os
import sys
import warnings
from collections.abc import Iterator


@contextlib.contextmanager
def silenced() -> Iterator[None]:
    """Drop all that is printed, also by C++ code, which writes straight to descriptor 2."""
    sys.stderr.flush()
    original = os.dup(2)
    with open(os.devnull, "w") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), 2)
        try:
            with contextlib.redirect_stdout(nowhere), contextlib.redirect_stderr(nowhere):
                yield
        finally:
            os.dup2(original, 2)
            os.close(original)


def load_tensorflow() -> None:
    os.environ["KERAS_BACKEND"] = "tensorflow"
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    # Or TensorFlow Datasets may ask a cloud metadata address for credentials.
    os.environ.setdefault("NO_GCE_CHECK", "true")
    # On Windows the Hugging Face client copies where it cannot link, which does no harm.
    os.environ.setdefault("HF_HUB_DISABLE_SYMLINKS_WARNING", "1")
    # Turning oneDNN off would also hide its banner, but makes training 10 to 20% slower.
    # Turning it on for older processors can stall a model: docs/benchmarks.md says when.
    with silenced():
        import tensorflow as tf

        for gpu in tf.config.list_physical_devices("GPU"):
            # So that two open lessons can share one GPU. Too late once a model has run.
            with contextlib.suppress(RuntimeError):
                tf.config.experimental.set_memory_growth(gpu, True)
    for name in ("tensorflow", "absl"):
        logging.getLogger(name).setLevel(logging.ERROR)
    # Keras says this of every `fit` on a tf.data pipeline, about an argument that nobody passed.
    warnings.filterwarnings("ignore", "`shuffle=True` was passed")
    warnings.filterwarnings("ignore", "pkg_resources is deprecated")  # on importing tensorflow_hub
