"""Lets a front end watch long loops. Nothing is shown unless one asks."""

from collections.abc import Callable, Iterable
from contextvars import ContextVar
from typing import Any, TypeVar

Item = TypeVar("Item")
Watcher = Callable[[Iterable[Any], str], Iterable[Any]]

watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def track(items: Iterable[Item], label: str) -> Iterable[Item]:
    """Return `items`, passed through the current watcher if there is one."""
    watch = watcher.get()
    return watch(items, label) if watch else items
