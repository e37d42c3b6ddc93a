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
    """Before each line it checks that its path is still its file, as it left it.

    If not, it goes on in a new file. A program that copies a file and then removes it, as gzip and
    `sed -i` do, misses the lines that come in between. So the new file begins with the recent
    lines that may have been missed. Readers drop those that turn out to be repeats.
    """

    def __init__(self, folder: Path) -> None:
        self.path = _new_path(folder)
        self._file: FileIO | None = None  # made for the first line, so a kill leaves none empty
        self._size = 0
        self._missed = b""
        self._earlier, self._recent = bytearray(), bytearray()
        self._recent_until = 0.0
        self._create().close()
        self.path.unlink()

    def append(self, line: bytes) -> None:
        """Write the whole line, or raise `OSError` and write none of it."""
        if self._file and not self._file.closed and not self._is_as_left():
            self._move_on(self._file)
        if (now := monotonic()) > self._recent_until or len(self._recent) > RECENT_BYTES:
            self._earlier, self._recent = self._recent, bytearray()
            self._recent_until = now + RECENT_SECONDS
        if lines := self._missed + line:
            file = self._file = self._file or self._create()
            try:
                written = file.write(lines)
                while written < len(lines):
                    written += file.write(lines[written:])
            except OSError:
                file.truncate(self._size)
                raise
            self._size, self._missed = self._size + written, b""
            self._recent += lines

    def close(self) -> None:
        if self._file:
            self._file.close()
            if not self._size:
                self.path.unlink(missing_ok=True)

    def _create(self) -> FileIO:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        file = FileIO(
            self.path, "a", opener=lambda path, flags: os.open(path, flags | os.O_EXCL, 0o666)
        )
        self._made, self._name = os.fstat(file.fileno()), os.fsencode(self.path)
        return file

    def _is_as_left(self) -> bool:
        try:
            now = os.stat(self._name)  # noqa: PTH116 (Path.stat takes longer, at every step)
        except OSError:
            return False
        return now.st_size == self._size and os.path.samestat(now, self._made)

    def _move_on(self, file: FileIO) -> None:
        self._missed += self._maybe_missed(os.fstat(file.fileno()))
        file.close()
        self.path, self._file, self._size = _new_path(self.path.parent), None, 0
        self._earlier, self._recent = bytearray(), bytearray()
        log.info("The trace is gone, or was changed. Recording to %s.", self.path)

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


def _new_path(folder: Path) -> Path:
    """Names sort in the order of writing, even across a quick restart or a change of time zone."""
    return folder / f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}-{os.urandom(2).hex()}.jsonl"
