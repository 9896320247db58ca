"""Shares work among threads that each need a tool of their own, such as a LiteRT interpreter."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

WORKERS = min(os.process_cpu_count() or 1, 4)


def map_in_threads[Tool, Item, Result](
    work: Callable[[Tool, Item], Result], tools: Sequence[Tool], items: Iterable[Item]
) -> Iterator[Result]:
    """Results in order, from one thread a tool. Pillow and LiteRT release the GIL."""
    spare, own = list(tools), threading.local()

    def take_a_tool() -> None:
        own.tool = spare.pop()

    pool = ThreadPoolExecutor(len(tools), initializer=take_a_tool)
    try:
        yield from pool.map(lambda item: work(own.tool, item), items)
    finally:
        pool.shutdown(cancel_futures=True)  # or an interrupt would wait for all the rest
