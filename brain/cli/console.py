"""The terminal: results on standard output; notes, warnings and progress on standard error."""

import logging
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

from brain.support import progress

if TYPE_CHECKING:
    from rich.progress import Progress


def show(*results: Any) -> None:
    """Print rich tables. In a pipe they keep their full width."""
    from rich.console import Console

    console = Console(width=None if sys.stdout.isatty() else 1000, highlight=False)
    for result in results:
        console.print(result)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        # Looked up each time: a progress bar swaps the stream to keep notes above itself.
        print(f"{prefix}{record.getMessage()}", file=sys.stderr, flush=True)


def report_to_stderr() -> None:
    log = logging.getLogger("brain")
    log.handlers = [_Notes()]
    log.setLevel(logging.INFO)
    log.propagate = False
    if sys.stderr.isatty():
        progress.display.set(_with_bar)


@cache
def _bars() -> Progress:
    from rich.console import Console
    from rich.progress import Progress

    return Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)


def _with_bar(items: Iterable[Any], doing: str, total: int | None) -> Iterator[Any]:
    from rich.markup import escape

    bars = _bars()
    task = bars.add_task(escape(doing), total=total)
    bars.start()
    try:
        for item in items:
            yield item
            bars.advance(task)
    finally:
        bars.remove_task(task)
        if not bars.tasks:
            bars.stop()
