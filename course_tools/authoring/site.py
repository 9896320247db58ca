"""`make site`: the README, the executed lessons, the docs and the digit app as a static site."""

import shutil
import sys
import tempfile
from pathlib import Path

from sphinx.cmd.build import build_main

from course_tools.authoring.editions import notebook_bytes, read_notebook
from course_tools.authoring.sources import lessons, tags
from course_utils.export.app import write_app
from course_utils.export.bundle import open_bundle
from course_utils.runtime import CourseError, paths

SETTINGS = {
    "project": "Image classification, hands on",
    "html_title": "Image classification, hands on",
    "extensions": ["myst_nb"],
    "html_theme": "furo",
    "html_show_copyright": False,
    "html_copy_source": False,
    "nb_execution_mode": "off",
    "myst_heading_anchors": 3,
    "suppress_warnings": ["mystnb.unknown_mime_type"],  # verdicts, which also come as plain text
}
APP_PAGE = """\
# Try the digit app

Draw a digit. The model runs in your browser, and nothing is sent anywhere.
To install the app on a phone, <a href="app/">open it by itself</a>.

<iframe src="app/" title="Digit app" allow="camera" style="width:100%; height:600px; border:0">
</iframe>
"""


def _menu(caption: str, *pages: str) -> str:
    entries = "\n".join(pages)
    return f"\n```{{toctree}}\n:hidden:\n:glob:\n:caption: {caption}\n\n{entries}\n```\n"


def _write_sources(folder: Path) -> None:
    """Lay the pages out as the repository does, so that their links hold."""
    root = paths.ASSETS
    shutil.copytree(root / "docs", folder / "docs")
    others = [*root.glob("CHANGELOG.md"), *root.glob("data/*.md")]
    for file in [*others, *root.glob("LICENSE")]:
        copy = folder / file.relative_to(root)
        copy.parent.mkdir(exist_ok=True)
        shutil.copyfile(file, copy)
    (folder / "notebooks").mkdir()
    for lesson in lessons():
        notebook = read_notebook(lesson.solution)
        notebook.cells = [c for c in notebook.cells if not {"setup", "results"} & set(tags(c))]
        (folder / "notebooks" / lesson.solution.name).write_bytes(notebook_bytes(notebook))
    readme = (
        (root / "README.md").read_text("utf-8").replace("](notebooks/solutions/", "](notebooks/")
    )
    about = [file.relative_to(root).as_posix() for file in others]
    menus = _menu("Lessons", "notebooks/*", "try") + _menu("Manual", "docs/*", *about)
    (folder / "index.md").write_text(readme + menus, "utf-8")
    (folder / "try.md").write_text(APP_PAGE, "utf-8")
    (folder / "conf.py").write_text(f"globals().update({SETTINGS!r})", "utf-8")


def build_site(folder: Path) -> None:
    """Replace an earlier site, and only once the new one is whole."""
    if folder.exists() and any(folder.iterdir()) and not (folder / ".buildinfo").exists():
        raise CourseError(f"{folder} holds something other than the site. Move it away.")
    with tempfile.TemporaryDirectory() as scratch:
        sources, html, trees = (Path(scratch, name) for name in ("sources", "html", "trees"))
        _write_sources(sources)
        if build_main(["--quiet", "--doctree-dir", str(trees), str(sources), str(html)]):
            raise CourseError("Sphinx could not build the site.")
        write_app(open_bundle(), html / "app")
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(html, folder, dirs_exist_ok=True)


if __name__ == "__main__":
    try:
        build_site(site := Path(sys.argv[1]))
    except CourseError as error:
        sys.exit(str(error))
    print(f"Wrote {site}. To see it: python3 -m http.server --bind 127.0.0.1 --directory {site}")
