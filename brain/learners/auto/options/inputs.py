"""The numbers by which an option is scored, laid out alike in training and in play."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from brain.core.percept import Percept
from brain.core.schema import Feature, as_number, with_features
from brain.core.stored import Stored
from brain.ml.arrays import Reals, Rows, Singles, starts_of
from brain.ml.condition import Row

_LARGEST = 1e30
_FEW_COLUMNS = 40
_MOST_COMPARED = 16
_FEW_NAMES = 16


class Offer(NamedTuple):
    """The options of some steps, end to end."""

    own: Singles
    """A row for each option."""
    steps: Singles
    sizes: Rows

    def joined(self) -> Singles:
        return np.hstack([self.own, self.steps.repeat(self.sizes, axis=0)])


def singles(numbers: Reals) -> Singles:
    wide = numbers.itemsize > 2
    return (numbers.clip(-_LARGEST, _LARGEST) if wide else numbers).astype(np.float32)


class Fields(Stored, frozen=True):
    """Features, with the names that training always found and that live play must send too."""

    features: tuple[Feature, ...]
    required: tuple[str, ...]

    def to_numbers(self, maps: Sequence[Percept], what: str) -> Singles:
        rows: list[list[Any]] = []
        names, categories, required = self._places
        for each in maps:
            if not each.keys() >= required:
                each = with_features(each, self.required, what=what)
            rows.append(row := list(map(each.get, names)))
            for at, feature in categories:
                row[at] = feature.encode(row[at])
        try:
            return singles(np.array(rows, np.float64))
        except ValueError:  # text where training had numbers
            return singles(np.array([list(map(as_number, row)) for row in rows]))

    @cached_property
    def _places(self) -> tuple[list[str], list[tuple[int, Feature]], set[str]]:
        categories = [(at, f) for at, f in enumerate(self.features) if f.kind == "category"]
        return [feature.name for feature in self.features], categories, set(self.required)


class Inputs(Stored, frozen=True):
    """An option's features, how they compare with its rivals', and its name; then the step's."""

    option: Fields
    percept: Fields
    names: Feature
    registers: tuple[int, ...] = ()

    @cached_property
    def numbers(self) -> list[int]:
        """The columns that hold the option's own numeric features."""
        return [at for at, each in enumerate(self.option.features) if each.kind != "category"]

    @cached_property
    def _compared(self) -> list[int]:
        """Trees cannot subtract, so "the nearest" needs a column, unless there are many already."""
        return self.numbers if len(self.numbers) <= _MOST_COMPARED else []

    @property
    def is_rich(self) -> bool:
        """Whether choices are likely to rest on many features at once, and not on a rule."""
        return len(self.columns) > _FEW_COLUMNS and len(self.option.features) > _MOST_COMPARED

    @cached_property
    def columns(self) -> tuple[Feature, ...]:
        remembered = (Feature(f"memory {column}") for column in self.registers)
        return (*self.own_columns, *self.percept.features, *remembered)

    @cached_property
    def own_columns(self) -> tuple[Feature, ...]:
        compared = [self.option.features[at].name for at in self._compared]
        last = Feature("repeats the last action"), self.names.but(name="the last action")
        return (
            *self.option.features,
            *(Feature(f"{name} above the lowest") for name in compared),
            *(Feature(f"{name} below the highest") for name in compared),
            self.names,
            *(last if len(self.names.values) <= _FEW_NAMES else ()),
        )

    def own(self, options: Singles, names: Singles, sizes: Rows, last: Singles) -> Singles:
        """`options` and `names` have an item for each option, and the others one for each step."""
        parts = [options]
        if self._compared:
            own, starts = options[:, self._compared], starts_of(sizes)
            parts.append(own - np.fmin.reduceat(own, starts).repeat(sizes, axis=0))
            parts.append(np.fmax.reduceat(own, starts).repeat(sizes, axis=0) - own)
        parts.append(names)
        if len(self.names.values) <= _FEW_NAMES:
            parts += [(names == last.repeat(sizes)).astype(np.float32), last.repeat(sizes)]
        return np.column_stack(parts)

    def offer(
        self, percept: Percept, options: Mapping[str, Percept], row: Row, last: str | None
    ) -> Offer:
        described = self.option.to_numbers([*options.values()], "an option")
        codes = np.array([self.names.encode(name) for name in (*options, last)], np.float32)
        sizes, step = np.array([len(options)]), self.percept.to_numbers([percept], "the percept")
        if self.registers:
            step = np.hstack([step, singles(np.array([[row[at] for at in self.registers]], float))])
        return Offer(self.own(described, codes[:-1], sizes, codes[-1:]), step, sizes)
