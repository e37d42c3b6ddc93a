"""From files, folders and data frames, in any format that a reader knows, to episodes."""

import gc
import logging
import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from brain.core.episode import Episode
from brain.core.errors import SettingError, TraceError
from brain.core.settings import configure, fields_of, setting_name
from brain.support.phrases import counted, some_of
from brain.traces import files
from brain.traces.ignoring import NothingToIgnoreError, without_ignoring
from brain.traces.mending import reconciled
from brain.traces.reader import Reader
from brain.traces.suspects import advice, suspects

if TYPE_CHECKING:
    from pandas import DataFrame

log = logging.getLogger(__name__)


def read(
    *traces: str | os.PathLike[str] | DataFrame, options: Mapping[str, object] | None = None
) -> list[Episode]:
    """The episodes of files, folders or pandas data frames. `options` are those of `--read`."""
    given = {setting_name(key): value for key, value in (options or {}).items()}
    paths = [Path(each) for each in traces if isinstance(each, str | os.PathLike)]
    frames = [each for each in traces if not isinstance(each, str | os.PathLike)]
    if not traces or (paths and frames):
        raise TraceError("name one or more files and folders, or else give data frames.")
    with _no_garbage_collection():
        return _read_frames(frames, given) if frames else _read_paths(paths, given)


def _read_frames(frames: Sequence[DataFrame], given: Mapping[str, object]) -> list[Episode]:
    from brain.traces.tables.frames import grid_of_frame
    from brain.traces.tables.options import Options
    from brain.traces.tables.understanding import episodes_in

    grids = [grid_of_frame(frame, number) for number, frame in enumerate(frames, 1)]
    options = configure(Options, given, name="the table reader")
    episodes = episodes_in(grids, options)
    _warn_of_suspects(episodes, options)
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
        problem = "there are no steps" if chosen else "there is no file that a reader knows"
        raise TraceError(
            f"{some_of(paths, 3)}: {problem}. Record an expert with `brain record`, or name a "
            "table or a JSON Lines trace."
        )
    places = {str(path): place for place, path in enumerate(found.traces)}
    return sorted(episodes, key=lambda episode: places.get(episode.source, len(places)))


def _read_each(jobs: Sequence[tuple[Reader, Sequence[Path]]]) -> list[Episode]:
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
                reader = without_ignoring(reader, error.unwanted)
        _warn_of_suspects(episodes, reader)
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


def _warn_of_suspects(episodes: Sequence[Episode], reader: object) -> None:
    if hasattr(reader, "ignore") and (found := suspects(episodes)):
        log.warning("%s", advice(found, reader))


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
