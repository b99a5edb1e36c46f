"""A time limit that the long loops consult."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

_deadline: ContextVar[float] = ContextVar("deadline", default=float("inf"))


class OutOfTime(Exception):
    pass


def check_time() -> None:
    if time.monotonic() > _deadline.get():
        raise OutOfTime


@contextmanager
def _until(deadline: float) -> Iterator[None]:
    token = _deadline.set(deadline)
    try:
        yield
    finally:
        _deadline.reset(token)


def time_limit(seconds: float) -> AbstractContextManager[None]:
    return _until(min(_deadline.get(), time.monotonic() + seconds))


def share_of_time(share: float) -> AbstractContextManager[None]:
    """Of what is left."""
    return time_limit(share * (_deadline.get() - time.monotonic()))


def unlimited() -> AbstractContextManager[None]:
    """For short work whose result is kept."""
    return _until(float("inf"))
