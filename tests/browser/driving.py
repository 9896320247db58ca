"""What the browser tests do with a page, as a person would."""

import io

from playwright.sync_api import expect

from benchmarks.browser import on_screen
from course_utils.handwriting.strokes import SAMPLES

expect.set_options(timeout=30_000)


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


def encoded(picture, form="PNG", **options):
    buffer = io.BytesIO()
    picture.save(buffer, form, **options)
    return buffer.getvalue()


def choose(page, selector, name, content):
    page.set_input_files(selector, {"name": name, "mimeType": "", "buffer": content})


def open_app(page, url):
    page.goto(url)
    expect(page.locator("#clear")).to_be_enabled()
