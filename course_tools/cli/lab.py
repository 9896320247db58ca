"""`course lab`: the learner's own copies of the lessons, in JupyterLab."""

import argparse
import contextlib
import hashlib
import json
import os
import sysconfig
from pathlib import Path

from course_tools.cli import doctor
from course_utils.runtime import CourseError, files, paths

RECORD = ".lessons.json"  # what each copy held when it was made
SETTINGS = Path(__file__).with_name("jupyter")  # save often: Ctrl+C does not save


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        nargs="?",
        metavar="FOLDER",
        help="where to keep your lessons (default: COURSE_HOME if it is set, or ~/image-course)",
    )
    parser.add_argument(
        "options",
        nargs=argparse.REMAINDER,
        help="options to pass on to JupyterLab, such as --no-browser --port 8890",
    )
    # Nothing counts as an option of ours, so that JupyterLab's pass through with their values.
    parser.prefix_chars = "\0"
    parser.set_defaults(print_help=parser.print_help)


def _fingerprint(notebook: Path) -> str | None:
    """Covers text and outputs, but not the metadata that JupyterLab rewrites on opening."""
    try:
        cells = json.loads(notebook.read_bytes())["cells"]
        content = [("".join(cell["source"]), cell.get("outputs")) for cell in cells]
    except (ValueError, KeyError, TypeError):
        return None
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def copy_lessons(folder: Path) -> None:
    """Add missing lessons and update untouched ones. One that was edited or run is left alone."""
    copied: dict[str, str | None] = {}
    with contextlib.suppress(FileNotFoundError, ValueError):
        copied = json.loads((folder / RECORD).read_bytes())
    originals = [*paths.NOTEBOOKS.glob("*.ipynb"), *paths.NOTEBOOKS.glob("solutions/*.ipynb")]
    for original in sorted(originals):
        name = original.relative_to(paths.NOTEBOOKS).as_posix()
        copy, newest = folder / name, _fingerprint(original)
        if not copy.exists():
            files.write(copy, original.read_bytes())
        elif (own := _fingerprint(copy)) != newest:
            if not own or own != copied.get(name):
                if copied.get(name) != newest:
                    print(
                        f"Kept your {name}. For the new version, rename yours and run this again."
                    )
                continue
            files.write(copy, original.read_bytes())
            print(f"Updated {name}")
        copied[name] = newest
    files.write(folder / RECORD, json.dumps(copied, indent=1).encode())


def run(args: argparse.Namespace) -> None:
    options = [word for word in (args.folder, *args.options) if word and word != "--"]
    if {"-h", "--help"} & set(options):
        args.print_help()
        return
    named = options and not options[0].startswith("-")
    folder = paths.typed(options.pop(0)).resolve() if named else paths.home()
    if not (folder / RECORD).exists():
        options.append("--LabApp.default_url=/lab/tree/00_setup.ipynb")
    if hasattr(os, "geteuid") and os.geteuid() == 0 and "--allow-root" not in options:
        options.append("--allow-root")
    copy_lessons(folder)
    print(f"Your lessons are in {paths.shown(folder)}. To stop, press Ctrl+C twice.", flush=True)
    os.environ.update(paths.settings(), COURSE_HOME=str(folder))
    # So that `!course` works in a cell, though make activates no environment.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    settings = [os.environ.get("JUPYTER_CONFIG_PATH"), str(SETTINGS)]
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, settings))
    try:
        doctor.folder_names()
    except CourseError as problem:
        print(problem, flush=True)

    from jupyterlab.labapp import LabApp

    LabApp.launch_instance([f"--ServerApp.root_dir={folder}", *options])
