"""Spreads work over processes that end when the command does."""

import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from threading import Thread
from typing import TypeVar

from refpca import progress
from refpca.errors import RefpcaError

Item = TypeVar("Item")
Result = TypeVar("Result")


def _start_worker() -> None:
    from multiprocessing import parent_process

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    progress.watcher.set(None)  # the terminal is the parent's
    # The parent handles each signal, so that no worker prints a traceback.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for name in ("SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and callable(signal.getsignal(number)):
            signal.signal(number, signal.SIG_DFL)
    Thread(target=end_with_parent, daemon=True).start()


def in_parallel(
    function: Callable[[Item], Result], items: Iterable[Item], jobs: int
) -> Iterator[Result]:
    """Like `map`, holding only a few items at a time."""
    if jobs <= 1:
        yield from map(function, items)
        return
    from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor

    waiting: deque[Future[Result]] = deque()
    pool = ProcessPoolExecutor(jobs, initializer=_start_worker)
    try:
        for item in items:
            waiting.append(pool.submit(function, item))
            if len(waiting) > 2 * jobs:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)
    except BrokenExecutor:
        raise RefpcaError("a worker was killed, perhaps for memory; lower --jobs") from None
    finally:
        pool.shutdown(cancel_futures=True)
