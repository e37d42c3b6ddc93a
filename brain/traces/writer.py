"""Writing traces: JSON Lines, a step to a line, appended as it happens."""

import os
import threading
from datetime import UTC, datetime
from io import FileIO
from itertools import count
from pathlib import Path
from typing import Any

import msgspec

from brain.core.action import Action
from brain.core.episode import Meta, Step
from brain.core.errors import TraceError
from brain.traces.line import FORMAT_VERSION, action_fields, plain_data, step_fields

_encode = msgspec.json.Encoder(enc_hook=plain_data).encode


def new_run_id() -> str:
    return os.urandom(8).hex()


class TraceWriter:
    """Records episodes into one new file in a folder. Threads may share it."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.path = _new_path(Path(folder))
        self._lock = threading.Lock()
        self._numbers = count()
        self._size = 0
        self._file: FileIO | None = None  # made for the first line, so a kill leaves none empty
        try:
            self._create().close()
            self.path.unlink()
        except OSError as error:
            raise TraceError(
                f"{folder}: cannot record there: {error.strerror}. Name a folder you can write to."
            ) from error

    def episode(self, *, meta: Meta | None = None, group: str | None = None) -> EpisodeWriter:
        return EpisodeWriter(self, str(next(self._numbers)), meta, group, new_run_id())

    def append(self, fields: dict[str, Any]) -> None:
        """Hand one whole line to the operating system, or raise and leave the file as it was."""
        try:
            line = _encode(fields) + b"\n"
        except (TypeError, ValueError, RecursionError) as error:
            raise TraceError(f"the step cannot be recorded as JSON: {error}.") from error
        with self._lock:
            try:
                self._file = self._file or self._create()
                written = self._file.write(line)
                while written < len(line):
                    written += self._file.write(line[written:])
            except OSError as error:
                if self._file:
                    self._file.truncate(self._size)
                    self._file.seek(self._size)
                raise TraceError(
                    f"{self.path}: cannot record the step: {error.strerror}."
                ) from error
            self._size += written

    def renew_if_gone(self) -> bool:
        """Go on in a new file if ours was moved, zipped or deleted, which writing never notices."""
        with self._lock:
            if not self._file or os.path.exists(self.path):  # noqa: PTH110 (Path.exists may raise)
                return False
            self._file.close()
            self.path, self._file, self._size = _new_path(self.path.parent), None, 0
            return True

    def close(self) -> None:
        if self._file:
            self._file.close()
            if not self._size:
                self.path.unlink(missing_ok=True)

    def _create(self) -> FileIO:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        return FileIO(self.path, "x")


def _new_path(folder: Path) -> Path:
    """Names sort in the order of writing, even across a quick restart or a change of time zone."""
    return folder / f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}-{os.urandom(2).hex()}.jsonl"


class EpisodeWriter:
    def __init__(
        self, writer: TraceWriter, name: str, meta: Meta | None, group: str | None, run: str
    ) -> None:
        self._writer = writer
        self._heading = {"version": FORMAT_VERSION, "episode": name, "run": run}
        self._number = 0
        self._for_next_line: dict[str, Any] = {}
        if meta:
            self._for_next_line["meta"] = meta
        if group is not None:
            self._for_next_line["group"] = group

    def step(self, step: Step) -> None:
        self.write(self._number, step_fields(step))
        self._number += 1

    def took(self, action: Action | None) -> None:
        self._for_next_line["taken"] = action_fields(action)

    def end(self) -> None:
        if "taken" in self._for_next_line:
            self.write(self._number, {"end": True})

    def write(self, number: int, fields: dict[str, Any]) -> None:
        """One line, for a server, whose clients number the steps."""
        self._writer.append({**self._heading, "step": number, **fields, **self._for_next_line})
        self._for_next_line = {}
