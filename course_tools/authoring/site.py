"""`make site`: the lessons, the docs, the app and the wheel as a static site. See web/site."""

import re
import shutil
import sys
import tempfile
from html import escape
from pathlib import Path
from string import Template

from hatchling.builders.wheel import WheelBuilder
from sphinx.cmd.build import build_main

from course_tools.authoring import colab
from course_tools.authoring.pages import Page, heading, link_pages
from course_tools.authoring.sources import Lesson, lessons
from course_utils.export.app import write_app
from course_utils.export.bundle import open_bundle
from course_utils.runtime import CourseError, paths
from course_utils.runtime.files import drafted
from course_utils.runtime.quiet import load_tensorflow

# Each part's aim, and its lessons and project. The last part takes all the others.
PARTS = {
    "First networks": ("Build, train and test a network that reads digits.", "00 01 02 03 04 A"),
    "To the phone": ("Make it read real handwriting, and turn it into an app.", "05 06 07 B"),
    "Photos": ("Reuse a pretrained network, on photos of your own.", "08 09 10 C"),
    "Further": ("Take these in any order.", ""),
}
_COLAB_WITH_ADDRESS = "Press **Open in Colab** at the top of any lesson, and run its first cell."
_COLAB_WITH_WHEEL = """\
1. Download the course with the button above.
2. Press **Download the notebook** at the top of a lesson.
3. In Colab, choose **File > Upload notebook**, and pick that notebook.
4. Run its first cell. When it asks for a file, choose the course's `.whl` file."""


def parts() -> dict[str, list[Lesson]]:
    found: dict[str, list[Lesson]] = {name: [] for name in PARTS}
    for lesson in lessons():
        homes = (name for name, (_, numbers) in PARTS.items() if lesson.number in numbers.split())
        found[next(homes, "Further")].append(lesson)
    return {name: members for name, members in found.items() if members}


def _menu(caption: str, entries: list[str]) -> str:
    options = f":caption: {caption}\n" if caption else ""
    return f"```{{toctree}}\n:hidden:\n{options}\n" + "\n".join(entries) + "\n```\n"


def _card(name: str, members: list[Lesson]) -> str:
    links = ""
    for lesson in members:
        title = escape(heading(lesson).replace(f"{lesson.number} · ", "· ").removeprefix("· "))
        address = f"notebooks/{lesson.name}.html"
        links += f'<a href="{address}"><b>{lesson.number}</b><span>{title}</span></a>'
    return f'<div class="part"><h3>{name}</h3><p class="aside">{PARTS[name][0]}</p>{links}</div>'


def link_lesson_numbers(glossary: str) -> str:
    """Turn the numbers in each row's last cell into links."""
    pages = {lesson.number: f"../notebooks/{lesson.name}.md" for lesson in lessons()}

    def link(word: re.Match[str]) -> str:
        return f"[{word[0]}]({pages[word[0]]})" if word[0] in pages else word[0]

    last_cell = re.compile(r"\|[\w, ]+\|$", re.M)
    return last_cell.sub(lambda cell: re.sub(r"\w+", link, cell[0]), glossary)


def _write_manual(folder: Path) -> list[str]:
    """Lay the docs out as the repository does, so that their links hold. Returns their order."""
    root = paths.ASSETS
    readme = (root / "README.md").read_text("utf-8")
    shutil.copytree(root / "docs", folder / "docs")
    shutil.copyfile(root / "LICENSE", folder / "LICENSE")
    docs = [path.relative_to(root).as_posix() for path in sorted(root.glob("docs/*.md"))]
    docs.sort(key=lambda name: readme.rfind(f"({name})") % len(readme))  # unlisted ones last
    names = [*docs, "data/README.md", "CHANGELOG.md"]
    for name in names:
        text = link_pages((root / name).read_text("utf-8"))
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(
            link_lesson_numbers(text) if "glossary" in name else text, "utf-8"
        )
    # The home page lists the lessons, so the README's own list is left out.
    opening, *sections = re.split(r"^(?=## )", readme.partition("\n")[2], flags=re.M)
    kept = [section for section in sections if "](notebooks/solutions/" not in section]
    about = link_pages("".join(["# About the course\n", opening, *kept]))
    (folder / "README.md").write_text(about, "utf-8")
    return [*names, "README.md"]


def _fill_in(page: Path, **values: object) -> None:
    page.write_text(Template(page.read_text("utf-8")).substitute(values), "utf-8")


def _write_sources(folder: Path) -> None:
    shutil.copytree(paths.WEB / "site", folder)
    shutil.copytree(paths.WEB / "explorables", folder / "static" / "explorables")
    (folder / "static" / "app").mkdir()
    shutil.copy(paths.WEB / "app" / "ink.js", folder / "static" / "app")
    shutil.copytree(paths.NOTEBOOKS / "images", folder / "notebooks" / "images")
    extra = folder / "extra"  # Sphinx copies this into the site as it is
    for lesson in lessons():
        markdown = Page(lesson, extra / "notebooks").markdown()
        (folder / "notebooks" / f"{lesson.name}.md").write_text(markdown, "utf-8")

    [built] = WheelBuilder(str(paths.ASSETS)).build(directory=str(extra), versions=["standard"])
    wheel, address = Path(built), colab.repository()
    _fill_in(
        folder / "get.md",
        wheel=wheel.name,
        size=round(wheel.stat().st_size / 1e6),
        colab=_COLAB_WITH_ADDRESS if address else _COLAB_WITH_WHEEL,
        source=f"The source is at <https://github.com/{address}>." if address else "",
    )
    menus = [_menu("", ["get"])]
    for name, members in parts().items():
        titles = {one.name: heading(one).partition(":")[0] for one in members}
        menus.append(_menu(name, [f"{title} <notebooks/{page}>" for page, title in titles.items()]))
    menus.append(_menu("", ["manual"]))  # one entry that unfolds, so that the sidebar fits a screen
    _fill_in(folder / "manual.md", pages="\n".join(_write_manual(folder)))
    cards = "".join(_card(name, members) for name, members in parts().items())
    _fill_in(
        folder / "index.md",
        first=f"notebooks/{lessons()[0].name}.html",
        parts=f'<div class="parts">{cards}</div>',
        menus="\n".join(menus),
    )


def build_site(folder: Path) -> None:
    """Replace an earlier site, and only once the new one is whole."""
    if folder.exists() and any(folder.iterdir()) and not (folder / ".buildinfo").exists():
        raise CourseError(f"{folder} holds other files. Move them, or choose another folder.")
    with tempfile.TemporaryDirectory() as scratch:
        sources, html, trees = (Path(scratch, name) for name in ("sources", "html", "trees"))
        _write_sources(sources)
        if build_main(["--quiet", "--doctree-dir", str(trees), str(sources), str(html)]):
            raise CourseError("Sphinx could not build the site.")
        write_app(open_bundle(), html / "app")
        with drafted(folder) as draft:
            shutil.copytree(html, draft)


if __name__ == "__main__":
    try:
        load_tensorflow()  # quietly; the pads need the reference model's weights
        build_site(site := Path(sys.argv[1]))
    except CourseError as error:
        sys.exit(str(error))
    print(f"Wrote {site}. To see it: python3 -m http.server --bind 127.0.0.1 --directory {site}")
