"""What a trace reader is."""

import gzip
from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path
from typing import ClassVar

from brain.episode import Episode


class Reader(ABC):
    """A frozen dataclass whose fields are its `--read` options, registered under a suffix.

    It reports what it leaves out through `logging`, and raises `TraceError` for a bad file.
    """

    companions: ClassVar[tuple[str, ...]] = ()
    """Suffixes of files beside its own that it reads along with them."""

    @abstractmethod
    def read(self, path: Path) -> Iterable[Episode]: ...


def read_bytes(path: Path) -> bytes:
    """A trace's contents, gzipped or not."""
    raw = path.read_bytes()
    return gzip.decompress(raw) if path.suffix.lower() == ".gz" else raw
