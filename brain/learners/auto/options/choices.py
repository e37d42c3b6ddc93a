"""An expert's choices among one kind of options, as examples to learn a score from."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from brain.core.schema import Feature
from brain.learners.auto.options.inputs import Fields, Inputs, Offer, singles
from brain.ml.arrays import Mask, Reals, Rows, Singles, members_of, starts_of
from brain.ml.dataset import NO_ACTION, Dataset
from brain.ml.options import Options
from brain.ml.sheet import compact
from brain.ml.table import Table

_MOST_NAMES = 250


@dataclass(frozen=True)
class Choices:
    """One kind's steps. Their numbers are laid out only a batch at a time, to spare memory."""

    inputs: Inputs
    options: Options
    percepts: Reals
    names: Singles
    """The code of each of the options' names."""
    last: Singles
    chosen: Mask
    """For each option, whether the expert took it."""
    useful: Rows
    """The steps that offered a choice, and have a lesson."""

    def members(self, steps: Rows) -> Rows:
        """The places of these steps' options."""
        return members_of(self.options.sizes, steps, self._starts)

    @cached_property
    def _starts(self) -> Rows:
        return starts_of(self.options.sizes)

    def at(self, steps: Rows) -> tuple[Offer, Mask]:
        options = self.options
        members, sizes = self.members(steps), options.sizes[steps]
        names = self.names[options.codes[members]]
        own = self.inputs.own(singles(options.values[members]), names, sizes, self.last[steps])
        return Offer(own, singles(self.percepts[steps]), sizes), self.chosen[members]


def choices_of(dataset: Dataset, kind: Options, registers: Table) -> Choices:
    schema, lessons = dataset.schema, dataset.lessons.codes[kind.steps]
    actions = np.array([schema.action_codes.get(name, -2) for name in kind.names])
    chosen = actions[kind.codes] == lessons.repeat(kind.sizes)
    useful = np.flatnonzero(
        (kind.sizes > 1) & np.logical_or.reduceat(chosen, starts_of(kind.sizes))
    )
    counts = np.bincount(lessons[useful], minlength=len(schema.actions))
    common = [at for at in np.argsort(-counts, stable=True)[:_MOST_NAMES] if counts[at]]
    names = Feature(
        "the action's name", "category", tuple(schema.action_names[at] for at in common)
    )
    own = (column[kind.steps] for column in dataset.columns)
    seen = {f: each for f, each in zip(schema.features, own, strict=True) if (each == each).any()}
    shared = frozenset.intersection(*(each.percept_keys for each in dataset.options))
    required = kind.percept_keys & {f.name for f in seen} | shared & {*schema.feature_names}
    inputs = Inputs(
        Fields(kind.features, tuple(f.name for f in kind.features if f.name in kind.keys)),
        Fields(tuple(seen), tuple(sorted(required))),
        names,
        tuple(registers),
    )
    remembered = [compact(column.values[kind.steps]) for column in registers.values()]
    columns: Iterator[Reals] = (
        singles(x) if x.itemsize > 4 else x for x in (*seen.values(), *remembered)
    )
    percepts = np.column_stack([np.empty((len(lessons), 0), np.float16), *columns])
    codes = np.array([*map(names.encode, schema.actions), np.nan], np.float32)
    offered = np.array(list(map(names.encode, kind.names)), np.float32)
    return Choices(
        inputs, kind, percepts, offered, codes[_last(dataset)[kind.steps]], chosen, useful
    )


def _last(dataset: Dataset) -> Rows:
    """The latest action before each step, or `NO_ACTION`."""
    rows, taken = np.arange(len(dataset)), dataset.taken.codes
    latest = np.append(-1, np.maximum.accumulate(np.where(taken == NO_ACTION, -1, rows))[:-1])
    return np.where(latest >= rows - dataset.ages, taken[latest], NO_ACTION)
