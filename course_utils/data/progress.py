"""The progress bar of long file work. It appears only if there is a wait, and clears itself."""

import sys
from typing import Any

from tqdm import tqdm


def progress_bar(title: str, items: Any = None, **options: Any) -> Any:
    options.setdefault("delay", 0.5)
    return tqdm(items, title, file=sys.stdout, leave=False, **options)
