"""Times work that child processes do, and watches their memory."""

import contextlib
import threading
import time
from collections.abc import Iterable, Iterator

import psutil


def memory_of(processes: Iterable[psutil.Process]) -> int:
    """Their resident bytes, in all. One that has ended counts for nothing."""
    total = 0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            total += process.memory_info().rss
    return total


@contextlib.contextmanager
def measured() -> Iterator[dict[str, float]]:
    """After the block, the dict has its `seconds` and the `peak_gb` of all child processes."""
    figures, finished = {"seconds": 0.0, "peak_gb": 0.0}, threading.Event()

    def watch() -> None:
        while not finished.wait(0.2):
            now = memory_of(psutil.Process().children(recursive=True))
            figures["peak_gb"] = max(figures["peak_gb"], round(now / 1e9, 2))

    began = time.perf_counter()
    threading.Thread(target=watch, daemon=True).start()
    try:
        yield figures
    finally:
        finished.set()
        figures["seconds"] = round(time.perf_counter() - began, 1)
