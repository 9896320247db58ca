"""The app: a static folder that runs a bundle's .tflite in a browser. docs/app.md describes it."""

import base64
import functools
import html
import io
import json
from pathlib import Path

from PIL import Image, ImageDraw

from course_utils.export import runtimes
from course_utils.export.bundle import Bundle
from course_utils.export.classifier import Classifier
from course_utils.export.folder import digest, with_edits, write_files
from course_utils.export.server import Server
from course_utils.runtime import CourseError, paths
from course_utils.runtime.colab import in_colab

STATIC = paths.WEB / "app"
ICON_SIZES = (192, 512)
# A host may serve a mix of two exports for a while. The other files are left free to be edited.
CHECKED = ("model.tflite", "numbers.tflite", "labels.txt", "runtime/litert.wasm")
NOTICE = (
    "These files are LiteRT.js (npm: @litertjs/core and @litertjs/wasm-utils), by Google LLC,\n"
    "under the Apache License 2.0: https://www.apache.org/licenses/LICENSE-2.0\n"
    "They are renamed, and the one import in litert.js is changed to a relative address.\n"
)


def _icon(size: int) -> bytes:
    """Three bars of a chart, inside the circle that a phone may cut an icon to."""
    icon = Image.new("RGB", (1000, 1000), "#0068a5")
    for top, right, colour in ((280, 770, "white"), (445, 560, "#8fcdf2"), (610, 410, "#8fcdf2")):
        ImageDraw.Draw(icon).rounded_rectangle((230, top, right, top + 110), 55, colour)
    buffer = io.BytesIO()
    icon.resize((size, size)).save(buffer, "PNG")
    return buffer.getvalue()


def _manifest(title: str) -> bytes:
    icons = [
        {
            "src": f"icon-{n}.png",
            "sizes": f"{n}x{n}",
            "type": "image/png",
            "purpose": "any maskable",
        }
        for n in ICON_SIZES
    ]
    looks = {"display": "standalone", "background_color": "#f3f5f8", "theme_color": "#f3f5f8"}
    return json.dumps({"name": title, "start_url": ".", **looks, "icons": icons}, indent=1).encode()


def _runtime() -> dict[str, bytes]:
    names = ("litert.js", "litert-wasm.js", "litert.wasm", "wasm-utils.js")
    files = {name: runtimes.fetch(name).read_bytes() for name in names}
    # A worker has no import map in which to look a package's name up.
    files["litert.js"] = files["litert.js"].replace(b"@litertjs/wasm-utils", b"./wasm-utils.js")
    files["NOTICE.txt"] = NOTICE.encode()
    return {f"runtime/{name}": content for name, content in files.items()}


def _integrity(content: bytes) -> str:
    return f"sha256-{base64.b64encode(bytes.fromhex(digest(content))).decode()}"


def write_app(bundle: Bundle, folder: str | Path) -> Path:
    """Write the app, runtime included. An earlier export is replaced; the learner's files stay."""
    classifier = Classifier(bundle)  # this also refuses labels that do not fit
    name = bundle.folder.resolve().name.replace("-", " ")
    title = "Digit reader" if classifier.frames_digits else name[:1].upper() + name[1:]
    sources = [path for path in sorted(STATIC.iterdir()) if not path.name.startswith(".")]
    files = {
        **{path.name: path.read_bytes() for path in sources},
        **{f"icon-{size}.png": _icon(size) for size in ICON_SIZES},
        **_runtime(),
        "manifest.json": _manifest(title),
        "labels.txt": "".join(f"{label}\n" for label in bundle.labels).encode(),
        "model.tflite": bundle.tflite.read_bytes(),
    }
    numbers = b""
    if classifier.page_reader:
        files["numbers.tflite"] = bundle.numbers.read_bytes()
        numbers = b"own" if classifier.page_reader.reader_votes else b"borrowed"
    page = files["index.html"].replace(b"{{numbers}}", numbers)
    files["index.html"] = page.replace(b"{{title}}", html.escape(title).encode())
    # A browser stores the files again when it sees that offline.js has changed.
    served = with_edits(paths.typed(folder), files)
    version = digest("".join(map(digest, served.values())).encode())
    checksums = {name: _integrity(served[name]) for name in CHECKED if name in files}
    export = json.dumps({"version": version, "files": list(files), "checksums": checksums})
    files["offline.js"] = files["offline.js"].replace(b"{{export}}", export.encode())
    return write_files(folder, files)


_server_of = functools.cache(Server)  # one a folder, for as long as the kernel lives


def show_app(folder: str | Path, height: int = 560) -> None:
    """Show a folder's index.html below the cell."""
    from IPython.display import HTML, display

    folder = paths.typed(folder).resolve()
    if not (folder / "index.html").is_file():
        raise CourseError(f"{paths.shown(folder)} has no index.html. Run the cell that writes it.")
    server = _server_of(folder)
    if in_colab():
        from google.colab import output

        output.serve_kernel_port_as_iframe(server.port, height=str(height))
    else:
        frame = (paths.WEB / "pad" / "frame.html").read_text("utf-8")
        display(HTML(frame.replace("{{url}}", server.url).replace("{{height}}", str(height))))
