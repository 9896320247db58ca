"""Real Chromium, against folders that the tests serve on loopback."""

import contextlib
from pathlib import Path

import pytest
from browser.models import COLOURS, bundle_of, strongest_colour

from benchmarks.browser import CHROMIUM, chromium
from course_utils.export.app import write_app
from course_utils.export.bundle import open_bundle
from course_utils.export.server import Server


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent == Path(__file__).parent:
            item.add_marker(pytest.mark.xdist_group(item.path.stem))  # one browser a file
            item.add_marker(pytest.mark.skipif(not CHROMIUM, reason="no Chromium is on PATH"))


# Not for the session: Playwright holds the event loop, which the notebook tests need too.
@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def serve():
    with contextlib.ExitStack() as servers:
        yield lambda folder: servers.enter_context(Server(folder))


@pytest.fixture(scope="session")
def digits(tmp_path_factory):
    """The server of the reference model's app."""
    with Server(write_app(open_bundle(), tmp_path_factory.mktemp("digits"))) as server:
        yield server


@pytest.fixture(scope="session")
def colours(tmp_path_factory):
    return bundle_of(tmp_path_factory.mktemp("models") / "a&amp;b", strongest_colour(), COLOURS)


@pytest.fixture
def page(browser):
    """A new visitor on a phone. An uncaught error in the page fails the test."""
    errors = []
    phone = {"viewport": {"width": 390, "height": 700}, "has_touch": True}
    with browser.new_context(**phone, reduced_motion="reduce") as context:
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert errors == []
