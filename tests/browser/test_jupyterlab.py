"""The drawing pad and `show_app`, in a real JupyterLab."""

import json
import os
import subprocess
import sys
import time

import nbformat
import pytest
from browser.driving import choose, encoded, quick, touch
from playwright.sync_api import expect

from benchmarks.browser import draw
from course_utils.handwriting.strokes import SAMPLES, render

PAD = """
from course_utils.export.app import show_app, write_app
from course_utils.export.bundle import open_bundle
from course_utils.export.classifier import Classifier
from course_utils.handwriting.strokes import SAMPLES
from course_utils.pad import DrawingPad

classifier = Classifier(open_bundle())

def read(image):
    prediction = classifier.classify(image)
    return prediction.probabilities, prediction.seen

DrawingPad(read, [f"<b>{digit}" for digit in range(10)], strokes=SAMPLES[4])
"""
APP = "show_app(write_app(open_bundle(), 'app'))"


@pytest.fixture
def notebook_url(tmp_path):
    cells = [nbformat.v4.new_code_cell(code.strip()) for code in (PAD, APP)]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), tmp_path / "pad.ipynb")
    folders = {
        name: str(tmp_path / name)
        for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR")
    }
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port=0",
        "--expose-app-in-browser",
        # Each of these would otherwise ask the internet.
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    with (tmp_path / "log").open("w") as log:
        lab = subprocess.Popen(
            [sys.executable, "-m", "jupyterlab", *options],
            cwd=tmp_path,
            env=os.environ | folders,
            stderr=log,
        )
    try:
        deadline = time.monotonic() + 90
        while not [*tmp_path.glob("JUPYTER_RUNTIME_DIR/jpserver-*.html")]:
            assert lab.poll() is None, (tmp_path / "log").read_text()
            assert time.monotonic() < deadline
            time.sleep(0.1)
        info = json.loads(next(tmp_path.glob("JUPYTER_RUNTIME_DIR/jpserver-*.json")).read_bytes())
        yield f"{info['url']}lab/tree/pad.ipynb?token={info['token']}"
    finally:
        lab.terminate()
        lab.wait()


def test_the_pad_and_the_app_work_in_jupyterlab(browser, notebook_url):
    page = browser.new_page(viewport={"width": 1200, "height": 1000}, has_touch=True)
    page.goto(notebook_url)
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus === 'idle'",
        timeout=90_000,
    )
    run_cell = "jupyterapp.commands.execute('notebook:run-cell-and-select-next').then(() => {})"
    page.evaluate(run_cell)
    answer, canvas = page.locator(".pad-answer"), ".course-pad canvas"
    expect(answer).to_have_text("<b>4")

    for stroke_with, digit in ((draw, 3), (touch, 7)):
        page.click(".pad-clear")
        expect(answer).to_be_empty()
        stroke_with(page, quick(digit), canvas)
        expect(answer).to_have_text(f"<b>{digit}")
    expect(page.locator(".pad-best span").first).to_have_text("<b>7")
    assert page.locator(".course-pad img").evaluate("img => img.naturalWidth") == 28

    page.click(".pad-clear")
    page.focus(canvas)
    for key in ["Space", *["ArrowDown"] * 8, "Space"]:  # the notebook must not take these
        page.keyboard.press(key)
    expect(answer).to_have_text("<b>1")

    choose(page, ".course-pad input", "notes.jpg", b"not a picture")
    expect(page.locator(".pad-error")).to_contain_text("notes.jpg is not an image")
    large = encoded(render(SAMPLES[5]).resize((2000, 2000)).convert("RGB"), "BMP")
    assert len(large) > 10 * 2**20, "more than one of Jupyter's messages can hold"
    choose(page, ".course-pad input", "five.bmp", large)
    expect(answer).to_have_text("<b>5")
    expect(page.locator(".pad-error")).to_be_empty()
    page.click(".pad-clear")
    expect(answer).to_be_empty()

    page.evaluate("jupyterapp.shell.currentWidget.content.activeCellIndex = 1")
    page.evaluate(run_cell)
    expect(page.frame_locator(".jp-OutputArea iframe").locator("#clear")).to_be_enabled()
