"""Writing traces: JSON Lines, a step to a line, appended as it happens."""

import os
import threading
import time
from itertools import count
from pathlib import Path
from typing import Any

import msgspec

from brain.action import Action
from brain.episode import Meta, Step
from brain.errors import TraceError
from brain.traces.line import FORMAT_VERSION, step_fields


def new_run_id() -> str:
    return os.urandom(8).hex()


class TraceWriter:
    """Records episodes into one new file in a folder. Threads may share it."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.path = Path(folder, f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(4).hex()}.jsonl")
        self._lock = threading.Lock()
        self._numbers = count()
        self._size = 0
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._file = self.path.open("xb", buffering=0)
        except OSError as error:
            raise TraceError(
                f"{folder}: cannot record there: {error.strerror}. Name a folder you can write to."
            ) from error

    def episode(self, *, meta: Meta | None = None, group: str | None = None) -> "EpisodeWriter":
        return EpisodeWriter(self, str(next(self._numbers)), meta, group)

    def append(self, fields: dict[str, Any]) -> None:
        """Hand one whole line to the operating system, or raise and leave the file as it was."""
        try:
            line = msgspec.json.encode(fields) + b"\n"
        except (TypeError, ValueError, RecursionError) as error:
            raise TraceError(f"the step cannot be recorded as JSON: {error}.") from error
        with self._lock:
            try:
                written = self._file.write(line)
                while written < len(line):
                    written += self._file.write(line[written:])
            except OSError as error:
                self._file.truncate(self._size)
                self._file.seek(self._size)
                raise TraceError(
                    f"{self.path}: cannot record the step: {error.strerror}."
                ) from error
            self._size += written

    def close(self) -> None:
        self._file.close()
        if not self._size:
            self.path.unlink(missing_ok=True)


class EpisodeWriter:
    def __init__(
        self, writer: TraceWriter, name: str, meta: Meta | None, group: str | None
    ) -> None:
        self._writer = writer
        self._heading = {"version": FORMAT_VERSION, "episode": name, "run": new_run_id()}
        self._number = 0
        self._for_next_line: dict[str, Any] = {}
        if meta:
            self._for_next_line["meta"] = meta
        if group is not None:
            self._for_next_line["group"] = group

    def step(self, step: Step) -> None:
        self._append(step_fields(step))
        self._number += 1

    def took(self, action: Action | None) -> None:
        self._for_next_line["taken"] = None if action is None else action.to_data()

    def end(self) -> None:
        if "taken" in self._for_next_line:
            self._append({"end": True})

    def _append(self, fields: dict[str, Any]) -> None:
        self._writer.append(self._heading | {"step": self._number} | fields | self._for_next_line)
        self._for_next_line = {}
