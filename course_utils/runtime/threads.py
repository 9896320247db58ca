"""Shares work among threads that each need a tool of their own, such as a LiteRT interpreter."""

import queue
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Tool = TypeVar("Tool")
Item = TypeVar("Item")
Result = TypeVar("Result")


def map_in_threads(
    work: Callable[[Tool, Item], Result], tools: Sequence[Tool], items: Iterable[Item]
) -> Iterator[Result]:
    """Results in order, from one thread a tool. Pillow and LiteRT release the GIL."""
    idle: queue.SimpleQueue[Tool] = queue.SimpleQueue()
    for tool in tools:
        idle.put(tool)

    def borrow(item: Item) -> Result:
        tool = idle.get()
        try:
            return work(tool, item)
        finally:
            idle.put(tool)

    pool = ThreadPoolExecutor(len(tools))
    try:
        yield from pool.map(borrow, items)
    finally:
        pool.shutdown(cancel_futures=True)  # or an interrupt would wait for all the rest
