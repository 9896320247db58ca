"""Shares work among processes that end when the command does."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

from course_utils.runtime import CourseError


def _end_with_the_parent() -> None:
    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)  # no traceback from each worker on Ctrl+C
    threading.Thread(target=wait, daemon=True).start()


def map_in_processes[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], count: int
) -> Iterator[Result]:
    """Results in order. The workers of joblib would wait for ever if the command were killed."""
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _end_with_the_parent)
    try:
        yield from pool.map(work, items)
    except BrokenProcessPool as error:
        raise CourseError(
            "The work was cut off, perhaps for lack of memory. Close other programs, and try again."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)
