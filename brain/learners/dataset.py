"""Episodes as arrays of numbers, which is how most learners want them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, pairwise, repeat
from math import isnan, nan

import numpy as np
from numpy.typing import NDArray

from brain.core.action import Action
from brain.core.columns import Column, ColumnSteps, values_in
from brain.core.episode import Episode, Step
from brain.core.percept import Value
from brain.core.schema import Feature, Schema, as_number, category_key

NO_ACTION = -1
_STEPS_AT_ONCE = 4096


@dataclass(frozen=True)
class Actions:
    """One action, or none, for each step."""

    codes: NDArray[np.int32]
    """Places in `Schema.actions`, or `NO_ACTION`."""
    params: Mapping[str, NDArray[np.float64]]
    """NaN where the step's action has no such parameter."""


@dataclass(frozen=True)
class Dataset:
    """All steps of all episodes, end to end."""

    schema: Schema
    values: NDArray[np.float64]
    """A row for each step, equal to `schema.encode(percept)`."""
    lessons: Actions
    """What to learn. `NO_ACTION` marks a step that is only history."""
    taken: Actions
    """What really happened, which memory follows. `NO_ACTION` if no expert ever took it."""
    legal: NDArray[np.bool_] | None
    """Steps by actions, or None where the game never restricts them."""
    bounds: NDArray[np.int64]
    """The row at which each episode starts, and then the number of rows."""

    def __len__(self) -> int:
        return len(self.values)

    @property
    def examples(self) -> NDArray[np.intp]:
        """The rows that have a lesson."""
        return np.flatnonzero(self.lessons.codes != NO_ACTION)

    @property
    def episodes(self) -> list[slice]:
        return [slice(start, stop) for start, stop in pairwise(self.bounds.tolist())]

    @classmethod
    def of(cls, episodes: Sequence[Episode]) -> Dataset:
        blocks = list(_blocks(episodes))
        lessons, taken = [block.lessons for block in blocks], [block.taken for block in blocks]
        features, values = _encode_features(blocks)
        schema = Schema(features, _action_params(lessons))
        lengths = [len(episode.steps) for episode in episodes if len(episode.steps)]
        return cls(
            schema,
            values,
            _encode_actions(lessons, schema),
            _encode_actions(taken, schema),
            _encode_legal(blocks, schema),
            np.cumsum([0, *lengths], dtype=np.int64),
        )


@dataclass(frozen=True)
class _ActionColumns:
    names: list[str]
    """Empty for none."""
    params: Mapping[str, NDArray[np.float64]]

    @classmethod
    def of(cls, actions: Sequence[Action | None]) -> _ActionColumns:
        given = [action.params if action else {} for action in actions]
        keys = dict.fromkeys(key for params in given for key in params)
        return cls(
            [action.name if action else "" for action in actions],
            {key: np.array([params.get(key, nan) for params in given]) for key in keys},
        )


@dataclass(frozen=True)
class _Block:
    """Some steps as columns. Going block by block keeps few step objects alive at a time."""

    features: Mapping[str, Column]
    lessons: _ActionColumns
    taken: _ActionColumns
    legal: Sequence[tuple[str, ...] | None]

    @classmethod
    def of(cls, steps: Sequence[Step]) -> _Block:
        percepts = [step.seen.percept for step in steps]
        names: set[str] = set().union(*percepts)
        return cls(
            {name: _column([percept.get(name) for percept in percepts]) for name in names},
            _ActionColumns.of([step.lesson for step in steps]),
            _ActionColumns.of([step.action for step in steps]),
            [step.seen.legal for step in steps],
        )


def _blocks(episodes: Sequence[Episode]) -> Iterator[_Block]:
    waiting: list[Step] = []
    for episode in episodes:
        steps = episode.steps
        if isinstance(steps, ColumnSteps):
            if waiting:
                yield _Block.of(waiting)
                waiting = []
            actions = _ActionColumns(steps.actions.tolist(), steps.params)
            yield _Block(steps.features, actions, actions, [None] * len(steps))
            continue
        for step in steps:
            waiting.append(step)
            if len(waiting) == _STEPS_AT_ONCE:
                yield _Block.of(waiting)
                waiting = []
    yield _Block.of(waiting)


def _column(values: list[object]) -> Column:
    kinds = set(map(type, values))
    return np.array(values, dtype=object if str in kinds or bool in kinds else np.float64)


def _encode_features(blocks: Sequence[_Block]) -> tuple[tuple[Feature, ...], NDArray[np.float64]]:
    """Features go in the order of their names, so that the order of keys never matters."""
    names = sorted({name for block in blocks for name in block.features})
    described = (
        _describe(name, [block.features[name] for block in blocks if name in block.features])
        for name in names
    )
    features = tuple(feature for feature in described if feature is not None)
    values = np.full((sum(len(block.legal) for block in blocks), len(features)), nan)
    start = 0
    for block in blocks:
        rows = values[start : start + len(block.legal)]
        for place, feature in enumerate(features):
            if feature.name in block.features:
                rows[:, place] = _encode_column(feature, block.features[feature.name])
        start += len(rows)
    return features, values


def _describe(name: str, columns: Sequence[Column]) -> Feature | None:
    """The feature that these columns show, or None if it is never observed."""
    numeric = [column for column in columns if column.dtype.kind in "fiu"]
    mixed = [column.tolist() for column in columns if column.dtype.kind not in "fiu"]
    typed = set().union(*(zip(map(type, part), part, strict=True) for part in mixed))
    others = [value for _, value in typed if value is not None]
    words = {value for value in others if isnan(as_number(value))}
    if words and not _are_strays(words, mixed, numeric):
        others += [value for column in numeric for value in _observed(column)]
        labels = {value if isinstance(value, str) else category_key(value) for value in others}
        return Feature(name, "category", tuple(sorted(labels)))
    if any(not np.isnan(column).all() for column in numeric):
        return Feature(name)
    if not others:
        return None
    flags = all(category_key(value) in ("true", "false") for value in others)
    return Feature(name, "flag" if flags else "number")


def _are_strays(words: set[Value], mixed: list[list[Value]], numeric: list[Column]) -> bool:
    """One mistyped step must not turn a measurement into thousands of categories."""
    values = Counter(value for part in mixed for value in part if value is not None)
    for column in numeric:
        values.update(column[~np.isnan(column)].tolist())
    strays = sum(count for value, count in values.items() if value in words)
    return len(values) > len(words) + 12 and 10 * strays < values.total()


def _observed(column: Column) -> list[float]:
    return [value for value in np.unique(column).tolist() if not isnan(value)]


def _encode_column(feature: Feature, column: Column) -> Column | list[float]:
    if feature.kind != "category" and column.dtype != object:
        return column
    encode = lru_cache(maxsize=None, typed=True)(feature.encode)  # typed, since True == 1
    return list(map(encode, values_in(column)))


def _action_params(parts: Sequence[_ActionColumns]) -> dict[str, tuple[str, ...]]:
    params: dict[str, set[str]] = {}
    for part in parts:
        for name in set(part.names):
            params.setdefault(name, set())
        for key, column in part.params.items():
            for name in {part.names[row] for row in np.flatnonzero(~np.isnan(column)).tolist()}:
                params[name].add(key)
    return {name: tuple(sorted(params[name])) for name in sorted(filter(None, params))}


def _encode_actions(parts: Sequence[_ActionColumns], schema: Schema) -> Actions:
    names = chain.from_iterable(part.names for part in parts)
    keys = sorted({key for params in schema.actions.values() for key in params})
    return Actions(
        np.fromiter(map(schema.action_codes.get, names, repeat(NO_ACTION)), np.int32),
        {
            key: np.concatenate([p.params.get(key, np.full(len(p.names), nan)) for p in parts])
            for key in keys
        },
    )


def _encode_legal(blocks: Sequence[_Block], schema: Schema) -> NDArray[np.bool_] | None:
    by_step = [legal for block in blocks for legal in block.legal]
    places = {legal: place for place, legal in enumerate(dict.fromkeys(by_step))}
    if not any(places):
        return None
    masks = [[legal is None or name in legal for name in schema.actions] for legal in places]
    return np.array(masks, dtype=np.bool_)[[places[legal] for legal in by_step]]
