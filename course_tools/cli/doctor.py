"""`course doctor`: checks the set-up, without importing TensorFlow itself, and names each fix."""

import argparse
import hashlib
import platform
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from course_tools import python_version
from course_utils.runtime import CourseError, paths
from course_utils.runtime.installation import installed, requirements

REINSTALL = (
    "In the course's folder, delete .venv and run `make install` "
    "(without make: python -m pip install -r requirements.txt .)"
)
LIBRARIES = "keras, keras_hub, tensorflow_hub, tensorflow_datasets, ai_edge_litert.interpreter"
# In a process of its own, because a TensorFlow that does not suit the processor kills it.
PROBE = f"""
from course_utils.runtime.quiet import load_tensorflow
load_tensorflow()
import tensorflow as tf, {LIBRARIES}
keras.layers.Conv2D(1, 3)(tf.ones((1, 3, 3, 1)))
print(len(tf.config.list_physical_devices("GPU")))
"""
ILLEGAL_INSTRUCTION = (-4, 0xC000001D)  # exit codes, on POSIX and on Windows


def configure(parser: argparse.ArgumentParser) -> None:
    """It takes no arguments."""


def python() -> str:
    if sys.version_info[:2] not in python_version.SUPPORTED:
        raise CourseError(f"This is {platform.python_version()}. {python_version.CURE}")
    if (sys.platform, platform.machine()) == ("darwin", "x86_64"):
        raise CourseError("TensorFlow has no build for Intel Macs. Use an arm64 Python, or Colab.")
    return f"{platform.python_version()} at {paths.shown(Path(sys.executable))}"


def packages() -> str:
    faults = []
    for need in requirements():
        if not (version := installed(need.name)):
            faults.append(f"{need.name} is missing")
        elif not need.specifier.contains(version, prereleases=True):
            faults.append(f"{need.name} is {version}, not {need.specifier}")
    if faults:
        raise CourseError(f"{'; '.join(faults)}.\n{REINSTALL}")
    return "all are installed, in the right versions"


def _gpu_advice() -> str:
    if shutil.which("nvidia-smi") and sys.platform == "linux":
        wanted = f"tensorflow[and-cuda]=={installed('tensorflow')}"
        return f'To use your NVIDIA GPU: "{sys.executable}" -m pip install "{wanted}"'
    if shutil.which("nvidia-smi"):
        return "On Windows it can use your NVIDIA GPU only in WSL2, as tensorflow[and-cuda]."
    return "No lesson needs a GPU. For an NVIDIA one, install tensorflow[and-cuda]."


def tensorflow() -> str:
    probe = subprocess.run([sys.executable, "-P", "-c", PROBE], capture_output=True)
    if probe.returncode in ILLEGAL_INSTRUCTION:
        raise CourseError("This processor lacks the AVX instructions that it needs. Use Colab.")
    if probe.returncode:
        errors = probe.stderr.decode(errors="replace").strip()
        reason = errors.splitlines()[-1] if errors else f"exit code {probe.returncode}"
        dll = "Install Microsoft's Visual C++ Redistributable (x64)."
        raise CourseError(f"It does not load: {reason}\n{dll if 'DLL' in errors else REINSTALL}")
    versions = f"{installed('tensorflow')} with Keras {installed('keras')}"
    gpus = int(probe.stdout.split()[-1])
    return f"{versions}, on {gpus} GPU(s)" if gpus else f"{versions}, on the CPU\n{_gpu_advice()}"


def kernel() -> str:
    from jupyter_client.kernelspec import get_kernel_spec

    spec = get_kernel_spec("python3")
    program = Path(spec.argv[0])
    if program.is_absolute() and program.parent != Path(sys.executable).parent:
        raise CourseError(
            f"Notebooks would run on another Python, {program}.\n"
            f"Move {spec.resource_dir} away, or set JUPYTER_PREFER_ENV_PATH=1."
        )
    return "notebooks run on this Python"


def shipped_data() -> str:
    folder = paths.SHIPPED_DATA / "mnist"
    for line in (folder / "SHA256SUMS").read_text("utf-8").splitlines():
        digest, name = line.split()
        if hashlib.sha256((folder / name).read_bytes()).hexdigest() != digest:
            raise CourseError(f"{folder / name} is damaged. Get a fresh copy of the course.")
    return "the checksums match"


def _writable(folder: Path, variable: str) -> str:
    nearest = next(place for place in (folder, *folder.parents) if place.exists())
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise CourseError(
            f"Cannot write in {folder} ({error.strerror}). Set {variable} to another folder."
        ) from error
    return f"{paths.shown(folder)}, with {shutil.disk_usage(nearest).free / 1e9:.1f} GB free"


def extra_data() -> str:
    if not (folder := paths.extra_data()):
        return "not set, which is fine: lessons download what they need"
    if not folder.is_dir():
        raise CourseError(f"{folder} is not a folder. Correct COURSE_DATA, or unset it.")
    return paths.shown(folder)


def folder_names() -> str:
    folders = {
        "Set COURSE_HOME": paths.home(),
        "Set COURSE_CACHE": paths.cache(),
        "Set TEMP and TMP": Path(tempfile.gettempdir()),
        "Move the course, with a new .venv,": Path(sys.prefix),
    }
    fixes = [
        f"{fix} to a folder with a plain name, such as one in C:\\course, instead of {folder}"
        for fix, folder in folders.items()
        if not str(folder).isascii()
    ]
    if fixes and platform.system() == "Windows":
        cause = "On Windows, TensorFlow can fail in folders with accents or non-Latin letters."
        raise CourseError("\n".join([cause, *fixes]))
    return "TensorFlow can use them"


CHECKS: dict[str, Callable[[], str]] = {
    "Python": python,
    "Packages": packages,
    "TensorFlow": tensorflow,
    "Jupyter": kernel,
    "MNIST": shipped_data,
    "Your folder": lambda: _writable(paths.home(), "COURSE_HOME"),
    "Cache": lambda: _writable(paths.cache(), "COURSE_CACHE"),
    "Folder names": folder_names,
    "COURSE_DATA": extra_data,
}


def run(args: argparse.Namespace) -> int:
    problems = 0
    for name, check in CHECKS.items():
        try:
            mark, finding = "ok", check()
        except CourseError as error:
            mark, finding = "FIX", str(error)
        except Exception as error:  # a broken installation can raise anything
            mark, finding = "FIX", f"{type(error).__name__}: {error}\n{REINSTALL}"
        problems += mark == "FIX"
        print(f"{mark:4}{name:13}{finding}".replace("\n", "\n" + " " * 17), flush=True)
    print("Fix each line marked FIX, starting at the top." if problems else "All is well.")
    return 1 if problems else 0
