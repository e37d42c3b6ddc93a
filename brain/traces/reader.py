"""What a trace reader is."""

import gzip
import io
import logging
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from brain.core.episode import Episode
from brain.core.errors import TraceError
from brain.support.progress import track

log = logging.getLogger(__name__)

MOST_BYTES = 2 * 2**30
"""In one file, once unpacked. Its steps take several times that in memory."""


class Reader(ABC):
    """A frozen dataclass whose fields are its `--read` options, registered under a suffix.

    It reports what it leaves out through `logging`, and raises `TraceError` for a bad file.
    """

    companions: ClassVar[tuple[str, ...]] = ()
    """Suffixes of files beside its own that it reads along with them."""

    @abstractmethod
    def read(self, path: Path) -> Iterable[Episode]: ...

    def read_all(self, paths: Sequence[Path]) -> Iterable[Episode]:
        """Episodes with their `source`. A reader whose files bear on each other overrides this."""
        for path in track(paths, "Reading"):
            source = str(path)
            for episode in self.read(path):
                yield episode if episode.source == source else replace(episode, source=source)

    def recognises(self, path: Path) -> bool:
        """Whether a file with its suffix, met in a folder, is a trace and not, say, a note."""
        return True


def read_bytes(path: Path, at_most: int | None = None) -> bytes:
    """A trace's contents, gzipped or not, or only the first `at_most` bytes."""
    _check_size(path, path.stat().st_size)
    if path.suffix.lower() != ".gz":
        with path.open("rb") as plain:
            return plain.read(at_most)
    try:
        with gzip.open(path) as packed:
            return _unpack(packed, path, at_most)
    except (gzip.BadGzipFile, zlib.error) as error:
        raise TraceError(
            f"{path}: cannot be unpacked: {error}. Copy it again, or drop .gz from its name."
        ) from error


def _unpack(packed: gzip.GzipFile, path: Path, at_most: int | None) -> bytes:
    """A program that is killed while writing leaves a file without its end."""
    whole = io.BytesIO()
    try:
        while (at_most is None or whole.tell() < at_most) and (part := packed.read1(2**20)):
            whole.write(part)
            _check_size(path, whole.tell())
    except EOFError:
        if at_most is None:
            log.warning("%s is cut off, so it is read up to its last whole line.", path)
        whole.truncate(whole.getvalue().rfind(b"\n") + 1)
    return whole.getvalue()[:at_most]


def _check_size(path: Path, size: int) -> None:
    if size > MOST_BYTES:
        raise TraceError(
            f"{path}: a trace may hold {MOST_BYTES / 2**30:g} GiB, and this has more. "
            "Split it into several files."
        )
