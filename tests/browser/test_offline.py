"""The installed app starts from one whole export, whatever the network does."""

import functools
import json
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from browser.driving import choose, encoded, open_app, pick_each, plain, quick
from browser.models import COLOURS, bundle_of
from playwright.sync_api import expect

from benchmarks.browser import draw
from course_utils.export.app import write_app
from course_utils.export.bundle import open_bundle
from course_utils.export.server import Server
from course_utils.handwriting.strokes import SAMPLES, render


class Unreliable(SimpleHTTPRequestHandler):
    def do_GET(self):
        del self.headers["If-Modified-Since"]
        fault = self.server.faults.get(self.path)
        if fault == "stalls":
            self.server.recovered.wait()
        if fault in (404, 503):
            self.send_error(fault)
        elif fault in ("is cut", "is the old one"):
            self.send_response(200)
            if fault == "is cut":
                self.send_header("Content-Length", "999999999")
            self.end_headers()
            self.wfile.write(open_bundle().tflite.read_bytes())
        else:
            super().do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture
def host(page, tmp_path):
    """Serves the digit app, which the page has stored."""
    handler = functools.partial(Unreliable, directory=write_app(open_bundle(), tmp_path))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.faults, server.recovered = {}, threading.Event()
        server.handle_error = lambda *_: None  # the browser hangs up on failed downloads
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        try:
            open_app(page, f"http://127.0.0.1:{server.server_port}/")
            page.wait_for_function("navigator.serviceWorker.controller")
            yield server
        finally:
            server.recovered.set()
            server.shutdown()


def test_labels_edited_by_hand_reach_a_stored_app_with_the_next_export(page, host, tmp_path):
    (tmp_path / "labels.txt").write_text("\n".join("abcdefghij"))
    write_app(open_bundle(), tmp_path)
    page.reload()
    expect(page.locator("#classes li").first).to_have_text("a")


def starts_the_digit_app(page):
    open_app(page, page.url)
    choose(page, "#pick-file", "two.png", encoded(render(SAMPLES[2])))
    expect(page.locator("#answer")).to_have_text("2")


def has_become_the_colour_app(page):
    expect(page.locator("#classes li")).to_have_text(COLOURS)
    assert next(pick_each(page, [plain("green")]))[0] == COLOURS[1]


def test_it_installs_works_offline_and_takes_a_new_export(page, colours, tmp_path):
    folder = write_app(open_bundle(), tmp_path / "my site")
    with Server(tmp_path) as server:  # in a subfolder, as on GitHub Pages
        open_app(page, f"{server.url}my site/")
        expect(page.locator("#stored")).to_contain_text("Stored on this device")
        session = page.context.new_cdp_session(page)
        problems = session.send("Page.getInstallabilityErrors")["installabilityErrors"]
        assert {problem["errorId"] for problem in problems} <= {"in-incognito"}
        manifest = json.loads(session.send("Page.getAppManifest")["data"])
        assert manifest["name"] == "Digit reader"
    starts_the_digit_app(page)

    write_app(colours, folder)
    with Server(tmp_path, port=server.port):
        page.reload()
        has_become_the_colour_app(page)
    open_app(page, f"{page.url}index.html?from=home")
    has_become_the_colour_app(page)
    assert len(page.evaluate("caches.keys()")) == 1


def test_a_stored_app_needs_none_of_its_files_from_the_host(page, host):
    # It stores them again if the browser has dropped them.
    page.evaluate("caches.keys().then(([name]) => caches.delete(name))")
    page.reload()
    expect(page.locator("#stored")).to_contain_text("Stored on this device")
    host.faults = {"/model.tflite": "is cut", "/labels.txt": 404, "/runtime/litert.wasm": "stalls"}
    starts_the_digit_app(page)


@pytest.mark.parametrize("fault", [503, "is cut", "is the old one"])
def test_a_failed_update_leaves_the_old_model_under_its_own_labels(page, host, tmp_path, fault):
    newer = bundle_of(tmp_path / "newer", open_bundle().tflite.read_bytes() + b"2", [*"abcdefghij"])
    write_app(newer, tmp_path)
    host.faults = {"/model.tflite": fault}
    starts_the_digit_app(page)
    expect(page.locator("#stored")).to_contain_text("A new version could not be downloaded")


def test_a_slow_update_is_offered_and_takes_no_drawing_away(page, host, colours, tmp_path):
    write_app(colours, tmp_path)
    host.faults = {"/model.tflite": "stalls"}
    open_app(page, page.url)
    draw(page, quick(2))
    host.recovered.set()
    expect(page.locator("#update")).to_be_visible()
    expect(page.locator("#answer")).to_have_text("2")
    page.click("#update")
    has_become_the_colour_app(page)


def test_it_gives_way_to_another_site_at_its_address(page, host, tmp_path):
    (tmp_path / "offline.js").unlink()
    (tmp_path / "index.html").write_text("<h1>Something else</h1>")
    page.reload()
    expect(page.locator("h1")).to_have_text("Something else")


def test_an_app_in_another_apps_subfolder_stores_itself(page, colours, tmp_path):
    """As at name.github.io and name.github.io/colours."""
    write_app(colours, write_app(open_bundle(), tmp_path) / "colours")
    with Server(tmp_path) as server:
        for url in (server.url, f"{server.url}colours/"):
            open_app(page, url)
            expect(page.locator("#stored")).to_contain_text("Stored on this device")
    open_app(page, page.url)
    has_become_the_colour_app(page)
    page.goto(server.url)
    starts_the_digit_app(page)
