"""The file that is being recorded, which other programs may move, edit, zip or cut meanwhile."""

import logging
import os
import re
from datetime import UTC, datetime
from io import FileIO
from itertools import takewhile
from pathlib import Path
from time import monotonic, time

RECENT_SECONDS = 1.0
RECENT_BYTES = 8 * 2**20

_STEP = re.compile(rb'"run":"(?:[^"\\]|\\.)*","step":\d+,(?=.*\n)')

log = logging.getLogger(__name__)


class OpenTrace:
    """It goes on in a new file when its own is no longer as it left it.

    A program that copies a file and then removes it, as gzip and `sed -i` do, misses the lines
    that come in between. So the new file begins with the recent lines that may have been missed.
    Readers drop those that turn out to be repeats.
    """

    path: Path
    _file: FileIO | None  # made for the first line, so that a kill leaves none empty
    _size: int
    _earlier: bytearray
    _recent: bytearray

    def __init__(self, folder: Path) -> None:
        self._start_anew(folder)
        self._missed = b""
        self._recent_until = 0.0
        self._create().close()
        self.path.unlink()

    def append(self, line: bytes) -> None:
        """Write the whole line, or raise `OSError` and write none of it."""
        if self._missed or self._is_time_to_forget():
            self.keep()
        elif self._file:
            # A file that was only renamed loses nothing, so the slower look at its path can wait.
            now = os.fstat(self._file.fileno())
            if now.st_size != self._size or now.st_nlink < self._made.st_nlink:
                self.keep()
        self._write(line)

    def keep(self) -> None:
        """Move on if the path is no longer this file as it was left, and forget old lines."""
        if self._file and not self._is_as_left():
            self._missed += self._maybe_missed(os.fstat(self._file.fileno()))
            self._file.close()
            self._start_anew(self.path.parent)
            log.info("The trace is gone, or was changed. Recording to %s.", self.path)
        if self._missed:
            self._write(self._missed)
            self._missed = b""
        if self._is_time_to_forget():
            self._earlier, self._recent = self._recent, bytearray()
            self._recent_until = monotonic() + RECENT_SECONDS

    def close(self) -> None:
        if self._file:
            self._file.close()
            self._file = None
            if not self._size:
                self.path.unlink(missing_ok=True)

    def _start_anew(self, folder: Path) -> None:
        # Names sort in the order of writing, even across a quick restart or a change of time zone.
        self.path = folder / f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}-{os.urandom(2).hex()}.jsonl"
        self._file = None
        self._size = 0
        self._earlier, self._recent = bytearray(), bytearray()

    def _create(self) -> FileIO:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.touch(exist_ok=False)
        file = FileIO(self.path, "a")
        self._made = os.fstat(file.fileno())
        return file

    def _write(self, lines: bytes) -> None:
        file = self._file = self._file or self._create()
        try:
            written = file.write(lines)
            while written < len(lines):
                written += file.write(lines[written:])
        except OSError:
            file.truncate(self._size)
            raise
        self._size += written
        self._recent += lines

    def _is_time_to_forget(self) -> bool:
        return monotonic() > self._recent_until or len(self._recent) > RECENT_BYTES

    def _is_as_left(self) -> bool:
        try:
            now = self.path.stat()
        except OSError:
            return False
        return now.st_size == self._size and os.path.samestat(now, self._made)

    def _maybe_missed(self, old: os.stat_result) -> bytes:
        recent = bytes(self._earlier + self._recent)
        try:
            with self.path.open("rb") as successor:
                successor.seek(max(0, successor.seek(0, os.SEEK_END) - 2 * len(recent)))
                kept = set(_STEP.findall(successor.read()))
        except OSError:
            # A file that was renamed is whole, and one that was removed unread is not wanted.
            was_read = old.st_atime > max(self._made.st_atime, time() - 2 * RECENT_SECONDS)
            was_copied = was_read or any(self.path.parent.glob(f"{self.path.name}.*"))
            return recent if was_copied and not old.st_nlink else b""
        lines = recent.splitlines(keepends=True)
        missed = takewhile(lambda line: kept.isdisjoint(_STEP.findall(line)[:1]), reversed(lines))
        return b"".join(reversed(list(missed)))
