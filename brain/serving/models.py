"""The policies that a server holds by name, each following its file."""

import hashlib
import logging
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from brain.core.errors import BrainError
from brain.core.model import Model
from brain.core.percept import Percept
from brain.core.policy import AnyPolicy, Reactive
from brain.runtime.local import LocalAgent
from brain.runtime.sources import as_policy, import_policy, names_an_object
from brain.serving.protocol import RequestError
from brain.storage import modelfile

type Source = str | os.PathLike[str] | AnyPolicy | Callable[[Percept], object]
"""A model file, `package.module:object`, a policy, or a function of the percept."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Served:
    """One version of a named policy. An episode keeps the version that it began with."""

    name: str
    agent: LocalAgent
    checksum: str


_RECORDER = Served("", LocalAgent(), "")


class Models:
    """The first is for requests that name none."""

    def __init__(self, sources: Mapping[str, Source]) -> None:
        self._slots = {name: _Slot(name, source) for name, source in sources.items()}

    def asked_for(self, model: str | int | None) -> Served:
        if model is None:
            return next((slot.current() for slot in self._slots.values()), _RECORDER)
        name = str(model)
        if name not in self._slots:
            known = f"Choose from {', '.join(self._slots)}." if self._slots else "It only records."
            raise RequestError("unknown_model", f"the server has no model {name!r:.60}. {known}")
        return self._slots[name].current()

    def current(self) -> list[Served]:
        return [slot.current() for slot in self._slots.values()]


def default_name(source: Source) -> str:
    if not isinstance(source, str | os.PathLike):
        return "default"
    return str(source).partition(":")[2] if names_an_object(source) else Path(source).stem


class _Slot:
    def __init__(self, name: str, source: Source) -> None:
        self._path: Path | None = None
        if not isinstance(source, str | os.PathLike):
            policy = as_policy(source)
            self._served = Served(name, LocalAgent(policy), _checksum_of(policy))
        elif names_an_object(source):
            policy = import_policy(str(source))
            checksum = _checksum_of(policy) if isinstance(policy, Model) else _digest(str(source))
            self._served = Served(name, LocalAgent(policy), checksum)
        else:
            self._path = Path(source)
            self._stamp = _stamp(self._path)
            self._served = _load(name, self._path)

    def current(self) -> Served:
        """Looks at the file each time, so the first episode after a replacement already has it."""
        if self._path is not None and (stamp := _stamp(self._path)) != self._stamp:
            self._stamp = stamp
            self._reload(self._path)
        return self._served

    def _reload(self, path: Path) -> None:
        name = self._served.name
        try:
            self._served = _load(name, path)
        except Exception as error:  # whatever a new file does, the running games go on
            cause = error if isinstance(error, BrainError) else f"{path}: {error!r}"
            log.warning("kept the old model %r: %s", name, cause)
        else:
            log.info("Reloaded %r from %s, checksum %.12s.", name, path, self._served.checksum)


def _stamp(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _load(name: str, path: Path) -> Served:
    model = modelfile.load(path)
    agent = LocalAgent(model)
    # Compiled kernels load on first use, which a game in real time cannot wait for.
    # A model that needs options may well refuse this made-up step.
    with suppress(Exception):
        agent.episode().act(dict.fromkeys(model.features))
    return Served(name, agent, model.origin.checksum)


def _checksum_of(policy: AnyPolicy) -> str:
    """A model is known by its contents, saved or not; a user's code only by its name."""
    if isinstance(policy, Model) and policy.origin.learner:
        saved = (
            policy if policy.origin.checksum else modelfile.from_bytes(modelfile.to_bytes(policy))
        )
        return saved.origin.checksum
    code = policy.rule if isinstance(policy, Reactive) else policy
    return _digest(getattr(code, "__qualname__", type(code).__qualname__))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
