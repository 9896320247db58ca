"""The `course` command. Each subcommand is a module with `configure(parser)` and `run(args)`."""

import argparse
import importlib
import io
import os
import sys

from course_utils.runtime import CourseError

COMMANDS = {
    "lab": "copy the lessons to your own folder, and open them in JupyterLab",
    "run": "run the lessons' solutions from start to end, without opening JupyterLab",
    "doctor": "check that the course is installed correctly, and say how to fix any problem",
    "predict": "classify images, folders of them, or the rows of a digit CSV",
    "inspect": "list the classes and problems in a folder of photos, an archive or a CSV file",
    "app": "start a web server for the app, or write the app's files to a folder",
    "assign": "write a notebook for students, with no solutions, hints or quiz answers",
    "grade": "grade submitted notebooks, and write a gradebook and feedback for each student",
    "pack": "download the data and weights that a class needs to work without a network",
}


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Windows pipes lack most alphabets
    parser = argparse.ArgumentParser(prog="course", description="The image classification course.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    try:
        for name, summary in COMMANDS.items():
            command = commands.add_parser(name, help=summary, description=summary)
            # Only the chosen one is imported: that is fast, and leaves `doctor` working.
            if argv[:1] == [name]:
                module = importlib.import_module(f"{__name__}.{name}")
                module.configure(command)
                command.set_defaults(run=module.run)
        args = parser.parse_args(argv)
        return int(args.run(args) or 0)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (CourseError, OSError) as error:
        print(error, file=sys.stderr)
    except ImportError as error:
        print(f"{error}. Run `course doctor` to see how to fix it.", file=sys.stderr)
    except MemoryError:
        print("Out of memory. Close other programs, or use smaller files.", file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    return 1
