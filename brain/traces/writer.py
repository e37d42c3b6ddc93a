"""Recording: JSON Lines, a step to a line, appended as it happens."""

import os
import threading
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

import msgspec

from brain.core.action import Action
from brain.core.episode import Meta, Step
from brain.core.errors import TraceError
from brain.traces.line import FORMAT_VERSION, action_fields, plain_data, step_fields
from brain.traces.open_trace import OpenTrace

_encode = msgspec.json.Encoder(enc_hook=plain_data).encode


def new_run_id() -> str:
    return os.urandom(8).hex()


class TraceWriter:
    """Records episodes into a new file in a folder. Threads may share it."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self._folder = Path(folder)
        self._lock = threading.Lock()
        self._numbers = count()
        try:
            self._trace = OpenTrace(self._folder.absolute())
        except OSError as error:
            raise TraceError(
                f"{folder}: cannot record there: {error.strerror}. Name a folder you can write to."
            ) from error

    @property
    def path(self) -> Path:
        """The file in hand, in the folder as it was named."""
        return self._folder / self._trace.path.name

    def episode(self, *, meta: Meta | None = None, group: str | None = None) -> EpisodeWriter:
        return EpisodeWriter(self, str(next(self._numbers)), new_run_id(), meta, group)

    def append(self, fields: dict[str, Any]) -> None:
        """Hand one whole line to the operating system, or raise and leave the file as it was."""
        try:
            line = _encode(fields) + b"\n"
        except (TypeError, ValueError, RecursionError) as error:
            raise TraceError(f"the step cannot be recorded as JSON: {error}.") from error
        try:
            with self._lock:
                self._trace.append(line)
        except OSError as error:
            raise TraceError(f"{self.path}: cannot record the step: {error.strerror}.") from error

    def keep(self) -> None:
        """Look after the file while no steps come. If that fails, the next step says so."""
        with self._lock, suppress(OSError):
            self._trace.keep()

    def close(self) -> None:
        self.keep()
        self._trace.close()


class EpisodeWriter:
    def __init__(
        self,
        writer: TraceWriter,
        name: str,
        run: str,
        meta: Meta | None,
        group: str | None,
        first_step: int = 0,
    ) -> None:
        self._writer = writer
        self._heading = {"version": FORMAT_VERSION, "episode": name, "run": run}
        self._number = first_step
        self._opening: dict[str, Any] = {"meta": meta} if meta else {}
        if group is not None:
            self._opening["group"] = group
        self._taken: dict[str, Any] = {}

    def step(self, step: Step) -> None:
        self._write(step_fields(step))
        self._number += 1

    def took(self, action: Action | None) -> None:
        """It goes on the next line, and is refused with that line."""
        self._taken = {"taken": action_fields(action)}

    def end(self) -> None:
        if self._taken:
            self._write({"end": True})

    def _write(self, fields: dict[str, Any]) -> None:
        line = {**self._heading, "step": self._number, **fields, **self._opening, **self._taken}
        self._taken = {}
        self._writer.append(line)
        self._opening = {}
