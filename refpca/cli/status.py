"""The line on a terminal that shows work going on: a loop's bar, or else the time so far."""

import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from time import monotonic, process_time
from typing import Any

from refpca import progress

_BAR_DELAY, _SILENCE, _TICK = 0.25, 1.25, 0.25
_BUSY_SHARE = 0.1


class _Clock:
    """Shows the time when nothing else has been written for a while."""

    def __init__(self) -> None:
        self._lock, self._heard, self._is_shown = threading.Lock(), monotonic(), False

    def make_way(self) -> None:
        """Call this before writing anything."""
        with self._lock:
            if self._is_shown:
                self._draw("")
            self._heard = monotonic()

    def _draw(self, text: str) -> None:
        self._is_shown = bool(text)
        with suppress(OSError):
            print(f"\r\x1b[K{text}\r", end="", file=sys.stderr, flush=True)

    def run(self, stop: threading.Event) -> None:
        start, used = monotonic(), process_time()
        while not stop.wait(_TICK):
            before, used = used, process_time()
            # A command that waits for typing, or for a pager, must not draw over it.
            is_busy = used - before > _BUSY_SHARE * _TICK
            with self._lock:
                if is_busy and monotonic() - self._heard > _SILENCE:
                    self._draw(f"working: {monotonic() - start:.0f} s")


_clock = _Clock()
make_way = _clock.make_way


def _bar(items: Iterable[Any], label: str) -> Iterator[Any]:
    from tqdm import tqdm

    start = monotonic()
    for item in tqdm(items, desc=label, delay=_BAR_DELAY, leave=False, unit=""):
        yield item
        if monotonic() - start >= _BAR_DELAY:
            make_way()


@contextmanager
def shown_on_a_terminal() -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    token, stop = progress.watcher.set(_bar), threading.Event()
    thread = threading.Thread(target=_clock.run, args=[stop], daemon=True)
    make_way()
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
        make_way()
        progress.watcher.reset(token)
