"""Episodes as arrays of numbers, which is how learners want them."""

import pickle
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, batched, chain, groupby, pairwise, repeat

import numpy as np

from brain.core.action import Action
from brain.core.columns import Column, ColumnSteps
from brain.core.episode import Episode
from brain.core.errors import TraceError
from brain.core.schema import Feature, Schema
from brain.ml.arrays import Codes, Floats, Mask, Reals, Rows
from brain.ml.options import Offers, Options
from brain.ml.sheet import Sheet
from brain.ml.things import Things, find_things
from brain.support.progress import track

NO_ACTION = -1
_MOST_WORDS = 1000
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
    """NaN where the step's action has no such parameter. A flag is 0 or 1, and text a code."""
    texts: Mapping[str, Column]
    """Those that are text, as they were given."""

    def at(self, rows: Rows) -> Actions:
        params = {key: each[rows] for key, each in self.params.items()}
        return Actions(self.codes[rows], params, {key: x[rows] for key, x in self.texts.items()})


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
    things: tuple[Things, ...] = ()
    """The lists in the percept. Their items are among the features too, by their dotted names."""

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
        lessons = _ActionColumns.joined([block.lessons for block in blocks])
        taken = _ActionColumns.joined([block.taken for block in blocks])
        things = find_things(sheet)
        listed = {name for each in things if each.varies for name in each.dotted_names}
        features = (each.but(optional=each.name in listed) for each in sheet.features())
        schema = Schema(tuple(features), *_action_kinds(lessons))
        return cls(
            schema,
            list(map(sheet.column, schema.features)),
            _encode_actions(lessons, schema),
            _encode_actions(taken, schema),
            _encode_legal([legal for block in blocks for legal in block.legal], schema),
            np.cumsum([0, *filter(None, (len(episode.steps) for episode in episodes))]),
            Options.by_kind(part for block in blocks for part in block.options),
            things,
        )


@dataclass(frozen=True)
class _ActionColumns:
    names: list[str]
    """Empty for none."""
    params: Sheet

    @classmethod
    def of(cls, actions: Sequence[Action | None]) -> _ActionColumns:
        names = [action.name if action else "" for action in actions]
        return cls(names, Sheet.of([action.params if action else {} for action in actions]))

    @classmethod
    def joined(cls, parts: Sequence[_ActionColumns]) -> _ActionColumns:
        names = [name for part in parts for name in part.names]
        return cls(names, Sheet.joined([part.params for part in parts]))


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
    actions = _ActionColumns(steps.actions.tolist(), Sheet.of_columns(steps.params, len(steps)))
    sheet = Sheet.of_columns(steps.features, len(steps))
    return _Block(sheet, actions, actions, [None] * len(steps))


def _action_kinds(
    lessons: _ActionColumns,
) -> tuple[dict[str, tuple[str, ...]], tuple[Feature, ...]]:
    """Each action's parameter names, and those parameters that are not numbers."""
    params: dict[str, list[str]] = {name: [] for name in sorted(set(lessons.names) - {""})}
    names, kinds = np.array(lessons.names, object), []
    for key, patches in sorted(lessons.params.patches.items()):
        for name in {name for patch in patches for name in names[patch.trimmed().rows]} - {""}:
            params[name].append(key)
        if all(patch.flags for patch in patches):
            kinds.append(Feature(key, "flag"))
        elif words := Counter(x for patch in patches for x in patch.values if isinstance(x, str)):
            if words.total() < sum(patch.observed for patch in patches):
                raise TraceError(
                    f"the parameter {key!r:.60} is text at some steps, such as {min(words)!r:.40}, "
                    "and not at others. Give it one kind, or use null where it has no value."
                )
            kinds.append(
                Feature(key, "category", tuple(sorted(dict(words.most_common(_MOST_WORDS)))))
            )
    return {name: tuple(keys) for name, keys in params.items()}, tuple(kinds)


def _encode_actions(actions: _ActionColumns, schema: Schema) -> Actions:
    codes = np.fromiter(map(schema.action_codes.get, actions.names, repeat(NO_ACTION)), np.int32)
    kinds = sorted(schema.param_kinds.items())
    return Actions(
        codes,
        {key: actions.params.column(kind).astype(np.float64) for key, kind in kinds},
        {key: actions.params.raw(key) for key, kind in kinds if kind.kind == "category"},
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
