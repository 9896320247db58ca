"""The drawing pad and `show_app`, in a real JupyterLab."""

import json
import os
import subprocess
import sys
import time

import nbformat
import pytest
from browser.driving import choose, draws_in_a_frame, encoded, quick, touch
from playwright.sync_api import expect

from benchmarks.browser import draw
from course_utils.handwriting.strokes import SAMPLES, render

PAD = """
import os, time
from course_utils.export.app import show_app, write_app
from course_utils.export.bundle import open_bundle
from course_utils.export.classifier import Classifier
from course_utils.handwriting.strokes import SAMPLES
from course_utils.pad import DrawingPad

classifier = Classifier(open_bundle())

def read(image):
    while os.path.exists("busy"):
        time.sleep(0.05)
    prediction = classifier.classify(image)
    return prediction.probabilities, prediction.seen

DrawingPad(read, [f"<b>{digit}" for digit in range(10)], strokes=SAMPLES[4])
"""
APP = "show_app(write_app(open_bundle(), 'app'))"
CANVAS = ".course-pad canvas"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("lab")


@pytest.fixture(scope="module")
def notebook_url(folder):
    cells = [nbformat.v4.new_code_cell(code.strip()) for code in (PAD, APP)]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), folder / "pad.ipynb")
    folders = {
        name: str(folder / name)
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
    with (folder / "log").open("w") as log:
        lab = subprocess.Popen(
            [sys.executable, "-m", "jupyterlab", *options],
            cwd=folder,
            env=os.environ | folders,
            stderr=log,
        )
    try:
        deadline = time.monotonic() + 90
        while not [*folder.glob("JUPYTER_RUNTIME_DIR/jpserver-*.html")]:
            assert lab.poll() is None, (folder / "log").read_text()
            assert time.monotonic() < deadline
            time.sleep(0.1)
        info = json.loads(next(folder.glob("JUPYTER_RUNTIME_DIR/jpserver-*.json")).read_bytes())
        yield f"{info['url']}lab/tree/pad.ipynb?token={info['token']}"
    finally:
        lab.terminate()
        lab.wait()


def command(page, name):
    page.evaluate("name => jupyterapp.commands.execute(name).then(() => {})", name)


def kernel_is_idle(page):
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus === 'idle'",
        timeout=120_000,
    )


@pytest.fixture(scope="module")
def lab(browser, notebook_url):
    """The tests share one JupyterLab, which is slow to start."""
    page = browser.new_page(viewport={"width": 1200, "height": 1500}, has_touch=True)
    page.goto(notebook_url)
    kernel_is_idle(page)
    return page


@pytest.fixture
def page(lab):
    """With both cells newly run."""
    command(lab, "notebook:run-all-cells")
    expect(lab.locator(".pad-answer")).to_have_text("<b>4")
    return lab


def test_the_pad_reads_strokes_keys_and_photos(page):
    answer = page.locator(".pad-answer")
    for stroke_with, digit in ((draw, 3), (touch, 7)):
        page.click(".pad-clear")
        expect(answer).to_be_empty()
        stroke_with(page, quick(digit), CANVAS)
        expect(answer).to_have_text(f"<b>{digit}")
    expect(page.locator(".pad-best span").first).to_have_text("<b>7")
    assert page.locator(".course-pad img").evaluate("img => img.naturalWidth") == 28

    page.click(".pad-clear")
    page.focus(CANVAS)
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


def test_the_app_draws_in_its_frame(page):
    draws_in_a_frame(page, page.frame_locator(".jp-OutputArea iframe"))
    expect(page.get_by_text("Run this cell").locator("visible=true")).to_have_count(0)


def test_shift_enter_on_the_pad_goes_to_the_notebook(page):
    prompt = page.locator(".jp-InputPrompt").first
    before = prompt.inner_text()
    page.click(CANVAS)
    page.keyboard.press("Shift+Enter")
    expect(prompt).not_to_have_text(before)
    expect(page.locator(".pad-answer")).to_have_text("<b>4")


def test_a_busy_kernel_leaves_no_old_answer(page, folder):
    (folder / "busy").touch()
    try:
        draw(page, [[(20, 20), (40, 20)]], CANVAS)
        expect(page.locator(".pad-answer")).to_be_empty()
        page.click(".pad-clear")
        draw(page, quick(7), CANVAS)
        expect(page.locator(".pad-note")).to_have_text("Waiting for Python …")
        expect(page.locator(".pad-answer")).to_be_empty()
    finally:
        (folder / "busy").unlink()
    expect(page.locator(".pad-answer")).to_have_text("<b>7")
    expect(page.locator(".pad-waiting")).to_be_empty()


def test_without_their_kernel_both_say_to_run_the_cell(page):
    command(page, "docmanager:save")
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    draw(page, [[(20, 20), (40, 20)]], CANVAS)
    expect(page.locator(".pad-waiting")).to_contain_text("run this cell again")
    expect(page.locator(".pad-answer")).to_be_empty()

    page.reload()
    kernel_is_idle(page)
    expect(page.get_by_text("Run this cell").locator("visible=true")).to_have_count(2)
    expect(page.get_by_text("model not found")).to_be_hidden()
    expect(page.locator(".jp-OutputArea iframe")).to_be_hidden()
