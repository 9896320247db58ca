"""The JavaScript runtimes: pinned, checksummed, fetched once and never committed."""

import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

from course_utils.runtime import CourseError, paths

CDN = "https://cdn.jsdelivr.net/npm"
_LITERT = "@litertjs/core@2.5.3"
# Our name for a file: its npm package, its path there, and its SHA-256.
FILES = {
    "litert.js": (
        _LITERT,
        "dist/index.js",
        "e7daccc3a31eef890848a737ccb863ded5f046a6b40c3fdc0556495adeb5d9b3",
    ),
    # Of LiteRT's four builds, "compat" is the one that every current browser runs.
    "litert-wasm.js": (
        _LITERT,
        "wasm/litert_wasm_compat_internal.js",
        "4d8f894b7883654fd6e8439730aa41e79ceaab7d19184fc4f1f0b0f1a2a2c8a5",
    ),
    "litert.wasm": (
        _LITERT,
        "wasm/litert_wasm_compat_internal.wasm",
        "5255c8ad06eabdbd2522cdebf6b22fc10faf74625c23a49b9e072570cd1fa41c",
    ),
    "wasm-utils.js": (
        "@litertjs/wasm-utils@2.5.3",
        "dist/index.js",
        "e0e20bc28ab001ac732cf40d15b6eebd24fb0deaeb95eeba5100f51eebf015f2",
    ),
    "tf.min.js": (
        "@tensorflow/tfjs@4.22.0",
        "dist/tf.min.js",
        "300dfae273d20b4046f46a06d735688f03675a807561e9bcb5f664eb2f3d2831",
    ),
}


def _from_npm(npm: str, package: str, member: str, target: str) -> None:
    # `npm pack` only downloads: it runs none of the package's scripts.
    command = [npm, "pack", package, "--prefer-offline", "--fetch-retries=0", "--loglevel=error"]
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
        if done.returncode:
            raise OSError(done.stderr.strip().partition("\n")[0])
        with tarfile.open(next(Path(folder).glob("*.tgz"))) as archive:
            if file := archive.extractfile(f"package/{member}"):  # else the checksum will not fit
                Path(target).write_bytes(file.read())


def fetch(name: str) -> Path:
    """One of FILES: from the cache, else through npm, or from the CDN where there is no Node."""
    import pooch

    package, member, digest = FILES[name]
    folder = paths.downloads("runtimes") / package.replace("/", "-").lstrip("@")
    npm = shutil.which("npm")
    downloader = (
        (lambda _url, target, _pooch: _from_npm(npm, package, member, target)) if npm else None
    )
    pooch.get_logger().setLevel("WARNING")
    try:
        return Path(
            pooch.retrieve(f"{CDN}/{package}/{member}", digest, name, folder, downloader=downloader)
        )
    except (OSError, ValueError) as error:
        wrong = isinstance(error, ValueError)
        reason = "the downloaded file has the wrong checksum" if wrong else str(error)
        raise CourseError(
            f"The browser runtime {package} could not be downloaded from {'npm' if npm else CDN}: "
            f"{reason}. Check the connection and try again. It is downloaded only once. "
            "If this computer has no network, run `course pack` on one that does."
        ) from error
