"""How fast the app answers in Chromium, on loopback. The browser tests drive it the same way.

first_prediction_seconds: from opening the page, with nothing cached, to the answer to a stroke
that is already waiting, or to a 640 x 480 photo that is picked as soon as the page allows.
stroke_to_answer_ms: from the last stroke's last point to the page holding the answer for the whole
drawing. camera_frames_a_second: answers to Chromium's test film, over 3 seconds. All are medians.
"""

import argparse
import contextlib
import json
import shutil
import statistics
import tempfile
from collections.abc import Iterator

from playwright.sync_api import Browser, Locator, Page, sync_playwright

from course_utils.export.app import write_app
from course_utils.export.bundle import open_bundle
from course_utils.export.classifier import Classifier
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
    "--use-fake-device-for-media-stream",
    "--use-fake-ui-for-media-stream",
    # No name is looked up. phone.test is loopback too, but untrusted, as a LAN address is.
    "--host-resolver-rules=MAP phone.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)
STOPWATCH = """
window.times = { answers: 0 };
for (const kind of ["pointerrawupdate", "pointermove"]) addEventListener(kind, (e) => {
  const at = `${e.x} ${e.y}`;
  if (e.buttons && at !== times.at) Object.assign(times, { at, inked: e.timeStamp, done: null });
}, true);
new MutationObserver(() => {
  if (document.getElementById("result")?.ariaBusy !== "false") return;
  times.done = performance.now();
  if (document.getElementById("result").classList.contains("empty")) return;
  times.first ??= times.done;
  times.answers++;
}).observe(document, { subtree: true, attributeFilter: ["aria-busy"] });
"""
PICK_WHEN_READY = """
addEventListener("DOMContentLoaded", async () => {
  const canvas = new OffscreenCanvas(640, 480), chosen = new DataTransfer();
  canvas.getContext("2d").fillRect(0, 0, 320, 480);
  chosen.items.add(new File([await canvas.convertToBlob({ type: "image/jpeg" })], "photo.jpg"));
  while (document.getElementById("pick").disabled) await new Promise((go) => setTimeout(go, 5));
  const input = Object.assign(document.getElementById("pick-file"), { files: chosen.files });
  input.dispatchEvent(new Event("change"));
});
"""
COUNT_FRAMES = """async () => {
  const [before, start] = [times.answers, performance.now()];
  await new Promise((resolve) => setTimeout(resolve, 3000));
  return (1000 * (times.answers - before)) / (performance.now() - start);
}"""


@contextlib.contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        yield browser
        browser.close()


def on_screen(page: Page, strokes: Strokes, pad: str | Locator) -> list[list[tuple[float, float]]]:
    canvas = page.locator(pad) if isinstance(pad, str) else pad
    canvas.scroll_into_view_if_needed()
    box = canvas.bounding_box()
    assert box
    scale = box["width"] / BOX
    return [[(box["x"] + x * scale, box["y"] + y * scale) for x, y in line] for line in strokes]


def draw(page: Page, strokes: Strokes, pad: str | Locator = "#pad") -> None:
    for first, *rest in on_screen(page, strokes, pad):
        page.mouse.move(*first)
        page.mouse.down()
        for point in rest:
            page.mouse.move(*point)
        page.mouse.up()


def first_prediction(page: Page, url: str, digits: bool) -> float:
    if not digits:
        page.add_init_script(PICK_WHEN_READY)
    page.goto(url)
    if digits:
        page.wait_for_selector("#pad[role=application]")
        draw(page, [[(140, 50), (135, 230)]])
    return page.wait_for_function("times.first").json_value() / 1000


def camera_frames_a_second(page: Page) -> float:
    page.click("#live")
    page.wait_for_selector("#result:not(.empty)")
    return page.evaluate(COUNT_FRAMES)


def stroke_to_answer(page: Page, strokes: Strokes) -> float:
    page.click("#clear")
    draw(page, [[*stroke[:-1:2], stroke[-1]] for stroke in strokes])
    page.wait_for_function("times.done")
    return page.evaluate("times.done - times.inked")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--loads", type=int, default=5, help="page loads")
    parser.add_argument("--model", help="a bundle, by name or folder; default: the digit model")
    args = parser.parse_args()
    if not CHROMIUM:
        raise SystemExit("This benchmark needs Chromium on PATH.")
    bundle = open_bundle(args.model)
    digits = Classifier(bundle).frames_digits
    models = [bundle.tflite, bundle.numbers] if digits else [bundle.tflite]
    firsts, answers, rates = [], [], []
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(write_app(bundle, folder)) as server,
        chromium() as browser,
    ):
        for _ in range(args.loads):
            with browser.new_context(viewport={"width": 390, "height": 844}) as context:
                page = context.new_page()
                page.add_init_script(STOPWATCH)
                firsts.append(first_prediction(page, server.url, digits))
                page.wait_for_function("navigator.serviceWorker.controller")
                if digits:
                    answers += [stroke_to_answer(page, strokes) for strokes in SAMPLES.values()]
                rates.append(camera_frames_a_second(page))
    figures = {
        "first_prediction_seconds": round(statistics.median(firsts), 3),
        "camera_frames_a_second": round(statistics.median(rates), 1),
        "model_mb": round(sum(file.stat().st_size for file in models) / 1e6, 1),
    }
    if digits:
        figures["stroke_to_answer_ms"] = round(statistics.median(answers), 1)
        figures["slowest_stroke_to_answer_ms"] = round(max(answers), 1)
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
