"""`course inspect`: what the course sees in a photo folder, an archive or a digit table."""

import argparse
import contextlib
import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from course_utils.data.digit_csv import is_table, read_digit_csv
from course_utils.runtime import paths
from course_utils.runtime.quiet import silenced


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path",
        type=paths.typed,
        metavar="PATH",
        help="a folder of photos, a zip or tar archive, or a CSV file",
    )
    parser.add_argument("--json", action="store_true", help="print the result as a JSON object")


def _table(path: Path) -> tuple[dict[str, Any], str]:
    images, labels = read_digit_csv(path)
    digits = [] if labels is None else labels.tolist()
    classes = dict(sorted(Counter(map(str, digits)).items()))
    facts = {
        "rows": len(images),
        "labelled": labels is not None,
        "classes": classes,
        "pixel_sum": int(images.sum(dtype="int64")),
    }
    lines = [f"{len(images):,} digits of 28 x 28 pixels, with{'' if classes else 'out'} labels"]
    lines += [f"{count:>8,}   of {label}" for label, count in classes.items()]
    return facts, "\n".join(lines)


def _photos(path: Path, progress: bool) -> tuple[dict[str, Any], str]:
    from course_utils.data.photos import read_photos  # slow to import, and no table needs it

    with contextlib.nullcontext() if progress else silenced():
        photos = read_photos(path)
    facts = {
        "classes": photos.counts,
        "splits": {part: len(members) for part, members in photos.parts.items() if members},
        "unlabelled": len(photos.unlabelled),
        "skipped": list(photos.skipped),
        "reasons": photos.skipped,
        "warnings": photos.warnings,
    }
    return facts, photos.describe(most=None)


def run(args: argparse.Namespace) -> None:
    progress = sys.stdout.isatty() and not args.json
    facts, text = _table(args.path) if is_table(args.path) else _photos(args.path, progress)
    print(json.dumps(facts) if args.json else text)
