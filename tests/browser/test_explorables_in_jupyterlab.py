"""The explorables in a real JupyterLab: live, and then saved and opened again."""

import nbformat
from browser.driving import quick, touch
from browser.test_jupyterlab import command, folder, kernel_is_idle, notebook_url  # noqa: F401
from playwright.sync_api import expect

CELLS = [
    "from course_utils.explorables import explore\n"
    "from course_utils.export.bundle import open_bundle\n"
    "from course_utils.plots.diagrams import show_diagram\n"
    "from course_utils.runtime.quiet import load_tensorflow\n"
    "load_tensorflow()",
    'explore("convolution")',
    'explore("softmax")',
    'explore("descent")',
    'explore("network", open_bundle().load_keras())',
    'show_diagram("pooling")',
]


def test_they_are_live_with_a_kernel_and_stills_without(browser, folder, notebook_url):  # noqa: F811
    notebook = nbformat.read(folder / "pad.ipynb", 4)
    notebook.cells = [nbformat.v4.new_code_cell(code) for code in CELLS]
    nbformat.write(notebook, folder / "pad.ipynb")
    page = browser.new_page(viewport={"width": 1100, "height": 5000}, has_touch=True)
    page.goto(notebook_url)
    kernel_is_idle(page)
    command(page, "notebook:run-all-cells")
    live, stills = page.locator(".explorable:visible"), page.locator(".explorable-still:visible")
    diagram = page.get_by_alt_text("Max pooling keeps the largest")
    expect(live).to_have_count(4, timeout=90_000)
    expect(diagram).to_be_visible()
    expect(stills).to_have_count(0)

    # To the notebook, these keys mean "make a heading", "next cell" and "scroll".
    page.get_by_label("Weight in row 3, column 1").click()
    for key in ("Control+a", "2"):
        page.keyboard.press(key)
    expect(live.first.locator(".ex-result b")).to_have_text("3.6")
    page.focus(".ex-image")
    for key in ("ArrowUp", "ArrowUp", "m"):
        page.keyboard.press(key)
    expect(live.first.locator(".ex-result b")).to_have_text("0")
    page.press("[name=rate]", "End")
    expect(live.nth(2)).to_contain_text("flew out")
    page.click("[name=double]")
    expect(page.locator(".ex-score").first).to_have_text("3.0")
    page.click("[name=clear]")
    touch(page, quick(3), ".ex-pad")
    expect(page.locator(".ex-answer")).to_have_text("3")
    expect(live).to_have_count(4)

    page.get_by_label("Score of the class 7").press("Shift+Enter")  # runs that cell again
    expect(page.locator(".ex-score").first).to_have_text("1.5")

    command(page, "docmanager:save")
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    page.reload()
    kernel_is_idle(page)
    expect(page.get_by_text("model not found")).to_have_count(4)
    expect(page.get_by_text("model not found").locator("visible=true")).to_have_count(0)
    expect(stills).to_have_count(4)
    expect(diagram).to_be_visible()

    # Changed on disk, it counts as someone else's, and JupyterLab removes scripts and styles.
    notebook = nbformat.read(folder / "pad.ipynb", 4)
    notebook.cells[0].source = "# from a friend"
    nbformat.write(notebook, folder / "pad.ipynb")
    page.reload()
    expect(page.get_by_text("Run this cell to explore")).to_have_count(4)
    expect(page.get_by_alt_text("This is a still picture").locator("visible=true")).to_have_count(4)
    expect(diagram).to_be_visible()
