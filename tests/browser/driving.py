"""What the browser tests do with a page, as a person would."""

import base64
import io

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from benchmarks.browser import draw, on_screen
from course_utils.handwriting.strokes import SAMPLES

expect.set_options(timeout=30_000)

PICK_EACH = """async (files) => {
  const $ = (id) => document.getElementById(id), answers = [];
  for (const file of files) {
    const chosen = new DataTransfer();
    chosen.items.add(new File([Uint8Array.from(atob(file), (c) => c.charCodeAt(0))], "file"));
    $("pick-file").files = chosen.files;
    $("pick-file").dispatchEvent(new Event("change"));
    while ($("result").classList.contains("empty")) {
      if ($("message").textContent) throw new Error($("message").textContent);
      await new Promise((resolve) => setTimeout(resolve, 2));
    }
    const share = $("bars").firstElementChild.style.getPropertyValue("--share");
    const said = $("answer").textContent || $("withheld")?.textContent.toLowerCase();
    answers.push([said || null, Number(share), $("seen").toDataURL()]);
  }
  return answers;
}"""


def pick_each(page, files):
    """For each file: the label or why it is withheld, the best probability, the model's view."""
    answers = page.evaluate(PICK_EACH, [base64.b64encode(file).decode() for file in files])
    for label, share, seen in answers:
        picture = Image.open(io.BytesIO(base64.b64decode(seen.partition(",")[2])))
        yield label, share, np.asarray(picture.convert("RGB"), int)


def quick(digit):
    """A built-in digit with fewer points, as each costs the browser a frame."""
    return [[*stroke[:-1:3], stroke[-1]] for stroke in SAMPLES[digit]]


def touch(page, strokes, pad="#pad"):
    session = page.context.new_cdp_session(page)
    for stroke in on_screen(page, strokes, pad):
        for number, (x, y) in enumerate(stroke):
            kind = "touchMove" if number else "touchStart"
            session.send(
                "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]}
            )
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def draws_in_a_frame(page, frame):
    expect(frame.locator("#clear")).to_be_enabled()
    for stroke_with, digit in ((draw, 3), (touch, 7), (draw, 4)):
        frame.locator("#clear").click()
        expect(frame.locator("#answer")).to_be_empty()
        stroke_with(page, quick(digit), frame.locator("#pad"))
        expect(frame.locator("#answer")).to_have_text(str(digit))


def encoded(picture, form="PNG", **options):
    buffer = io.BytesIO()
    picture.save(buffer, form, **options)
    return buffer.getvalue()


def plain(colour):
    return encoded(Image.new("RGB", (9, 9), colour))


def choose(page, selector, name, content):
    page.set_input_files(selector, {"name": name, "mimeType": "", "buffer": content})


def open_app(page, url):
    page.goto(url)
    expect(page.locator("#clear")).to_be_enabled()
