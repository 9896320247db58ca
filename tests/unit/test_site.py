import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from course_tools.authoring import site
from course_utils.runtime import CourseError, paths


def test_the_site_has_outputs_navigation_search_and_the_app(tmp_path, monkeypatch):
    for name in ("docs", "notebooks/src", "notebooks/solutions"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "README.md").write_text("# Home\n[solved](notebooks/solutions/00_a.ipynb)\n")
    (tmp_path / "docs" / "help.md").write_text("# Help\n")
    (tmp_path / "notebooks" / "src" / "00_a.py").touch()
    cells = [
        new_markdown_cell("# Zebra"),
        new_code_cell("install_in_colab", metadata={"tags": ["setup"]}),
        new_code_cell("never_run", outputs=[new_output("stream", text="saved output")]),
    ]
    nbformat.write(new_notebook(cells=cells), tmp_path / "notebooks/solutions/00_a.ipynb")
    monkeypatch.setattr(paths, "ASSETS", tmp_path)
    monkeypatch.setattr(paths, "NOTEBOOKS", tmp_path / "notebooks")
    monkeypatch.setattr(site, "write_app", lambda bundle, folder: folder.mkdir())

    site.build_site(folder := tmp_path / "site")

    lesson = (folder / "notebooks" / "00_a.html").read_text("utf-8")
    assert "saved output" in lesson
    assert "install_in_colab" not in lesson
    assert 'href="../docs/help.html"' in lesson
    assert "zebra" in (folder / "searchindex.js").read_text("utf-8")
    assert "xref myst" not in (folder / "index.html").read_text("utf-8"), "a link is broken"
    assert (folder / "app").is_dir()


def test_a_folder_with_other_things_is_not_replaced(tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(CourseError, match="Move it away"):
        site.build_site(tmp_path)
    assert (tmp_path / "notes.txt").exists()
