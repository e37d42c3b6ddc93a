"""Progress of long work. The library only reports it; the command line draws it."""

from collections.abc import Callable, Iterable, Sized
from contextvars import ContextVar
from typing import Any

type Display = Callable[[Iterable[Any], str, int | None], Iterable[Any]]

display: ContextVar[Display | None] = ContextVar("display", default=None)


def track[T](items: Iterable[T], doing: str, total: int | None = None) -> Iterable[T]:
    """The same items, counted on a progress bar where one is shown."""
    show = display.get()
    if show is None:
        return items
    return show(items, doing, len(items) if total is None and isinstance(items, Sized) else total)
