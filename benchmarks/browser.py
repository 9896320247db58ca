"""How fast the app answers in Chromium, on loopback. The browser tests drive it the same way.

first_prediction_seconds: from opening the page, with nothing cached, to the answer to a stroke
that is already waiting. stroke_to_answer_ms: from the last stroke's last point to the page holding
the answer for the whole drawing. Both are medians.
"""

import argparse
import contextlib
import json
import shutil
import statistics
import tempfile
from collections.abc import Iterator

from playwright.sync_api import Browser, Page, sync_playwright

from course_utils.export.app import write_app
from course_utils.export.bundle import open_bundle
from course_utils.export.server import Server
from course_utils.handwriting.strokes import BOX, SAMPLES, Strokes

NAMES = ("chromium", "chromium-browser", "google-chrome")
CHROMIUM = next(filter(None, map(shutil.which, NAMES)), None)
QUIET = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    # No name is looked up. phone.test is loopback too, but untrusted, as a LAN address is.
    "--host-resolver-rules=MAP phone.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)
STOPWATCH = """
window.times = {};
for (const kind of ["pointerrawupdate", "pointermove"]) addEventListener(kind, (e) => {
  const at = `${e.x} ${e.y}`;
  if (e.buttons && at !== times.at) Object.assign(times, { at, inked: e.timeStamp, done: null });
}, true);
new MutationObserver(() => {
  if (document.getElementById("result")?.ariaBusy !== "false") return;
  times.done = performance.now();
  if (document.getElementById("answer").textContent) times.first ??= times.done;
}).observe(document, { subtree: true, attributeFilter: ["aria-busy"] });
"""


@contextlib.contextmanager
def chromium(*flags: str) -> Iterator[Browser]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=[*QUIET, *flags])
        yield browser
        browser.close()


def on_screen(page: Page, strokes: Strokes, pad: str) -> list[list[tuple[float, float]]]:
    page.locator(pad).scroll_into_view_if_needed()
    box = page.locator(pad).bounding_box()
    assert box
    scale = box["width"] / BOX
    return [[(box["x"] + x * scale, box["y"] + y * scale) for x, y in line] for line in strokes]


def draw(page: Page, strokes: Strokes, pad: str = "#pad") -> None:
    for first, *rest in on_screen(page, strokes, pad):
        page.mouse.move(*first)
        page.mouse.down()
        for point in rest:
            page.mouse.move(*point)
        page.mouse.up()


def first_prediction(page: Page, url: str) -> float:
    page.goto(url)
    page.wait_for_selector("#pad[role=application]")
    draw(page, [[(140, 50), (135, 230)]])
    return page.wait_for_function("times.first").json_value() / 1000


def stroke_to_answer(page: Page, strokes: Strokes) -> float:
    page.click("#clear")
    draw(page, [[*stroke[:-1:2], stroke[-1]] for stroke in strokes])
    page.wait_for_function("times.done")
    return page.evaluate("times.done - times.inked")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--loads", type=int, default=5, help="page loads, each with ten digits")
    args = parser.parse_args()
    if not CHROMIUM:
        raise SystemExit("This benchmark needs Chromium on PATH.")
    firsts, answers = [], []
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(write_app(open_bundle(), folder)) as server,
        chromium() as browser,
    ):
        for _ in range(args.loads):
            with browser.new_context(viewport={"width": 390, "height": 844}) as context:
                page = context.new_page()
                page.add_init_script(STOPWATCH)
                firsts.append(first_prediction(page, server.url))
                page.wait_for_function("navigator.serviceWorker.controller")
                answers += [stroke_to_answer(page, strokes) for strokes in SAMPLES.values()]
    figures = {
        "first_prediction_seconds": round(statistics.median(firsts), 3),
        "stroke_to_answer_ms": round(statistics.median(answers), 1),
        "slowest_stroke_to_answer_ms": round(max(answers), 1),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
