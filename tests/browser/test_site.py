"""The real site, as a new learner meets it. It is served from a subfolder, as on GitHub Pages."""

import re
import zipfile
from html import unescape
from urllib.parse import unquote, urlsplit

import numpy as np
import pytest
from browser.driving import draws_in_a_frame, quick, touch
from playwright.sync_api import expect

from benchmarks.browser import draw
from course_tools.authoring.site import build_site
from course_tools.authoring.sources import lessons
from course_utils.export.server import Server

pytestmark = pytest.mark.filterwarnings("ignore:'myst_parser.* is deprecated")

TOO_WIDE = """[document.documentElement, ...document.querySelectorAll("article pre:not(.drawn)")]
  .filter((part) => part.scrollWidth > part.clientWidth + 1).map((part) => part.innerText)"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    build_site(folder := tmp_path_factory.mktemp("host") / "course")
    return folder


@pytest.fixture
def visit(page, site):
    with Server(site.parent) as server:
        yield lambda name: page.goto(f"{server.url}course/{name}")


def page_of(number):
    return f"notebooks/{lessons(number)[0].name}.html"


def test_no_link_is_broken_and_nothing_comes_from_another_host(site):
    pages = {path: path.read_text("utf-8") for path in site.rglob("*.html")}
    for path, html in pages.items():
        assert not re.findall(r'class="xref myst">[^<]*', html), path.name
        for kind, address in re.findall(r'<\w[^<>]* (href|src|data-state)="([^"]+)"', html):
            link = urlsplit(unescape(address))
            if link.scheme:
                assert kind == "href" or link.scheme == "data", address
            elif link.path:
                assert (path.parent / unquote(link.path)).exists(), (path.name, address)


@pytest.mark.parametrize("lesson", lessons(), ids=lambda lesson: lesson.name)
def test_a_lesson_fits_a_phone_and_gives_nothing_away(page, visit, site, lesson):
    page.set_viewport_size({"width": 360, "height": 700})
    visit(page_of(lesson.number))
    source, article = lesson.source.read_text("utf-8"), page.locator("article")
    exercises = len(lesson.cells("exercise"))
    expect(page.locator(".exercise", has_text="# your code here")).to_have_count(exercises)
    expect(page.locator(".exercise + .folds summary", has_text="Hint 1")).to_have_count(exercises)
    text = article.inner_text()
    assert not re.findall(r"✅ (?:Right|Yes)\.|\\sqrt|\\frac", text)
    assert page.locator("math").count() >= source.count("\\sqrt")
    live = re.findall(r"^(?:explore|DrawingPad|show_app)\(", source, re.M)
    expect(article.locator(".explorable, iframe")).to_have_count(len(live), timeout=10_000)
    for alt in article.locator("img").evaluate_all("all => all.map((image) => image.alt)"):
        assert not re.search(r"^$|^<|\.png$|^A plot$", alt)
    assert page.evaluate(TOO_WIDE) == []
    offered = page.get_by_text("Download the notebook").get_attribute("href")
    assert (site / "notebooks" / offered).read_bytes() == lesson.learner.read_bytes()


def test_the_home_page_has_the_app_every_lesson_and_a_way_to_start(page, visit, site):
    page.set_viewport_size({"width": 390, "height": 1200})  # the pad is clear of the top bar
    visit("index.html")
    draws_in_a_frame(page, page.frame_locator("iframe"))
    expect(page.locator(".part a")).to_have_count(len(lessons()))
    expect(page.locator(".part", has_text="First networks").locator("b").last).to_have_text("A")
    page.get_by_text("Start the course").click()
    expect(page.locator("h1")).to_contain_text("00")
    page.get_by_text("How to run it").click()
    wheel = page.locator("a[download]").get_attribute("href")
    assert (
        "course_utils/_assets/web/diagrams/pooling.svg" in zipfile.ZipFile(site / wheel).namelist()
    )
    expect(page.locator("article")).to_contain_text(f"pip install {wheel}")


def test_lesson_05s_first_pad_fails_where_its_second_works(page, visit):
    visit(page_of("05"))
    corner = [np.multiply(line, 0.4).tolist() for line in quick(3)]
    page.click("[name=clear]")
    touch(page, corner, ".ex-pad")
    expect(page.locator(".ex-answer")).to_have_text(re.compile("[^3]"))
    page.locator("iframe").scroll_into_view_if_needed()
    app = page.frame_locator("iframe")
    expect(app.locator("#clear")).to_be_enabled()
    touch(page, corner, app.locator("#pad"))
    expect(app.locator("#answer")).to_have_text("3")


def test_lesson_07s_own_page_runs(page, visit):
    visit(page_of("07"))
    page.locator("iframe.page").scroll_into_view_if_needed()
    frame = page.frame_locator("iframe.page")
    expect(frame.locator("#clear")).to_be_enabled()
    draw(page, [[(145, 50), (140, 140), (135, 230)]], frame.locator("#pad"))
    expect(frame.locator("#answer")).to_have_text("1")


def test_without_scripts_an_explorable_is_a_still(browser, site):
    with Server(site) as server, browser.new_page(java_script_enabled=False) as page:
        page.goto(server.url + page_of("03"))
        expect(page.get_by_alt_text("narrow valley")).to_be_visible()


def test_search_takes_either_spelling_and_quotes_no_answer(page, visit, site):
    visit("search.html?q=Quantization")
    expect(page.locator(f".search li a[href^='{page_of('06')}']").first).to_be_visible()
    html = (site / page_of("06")).read_text("utf-8")
    quotable = page.evaluate("html => Search.htmlToText(html)", html)
    assert "✅" in html
    assert not re.search("✅|Hint 1", quotable)
    assert "quantis" in quotable


def test_the_search_page_has_a_form_of_its_own(page, visit):
    visit("search.html")
    page.get_by_label("Words to find").fill("dropout")
    page.keyboard.press("Enter")
    expect(page.locator(f".search li a[href^='{page_of('03')}']").first).to_be_visible()
    expect(page.get_by_label("Words to find")).to_have_value("dropout")


def test_the_sidebar_shows_the_whole_course_on_a_laptop(page, visit):
    page.set_viewport_size({"width": 1280, "height": 720})
    visit("get.html")
    expect(page.locator(".sidebar-tree").get_by_text("Manual", exact=True)).to_be_in_viewport()
    visit("docs/benchmarks.html")
    expect(page.locator(".sidebar-tree .current-page")).to_be_in_viewport()


def test_a_table_that_is_stacked_on_a_phone_names_its_columns(page, visit):
    page.set_viewport_size({"width": 360, "height": 700})
    visit("docs/troubleshooting.html")
    cell = page.locator("td:nth-child(3)").first
    assert cell.evaluate("cell => getComputedStyle(cell, '::before').content") == '"Fix: "'


def test_the_manual_is_in_reading_order_and_the_glossary_links_to_lessons(page, visit):
    visit("docs/glossary.html")
    titles = page.locator(".sidebar-tree .toctree-l2 a").all_text_contents()
    assert titles[0] == "Installing"
    page.locator("tr", has_text="Backbone").first.get_by_text("08", exact=True).click()
    expect(page.locator("h1")).to_contain_text("08")
