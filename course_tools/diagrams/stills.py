"""`python -m course_tools.diagrams.stills` photographs the explorables again, in Chromium."""

import io
import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

from PIL import Image
from playwright.sync_api import sync_playwright

from course_utils.explorables.widget import FOLDER, state_of
from course_utils.export.server import Server
from course_utils.runtime import paths

_PAGE = """<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<html lang="en" style="color-scheme: light dark"><title>{name}</title>
<link rel="stylesheet" href="explorables/explorables.css">
<div data-explorable="{name}" data-state="{name}.json"></div>
<script type="module" src="explorables/page.js"></script>
"""
_FLAGS = ["--disable-lcd-text", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
_CAPTION = """title => {
  title.innerHTML += " <small>(a still picture: run the cell to play)</small>";
  title.lastChild.style.fontWeight = 400;
  document.querySelector("details").remove();
}"""


def write_page(folder: Path, name: str, state: dict[str, Any]) -> str:
    """Write a page that holds one explorable and nothing else, and return its file name."""
    shutil.copytree(paths.WEB, folder, dirs_exist_ok=True)
    (folder / f"{name}.json").write_text(json.dumps(state), "utf-8")
    (folder / f"{name}.html").write_text(_PAGE.format(name=name), "utf-8")
    return f"{name}.html"


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder)) as site,
        sync_playwright() as run,
    ):
        page = run.chromium.launch(executable_path=shutil.which("chromium"), args=_FLAGS).new_page()
        for name in ("convolution", "softmax", "descent"):
            page.goto(site.url + write_page(Path(folder), name, state_of(name)))
            page.locator(".ex-title").evaluate(_CAPTION)
            picture = Image.open(io.BytesIO(page.locator(".explorable").screenshot()))
            small = picture.convert("RGB").quantize(128, Image.Quantize.MAXCOVERAGE, kmeans=1)
            small.save(FOLDER / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
