"""The server's log: a line for each event, and a count where one kind comes in a flood."""

import logging
from collections import Counter

LINES_OF_A_KIND = 25
WINDOW_SECONDS = 60.0

log = logging.getLogger(__name__)


class EventLog:
    def __init__(self, now: float) -> None:
        self._counts: Counter[str] = Counter()
        self._window_ends = now + WINDOW_SECONDS

    def note(self, kind: str, line: str, level: int = logging.INFO) -> None:
        self._counts[kind] += 1
        if self._counts[kind] <= LINES_OF_A_KIND:
            # A client's text must not forge a line, or steer the terminal.
            log.log(level, "%s", line if line.isprintable() else repr(line)[1:-1])

    def warn(self, kind: str, line: str) -> None:
        self.note(kind, line, logging.WARNING)

    def tick(self, now: float) -> None:
        if now >= self._window_ends:
            self._window_ends = now + WINDOW_SECONDS
            self.sum_up()

    def sum_up(self) -> None:
        counts, self._counts = self._counts, Counter()
        more = [
            f"{count - LINES_OF_A_KIND:,} {kind}"
            for kind, count in list(counts.items())
            if count > LINES_OF_A_KIND
        ]
        if more:
            log.info("Too many to list in the last minute: %s.", ", ".join(more))
