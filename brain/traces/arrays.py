"""Steps as arrays of observations and actions, from Python or from `.npz` files."""

import logging
import re
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.lib.npyio import NpzFile

from brain.core.action import action_name
from brain.core.columns import Column, ColumnSteps
from brain.core.episode import Episode
from brain.core.errors import SettingError, TraceError
from brain.core.settings import setting
from brain.support.phrases import some_of
from brain.traces.ignoring import ignored
from brain.traces.nested import columns_of
from brain.traces.reader import MOST_BYTES, Reader

log = logging.getLogger(__name__)

ONLY_ACTION = "act"
"""The action's name where a trace gives only its parameters."""

# The keys that data sets for reinforcement learning use.
OBSERVATIONS = ("observations", "observation", "obs", "states", "state")
ACTIONS = ("actions", "action", "acts")
_TERMINALS = ("terminals", "terminal", "terminations", "terminated", "dones", "done")
ENDS = (*_TERMINALS, "timeouts", "timeout", "truncations", "truncated")
_STARTS = ("episode_starts",)
_NAMES = ("episode", "episodes", "episode_id", "episode_ids")


@dataclass(frozen=True)
class ArrayReader(Reader):
    ignore: tuple[str, ...] = setting((), "Features to leave out.")
    columns: tuple[str, ...] = setting((), "A name for every feature, in order.")
    params: tuple[str, ...] = setting((), "A name for every parameter, in order.")

    def read(self, path: Path) -> Iterable[Episode]:
        try:
            with path.open("rb") as file, NpzFile(file, allow_pickle=False) as arrays:
                assert arrays.zip
                if sum(each.file_size for each in arrays.zip.infolist()) > MOST_BYTES:
                    raise TraceError(f"{path} unpacks to too much. Split it into several files.")
                return list(self.episodes(arrays, str(path)))
        except (
            *(ValueError, OSError, EOFError, MemoryError, RuntimeError, SyntaxError, TokenError),
            *(zipfile.BadZipFile, zlib.error),
        ) as error:
            raise TraceError(
                f"{path}: cannot be read: {' '.join(str(error).split()):.200}. Save it again with "
                "numpy.savez, as arrays of numbers or text: pickled objects are never loaded."
            ) from None

    def episodes(self, arrays: Mapping[str, Any], source: str) -> Iterator[Episode]:
        """Features and actions are named as when a Gymnasium environment is recorded."""
        known = (*OBSERVATIONS, *ACTIONS, *ENDS, *_STARTS, *_NAMES)
        if others := [key for key in arrays if _root(key) not in known]:
            log.info("%s: left out the arrays %s.", source, some_of(others))
        features = _columns(arrays, OBSERVATIONS, "obs", source)
        choices = _columns(arrays, ACTIONS, "value", source)
        marks = {key: np.ravel(arrays[key]) for key in (*ENDS, *_STARTS, *_NAMES) if key in arrays}
        length = len(next(iter(choices.values())))
        for name, column in [*features.items(), *choices.items(), *marks.items()]:
            if len(column) != length:
                raise TraceError(
                    f"{source}: {name!r:.60} has {len(column):,} steps, and the actions have "
                    f"{length:,}. Give each array one row a step, with episodes end to end."
                )
        features = _renamed(features, self.columns, "columns")
        names, params = _actions(choices, length)
        unwanted = ignored(features, self.ignore, source, "feature")
        kept = {name: column for name, column in features.items() if name not in unwanted}
        steps = ColumnSteps(kept, names, _renamed(params, self.params, "params")).checked()
        for number, (start, stop) in enumerate(pairwise(_bounds(marks, length))):
            yield Episode(steps[start:stop], str(number), source=source)


def _renamed(columns: dict[str, Column], names: Sequence[str], option: str) -> dict[str, Column]:
    if names and not len(names) == len(set(names)) == len(columns):
        raise SettingError(f"{option}= needs one name for each of: {some_of(columns, 20)}.")
    return dict(zip(names or columns, columns.values(), strict=True))


def _root(key: str) -> str:
    return re.split("[./]", key)[0]


def _columns(
    arrays: Mapping[str, Any], roots: Collection[str], name: str, source: str
) -> dict[str, Column]:
    """`observations/ball` is a part of a map. A map's own keys need no name before them."""
    root = next((root for root in roots if root in map(_root, arrays)), None)
    columns: dict[str, Column] = {}
    for key in (key for key in arrays if _root(key) == root):
        columns |= columns_of(name + key[len(_root(key)) :].replace("/", "."), arrays[key], source)
    if not columns:
        raise TraceError(
            f"{source} has no {next(iter(roots))!r}, or they are empty. It has {some_of(arrays)}. "
            "Give observations and actions, and terminals or dones to end episodes."
        )
    own_key = re.compile(rf"^{name}\.(?!\d+(\.|$))")
    return {own_key.sub("", key): column for key, column in columns.items()}


def _actions(columns: Mapping[str, Column], length: int) -> tuple[Column, dict[str, Column]]:
    """The discrete parts make an action's name, as in `2` or `1,0`. The rest are parameters."""
    params = {key: column for key, column in columns.items() if column.dtype.kind == "f"}
    if len(columns) == 1 and all(((each >= 0) & (each % 1 == 0)).all() for each in params.values()):
        params = {}  # choices that were stored as floats
    names = None
    for column in (column for key, column in columns.items() if key not in params):
        own = _names(column.astype(np.int8) if column.dtype == np.bool_ else column)
        names = own if names is None else names + "," + own
    return np.full(length, ONLY_ACTION, object) if names is None else names, params


def _names(column: Column) -> Column:
    if column.dtype.kind == "i" and 0 <= column.min(initial=0) <= column.max(initial=0) < 2**12:
        return np.array(list(map(str, range(int(column.max(initial=0)) + 1))), object).take(column)
    names = {each: "" if each is None else action_name(each) for each in set(column.tolist())}
    return np.array(list(map(names.get, column.tolist())), object)


def _bounds(marks: Mapping[str, Column], length: int) -> Sequence[int]:
    """The row at which each episode starts, and then the number of rows."""
    is_first = np.zeros(length + 1, np.bool_)
    is_first[[0, length]] = True
    for key, column in marks.items():
        if key in _NAMES:
            is_first[1:-1] |= column[1:] != column[:-1]
        else:
            is_first[slice(1, None) if key in ENDS else slice(-1)] |= column.astype(np.bool_)
    return list(np.flatnonzero(is_first).tolist())
