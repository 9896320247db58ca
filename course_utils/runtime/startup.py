"""The first call of every lesson."""

import atexit
import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from course_utils.runtime import files, paths
from course_utils.runtime.errors import CourseError
from course_utils.runtime.quiet import load_tensorflow

PACKED_WEIGHTS = "packed-weights"  # within a folder that `course pack` wrote


@dataclass(frozen=True)
class Run:
    """One run of a lesson. The quick profile does a little of everything, for tests."""

    quick: bool
    scratch: Path

    @property
    def output(self) -> Path:
        """The folder for files that the learner keeps. `keep_on_drive` moves it."""
        return paths.output()

    def fresh(self, name: str) -> Path:
        """A free path in the output folder. Whatever was there moves to previous/."""
        self.output.mkdir(parents=True, exist_ok=True)
        files.set_aside(self.output / name)
        return self.output / name

    def pick[T](self, full: T, quick: T) -> T:
        return quick if self.quick else full

    @property
    def data_options(self) -> Any:
        """tf.data's autotuner can idle for seconds after each epoch; these options turn it off."""
        import tensorflow as tf

        options = tf.data.Options()
        options.autotune.enabled = False
        return options


def pack_settings() -> dict[str, str]:
    """Point the Hugging Face client at a pack's weights. It reads these once, when imported."""
    if not ((pack := paths.extra_data()) and (pack / PACKED_WEIGHTS).is_dir()):
        return {}
    offline = os.environ.get("HF_HUB_OFFLINE", "1")
    return {"HF_HUB_CACHE": str(pack / PACKED_WEIGHTS), "HF_HUB_OFFLINE": offline}


def start(
    profile: str | None = None,
    seed: int = 0,
    data_dir: str | Path | None = None,
    output_dir: str | Path | None = None,
) -> Run:
    """Load TensorFlow quietly, seed it, and settle where this run reads and writes."""
    profile = profile or os.environ.get("COURSE_PROFILE") or "full"
    if profile not in ("full", "quick"):
        raise CourseError(f'The profile must be "full" or "quick", not "{profile}".')
    quick = profile == "quick"
    if data_dir:
        os.environ["COURSE_DATA"] = str(data_dir)
    os.environ.update(pack_settings())
    scratch = Path(tempfile.mkdtemp(prefix="course-"))
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    if output_dir:
        paths.use_output(paths.typed(str(output_dir)).resolve())
    else:
        # A barely trained model must not replace the learner's own.
        paths.use_output(scratch / "output" if quick else None)

    load_tensorflow()
    import keras

    keras.utils.set_random_seed(seed)
    if quick:
        print("Quick profile: little data and little training, so expect low scores.")
    return Run(quick, scratch)
