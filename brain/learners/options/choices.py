"""An expert's choices, gathered in one pass and kept as small columns."""

import pickle
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import isnan, nan
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from brain.core.columns import Column
from brain.core.episode import Episode
from brain.core.percept import Percept, Value
from brain.core.schema import Feature, as_number
from brain.learners.options.inputs import LARGEST, Columns, Inputs, Rows, names_feature
from brain.support.progress import track

_STEPS_AT_ONCE = 512
_STEPS_TO_A_JOB = 10_000
_MOST_WORKERS = 4  # each takes a few hundred megabytes
_COMPACT_STEP_BYTES = 300
_MOST_CATEGORIES = 250


class _Choice(NamedTuple):
    percept: Percept
    options: Mapping[str, Percept]
    chosen: str
    last: str | None


@dataclass(frozen=True)
class _Table:
    """Maps as columns. One that is never observed here is left out."""

    length: int
    columns: Mapping[str, Column]
    always: frozenset[str]

    @classmethod
    def of(cls, maps: Sequence[Percept]) -> _Table:
        names = list(maps[0])
        always = frozenset(names)
        by_name: Iterable[Sequence[Value]]
        if len(names) > 1 and all(list(each) == names for each in maps):
            by_name = zip(*(each.values() for each in maps), strict=True)
        else:
            names, always = list(set[str]().union(*maps)), always.intersection(*maps)
            by_name = ([each.get(name) for each in maps] for name in names)
        columns = zip(names, map(_column, by_name), strict=True)
        return cls(len(maps), {name: it for name, it in columns if it is not None}, always)

    def encode(self, features: Sequence[Feature]) -> Rows:
        rows = np.full((self.length, len(features)), nan, np.float32, order="F")
        for at, feature in enumerate(features):
            column = self.columns.get(feature.name)
            if column is None:
                continue
            if feature.kind == "category" or column.dtype == object:
                values = [None if value != value else value for value in column.tolist()]
                codes = {value: feature.encode(value) for value in set(values)}
                column = np.array([codes[value] for value in values]).clip(-LARGEST, LARGEST)
            rows[:, at] = column
        return rows


def _column(values: Sequence[Any]) -> Column | None:
    try:
        numbers = np.frombuffer(array("d", values))
    except TypeError:
        kinds = set(map(type, values))
        if str in kinds:
            return np.array(values, object)
        if kinds == {type(None)}:
            return None
        numbers = np.array(values, np.float64)
    return _compact(numbers)


def _compact(numbers: Column) -> Column:
    """Most features are small counts, and half the bytes hold those exactly."""
    half = numbers.clip(-6e4, 6e4).astype(np.float16)
    exact = np.array_equal(half, numbers, equal_nan=True)
    return half if exact else numbers.clip(-LARGEST, LARGEST).astype(np.float32)


def _columns(tables: Sequence[_Table]) -> Columns:
    """Features in the order of their names, so that the order of keys never matters."""
    texts: defaultdict[str, Counter[Value]] = defaultdict(Counter)
    for table in tables:
        for name, column in table.columns.items():
            texts[name].update(column.tolist() if column.dtype == object else ())
    features = []
    for name, counts in sorted(texts.items()):
        del counts[None]
        if any(isnan(as_number(value)) for value in counts):
            common = {str(value) for value, _ in counts.most_common(_MOST_CATEGORIES)}
            features.append(Feature(name, "category", tuple(sorted(common))))
        else:
            features.append(Feature(name))
    always = frozenset(texts).intersection(*(table.always for table in tables))
    return Columns(tuple(features), always)


@dataclass(frozen=True)
class Block:
    percepts: _Table
    options: _Table
    names: _Table
    last: _Table
    sizes: NDArray[np.intp]
    chosen: NDArray[np.bool_]
    """For each option, whether the expert took it."""

    @classmethod
    def of(cls, choices: Sequence[_Choice]) -> Block:
        key = names_feature(()).name
        names = [name for each in choices for name in each.options]
        last = [each.last for each in choices]
        return cls(
            _Table.of([each.percept for each in choices]),
            _Table.of([about for each in choices for about in each.options.values()]),
            _Table(len(names), {key: np.array(names, object)}, frozenset()),
            _Table(len(last), {key: np.array(last, object)}, frozenset()),
            np.array([len(each.options) for each in choices]),
            np.array([name == each.chosen for each in choices for name in each.options]),
        )

    def own(self, inputs: Inputs) -> Rows:
        return inputs.own(
            self.options.encode(inputs.option.features),
            self.names.encode([inputs.names]),
            self.sizes,
            self.last.encode([inputs.names]),
        )


@dataclass(frozen=True)
class Examples:
    """`own` and `chosen` have a row for each option, and the others one for each step."""

    own: Column
    percepts: Column
    sizes: NDArray[np.intp]
    chosen: NDArray[np.bool_]


@dataclass(eq=False)
class Kind:
    """Steps whose options share features, such as a game's bids, or its cards."""

    features: frozenset[str]
    blocks: list[Block] = field(default_factory=list)
    taken: Counter[str] = field(default_factory=Counter)
    waiting: list[_Choice] = field(default_factory=list)

    def add(self, choice: _Choice) -> None:
        self.taken[choice.chosen] += 1
        self.waiting.append(choice)
        if len(self.waiting) == _STEPS_AT_ONCE:
            self.flush()

    def flush(self) -> None:
        if self.waiting:
            self.blocks.append(Block.of(self.waiting))
            self.waiting = []

    def inputs(self, shared: frozenset[str] = frozenset()) -> Inputs:
        """`shared` features are required too, even if only other kinds use them."""
        percept = _columns([block.percepts for block in self.blocks])
        names = sorted(name for name, _ in self.taken.most_common(_MOST_CATEGORIES))
        return Inputs(
            _columns([block.options for block in self.blocks]),
            Columns(percept.features, percept.required | shared),
            names_feature(names),
        )

    def examples(self, inputs: Inputs) -> Examples:
        """This uses up the blocks, so that memory never holds all of both."""
        parts = []
        while self.blocks:
            block = self.blocks.pop(0)
            percepts = block.percepts.encode(inputs.percept.features)
            own = np.ascontiguousarray(_compact(block.own(inputs)))
            parts.append((own, np.ascontiguousarray(percepts), block.sizes, block.chosen))
        return Examples(*map(np.concatenate, zip(*parts, strict=True)))


@dataclass(frozen=True)
class Choices:
    kinds: list[Kind]
    """Only steps that offered a choice."""
    taken: Counter[str]
    has_params: bool
    unlisted: list[_Choice]
    """Steps that list no actions. `of` puts them among the kinds."""

    @classmethod
    def of(cls, episodes: Sequence[Episode]) -> Choices:
        parts = list(_gathered(episodes))
        unlisted = [choice for part in parts for choice in part.unlisted]
        # Where a step lists no actions, those that were taken at such steps are on offer.
        offered: dict[str, Percept] = {name: {} for name in sorted(c.chosen for c in unlisted)}
        rest = _sorted_into_kinds(choice._replace(options=offered) for choice in unlisted)
        return cls(
            _merged([*(kind for part in parts for kind in part.kinds), *rest]),
            sum((part.taken for part in parts), Counter()),
            any(part.has_params for part in parts),
            [],
        )

    def shared_features(self) -> frozenset[str]:
        """Those that are observed somewhere, and are keys of every percept of every kind."""
        tables = [block.percepts for kind in self.kinds for block in kind.blocks]
        observed = frozenset(name for table in tables for name in table.columns)
        return observed.intersection(*(table.always for table in tables))


def _gathered(episodes: Sequence[Episode]) -> Iterable[Choices]:
    """On several cores if steps are made on demand: else sending them costs more than it saves."""
    steps = sum(len(episode.steps) for episode in episodes)
    size = max(len(episodes) * _STEPS_TO_A_JOB // steps, 1)
    jobs = [episodes[at : at + size] for at in range(0, len(episodes), size)]
    parts: Iterable[Choices] = map(_gather, jobs)
    if len(jobs) > 3 and _is_compact(max(jobs[0], key=lambda episode: len(episode.steps))):
        from joblib import Parallel, cpu_count, delayed

        workers = Parallel(min(cpu_count(), _MOST_WORKERS), return_as="generator", batch_size=1)
        parts = workers(delayed(_gather)(job) for job in jobs)
    return track(parts, "Describing options", len(jobs))


def _is_compact(episode: Episode) -> bool:
    try:
        return len(pickle.dumps(episode)) < _COMPACT_STEP_BYTES * len(episode.steps)
    except pickle.PicklingError, AttributeError, TypeError:  # such as steps from an open file
        return False


def _gather(episodes: Sequence[Episode]) -> Choices:
    taken: Counter[str] = Counter()
    unlisted: list[_Choice] = []
    has_params = False

    def listed() -> Iterator[_Choice]:
        nonlocal has_params
        for choice, params in _lessons(episodes):
            taken[choice.chosen] += 1
            has_params |= params
            if choice.options:
                yield choice
            else:
                unlisted.append(choice)

    kinds = _sorted_into_kinds(listed())
    return Choices(kinds, taken, has_params, unlisted)


def _sorted_into_kinds(choices: Iterable[_Choice]) -> list[Kind]:
    kinds: dict[frozenset[str], Kind] = {}
    for choice in choices:
        if len(choice.options) > 1 and choice.chosen in choice.options:
            features = frozenset[str]().union(*choice.options.values())
            (kinds.get(features) or kinds.setdefault(features, Kind(features))).add(choice)
    for kind in kinds.values():
        kind.flush()
    return list(kinds.values())


def _lessons(episodes: Sequence[Episode]) -> Iterator[tuple[_Choice, bool]]:
    for episode in episodes:
        last = None
        for step in episode.steps:
            if lesson := step.lesson:
                seen = step.seen
                options = seen.options or {name: {} for name in seen.legal or ()}
                yield _Choice(seen.percept, options, lesson.name, last), bool(lesson.params)
            last = step.action.name if step.action else last


def _merged(parts: Iterable[Kind]) -> list[Kind]:
    """Parts whose options share any feature are one kind."""
    kinds: list[Kind] = []
    for part in parts:
        names = part.features
        for related in [kind for kind in kinds if kind.features & names or kind.features == names]:
            kinds.remove(related)
            features, blocks = related.features | part.features, related.blocks + part.blocks
            part = Kind(features, blocks, related.taken + part.taken)
        kinds.append(part)
    return kinds
