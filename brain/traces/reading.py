"""From files, folders and data frames, in any format that a reader knows, to episodes."""

import gc
import logging
import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from brain.core.episode import Episode
from brain.core.errors import SettingError, TraceError
from brain.core.settings import configure, fields_of, setting_name
from brain.support.phrases import counted, some_of
from brain.traces import files
from brain.traces.ignoring import NothingToIgnoreError
from brain.traces.mending import reconciled
from brain.traces.reader import Reader
from brain.traces.suspects import warn_of_features

if TYPE_CHECKING:
    from pandas import DataFrame

log = logging.getLogger(__name__)


def read(
    *traces: str | os.PathLike[str] | DataFrame | Mapping[str, Any],
    options: Mapping[str, object] | None = None,
) -> list[Episode]:
    """The episodes of files, folders, data frames or maps of arrays. `options` are `--read`'s."""
    given = {setting_name(key): value for key, value in (options or {}).items()}
    paths = [Path(each) for each in traces if isinstance(each, str | os.PathLike)]
    if not traces or 0 < len(paths) < len(traces):
        raise TraceError("name one or more files and folders, or else give data frames or arrays.")
    with _no_garbage_collection():
        return _read_paths(paths, given) if paths else _read_objects(traces, given)


def _read_objects(objects: Sequence[Any], given: Mapping[str, object]) -> list[Episode]:
    reader: object
    # Copies, so that a later change to the originals leaves the episodes alone.
    objects = [deepcopy(dict(each) if isinstance(each, Mapping) else each) for each in objects]
    if all(isinstance(each, Mapping) for each in objects):
        from brain.traces.arrays import ArrayReader

        reader = arrays = configure(ArrayReader, given, name="the array reader")
        found = (arrays.episodes(each, f"arrays {n}") for n, each in enumerate(objects, 1))
        episodes = list(chain.from_iterable(found))
    else:
        from brain.traces.tables.frames import FrameReader

        reader = frames = configure(FrameReader, given, name="the table reader")
        episodes = frames.episodes({f"data frame {n}": each for n, each in enumerate(objects, 1)})
    warn_of_features(episodes, reader)
    return episodes


def _read_paths(paths: Sequence[Path], given: dict[str, object]) -> list[Episode]:
    form = str(given.pop("format", "")).strip(" .").lower()
    found = files.find(paths, form or None)
    readers = _configured(dict.fromkeys(found.traces.values()), given)
    chosen: dict[type[Reader], list[Path]] = {}
    try:
        for path, kind in found.traces.items():
            if path in found.named or readers[kind].recognises(path):
                chosen.setdefault(kind, []).append(path)
            else:
                found.others.append(path)
        _require_known(given, chosen)
        if found.others:
            names = some_of((path.name for path in found.others), 3)
            log.info("Passed over %s: %s.", counted(len(found.others), "other file"), names)
        episodes = _read_each([(readers[kind], its_paths) for kind, its_paths in chosen.items()])
    except OSError as error:
        raise TraceError(f"{error.filename}: cannot be read: {error.strerror}.") from error
    if not episodes:
        for path in found.others:
            files.refuse_lone_companion(path)
        problem = "there are no steps" if chosen else "there is no file that a reader knows"
        raise TraceError(
            f"{some_of(paths, 3)}: {problem}. Record an expert with `brain record`, or name a "
            "table or a JSON Lines trace."
        )
    places = {str(path): place for place, path in enumerate(found.traces)}
    return sorted(episodes, key=lambda episode: places.get(episode.source, len(places)))


def _read_each(jobs: Sequence[tuple[Any, Sequence[Path]]]) -> list[Episode]:
    exact: list[Episode] = []
    sources = defaultdict[object, list[Episode]](list)
    lacking, ignoring = Counter[str](), sum(hasattr(reader, "ignore") for reader, _ in jobs)
    for reader, paths in jobs:
        while True:
            try:
                episodes = list(reader.read_all(paths))
                break
            except NothingToIgnoreError as error:  # a mistake only if no reader finds the name
                lacking[error.unwanted] += 1
                if lacking[error.unwanted] == ignoring:
                    raise
                reader = replace(reader, ignore=tuple(set(reader.ignore) - {error.unwanted}))
        warn_of_features(episodes, reader)
        folds = getattr(reader, "case", "") == "fold"
        recorded = {episode.source for episode in episodes if episode.run}
        for episode in episodes:
            (sources[type(reader), episode.source in recorded] if folds else exact).append(episode)
    return exact + reconciled(list(sources.values()))


def _configured(
    kinds: Collection[type[Reader]], given: Mapping[str, object]
) -> dict[type[Reader], Reader]:
    return {
        kind: configure(
            kind, {key: given[key] for key in given if key in fields_of(kind)}, name="--read"
        )
        for kind in kinds
    }


def _require_known(given: Mapping[str, object], kinds: Collection[type[Reader]]) -> None:
    known = dict.fromkeys([*(name for kind in kinds for name in fields_of(kind)), "format"])
    if kinds and (unknown := [key for key in given if key not in known]):
        raise SettingError(
            f"the reader of these traces has no option {unknown[0]!r}. "
            f"Its options are {', '.join(known)}."
        )


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """Steps hold no cycles, and looking for some among them takes a third of reading's time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
