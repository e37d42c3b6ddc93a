"""Episodes as arrays of numbers, which is how learners want them."""

import pickle
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, batched, chain, groupby, pairwise, repeat
from math import nan

import numpy as np

from brain.core.action import Action
from brain.core.columns import ColumnSteps
from brain.core.episode import Episode
from brain.core.schema import Schema
from brain.ml.arrays import Codes, Floats, Mask, Reals, Rows
from brain.ml.options import Offers, Options
from brain.ml.sheet import Sheet
from brain.support.progress import track

NO_ACTION = -1
_STEPS_AT_ONCE = 1024
_STEPS_TO_A_JOB = 10_000
_MOST_WORKERS = 4  # each takes a few hundred megabytes
_COMPACT_STEP_BYTES = 300


@dataclass(frozen=True)
class Actions:
    """One action, or none, for each step."""

    codes: Codes
    """Places in `Schema.actions`, or `NO_ACTION`."""
    params: Mapping[str, Floats]
    """NaN where the step's action has no such parameter."""

    def at(self, rows: Rows) -> Actions:
        return Actions(self.codes[rows], {key: each[rows] for key, each in self.params.items()})


@dataclass(frozen=True)
class Dataset:
    """All steps of all episodes, end to end."""

    schema: Schema
    columns: Sequence[Reals]
    """One for each feature, in as few bytes as hold it."""
    lessons: Actions
    """What to learn. `NO_ACTION` marks a step that is only history."""
    taken: Actions
    """What really happened, which memory follows. `NO_ACTION` if no expert ever took it."""
    legal: Mask | None
    """Steps by actions, or None where the game never restricts them."""
    bounds: Rows
    """The row at which each episode starts, and then the number of rows."""
    options: tuple[Options, ...] = ()

    def __len__(self) -> int:
        return len(self.lessons.codes)

    @cached_property
    def values(self) -> Floats:
        """A row for each step, equal to `schema.encode(percept)`."""
        return np.array(self.columns, np.float64).reshape(-1, len(self)).T

    @property
    def examples(self) -> Rows:
        """The rows that have a lesson."""
        return np.flatnonzero(self.lessons.codes != NO_ACTION)

    @property
    def episodes(self) -> list[slice]:
        return [slice(start, stop) for start, stop in pairwise(self.bounds.tolist())]

    @property
    def ages(self) -> Codes:
        """Each step's number within its episode."""
        starts = np.repeat(self.bounds[:-1], np.diff(self.bounds))
        return (np.arange(len(self)) - starts).astype(np.int32)

    @classmethod
    def of(cls, episodes: Sequence[Episode], *, options: bool = False) -> Dataset:
        """The descriptions of `options` take time and memory, so they are kept only if asked."""
        blocks = _gathered(episodes, options)
        sheet = Sheet.joined([block.percepts for block in blocks])
        lessons, taken = [block.lessons for block in blocks], [block.taken for block in blocks]
        schema = Schema(sheet.features(), _action_params(lessons))
        return cls(
            schema,
            list(map(sheet.column, schema.features)),
            _encode_actions(lessons, schema),
            _encode_actions(taken, schema),
            _encode_legal([legal for block in blocks for legal in block.legal], schema),
            np.cumsum([0, *filter(None, (len(episode.steps) for episode in episodes))]),
            Options.by_kind(part for block in blocks for part in block.options),
        )


@dataclass(frozen=True)
class _ActionColumns:
    names: list[str]
    """Empty for none."""
    params: Mapping[str, Floats]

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

    percepts: Sheet
    lessons: _ActionColumns
    taken: _ActionColumns
    legal: Sequence[tuple[str, ...] | None]
    options: Sequence[Offers] = ()


def _gathered(episodes: Sequence[Episode], options: bool) -> list[_Block]:
    """On several cores if steps are made on demand: else sending them costs more than it saves."""
    firsts = [0, *accumulate(len(episode.steps) for episode in episodes)]
    size = max(1, len(episodes) * _STEPS_TO_A_JOB // max(1, firsts[-1]))
    jobs = [(episodes[at : at + size], firsts[at], options) for at in range(0, len(episodes), size)]
    parts: Iterable[list[_Block]] = (_blocks(*job) for job in jobs)
    if len(jobs) > 3 and _is_made_on_demand(max(jobs[0][0], key=lambda each: len(each.steps))):
        from joblib import Parallel, cpu_count, delayed

        workers = Parallel(min(cpu_count(), _MOST_WORKERS), return_as="generator", batch_size=1)
        parts = workers(delayed(_blocks)(*job) for job in jobs)
    return list(chain.from_iterable(track(parts, "Gathering steps", len(jobs))))


def _is_made_on_demand(episode: Episode) -> bool:
    """Whether it takes far fewer bytes than its steps do."""
    if isinstance(episode.steps, ColumnSteps):
        return False
    try:
        stored, made = len(pickle.dumps(episode)), len(pickle.dumps(episode.steps[0]))
    except pickle.PicklingError, AttributeError, TypeError:  # such as steps from an open file
        return False
    return stored / len(episode.steps) < min(_COMPACT_STEP_BYTES, made / 10)


def _blocks(episodes: Sequence[Episode], first: int, options: bool) -> list[_Block]:
    def each_block() -> Iterator[_Block]:
        runs = (episode.steps for episode in episodes)
        for columnar, alike in groupby(runs, lambda steps: isinstance(steps, ColumnSteps)):
            if columnar:
                yield from map(_of_columns, alike)  # type: ignore[arg-type]
                continue
            for steps in batched(chain.from_iterable(alike), _STEPS_AT_ONCE, strict=False):
                yield _Block(
                    Sheet.of([step.seen.percept for step in steps]),
                    _ActionColumns.of([step.lesson for step in steps]),
                    _ActionColumns.of([step.action for step in steps]),
                    [step.seen.legal for step in steps],
                    list(Offers.among([step.seen for step in steps], first)) if options else (),
                )

    blocks = []
    for block in each_block():
        blocks.append(block)
        first += len(block.legal)
    return blocks


def _of_columns(steps: ColumnSteps) -> _Block:
    actions = _ActionColumns(steps.actions.tolist(), steps.params)
    sheet = Sheet.of_columns(steps.features, len(steps))
    return _Block(sheet, actions, actions, [None] * len(steps))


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


def _encode_legal(by_step: Sequence[tuple[str, ...] | None], schema: Schema) -> Mask | None:
    places = {legal: place for place, legal in enumerate(dict.fromkeys(by_step))}
    if not any(places):
        return None
    masks = np.ones((len(places), len(schema.actions) + 1), np.bool_)
    for mask, legal in zip(masks, places, strict=True):
        if legal is not None:
            mask[:] = False
            mask[[schema.action_codes.get(name, -1) for name in legal]] = True
    return masks[[places[legal] for legal in by_step], :-1]
