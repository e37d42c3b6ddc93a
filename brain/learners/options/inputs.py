"""The row of numbers by which one option is scored, laid out alike in training and in play."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brain.core.errors import SchemaError
from brain.core.model import Data
from brain.core.percept import Percept
from brain.core.schema import Feature, Schema, as_number, with_features

type Rows = NDArray[np.float32]
type Scores = NDArray[np.float64]

LARGEST = 1e30
_FEW_COLUMNS = 40
_MOST_COMPARED = 16
_MOST_REMEMBERED = 16


@dataclass(frozen=True)
class Columns:
    """Features, with the names that training always found and that live play must send too."""

    features: tuple[Feature, ...]
    required: frozenset[str]

    @cached_property
    def _names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @cached_property
    def _categories(self) -> list[tuple[int, Feature]]:
        return [(at, each) for at, each in enumerate(self.features) if each.kind == "category"]

    def encode(self, maps: Sequence[Percept]) -> Rows:
        rows: list[list[Any]] = []
        for each in maps:
            if not each.keys() >= self.required:
                each = with_features(each, sorted(self.required))
            row = list(map(each.get, self._names))
            for at, feature in self._categories:
                row[at] = feature.encode(row[at])
            rows.append(row)
        try:
            numbers = np.array(rows, np.float64)
        except ValueError:  # text where training had numbers
            numbers = np.array([list(map(as_number, row)) for row in rows])
        return numbers.clip(-LARGEST, LARGEST).astype(np.float32)

    def to_data(self) -> Data:
        return {**Schema(self.features, {}).to_data(), "required": sorted(self.required)}

    @classmethod
    def from_data(cls, data: Data) -> Columns:
        features = Schema.from_data(data).features
        return cls(features, frozenset(map(str, data["required"])))


@dataclass(frozen=True)
class Inputs:
    """An option's features, how they compare with its rivals', its name, and the percept."""

    option: Columns
    percept: Columns
    names: Feature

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

    @property
    def _remembers(self) -> bool:
        return len(self.names.values) <= _MOST_REMEMBERED

    @cached_property
    def columns(self) -> tuple[Feature, ...]:
        return (*self.own_columns, *self.percept.features)

    @cached_property
    def own_columns(self) -> tuple[Feature, ...]:
        compared = [self.option.features[at].name for at in self._compared]
        last = Feature("the last action", "category", self.names.values)
        return (
            *self.option.features,
            *(Feature(f"{name} above the lowest") for name in compared),
            *(Feature(f"{name} below the highest") for name in compared),
            self.names,
            *((Feature("repeats the last action"), last) if self._remembers else ()),
        )

    def own(self, options: Rows, names: Rows, sizes: NDArray[np.intp], last: Rows) -> Rows:
        """`options` and `names` have a row for each option, and the others one for each step."""
        parts = [options]
        if self._compared:
            own, starts = options[:, self._compared], np.cumsum(sizes) - sizes
            parts.append(own - np.fmin.reduceat(own, starts).repeat(sizes, axis=0))
            parts.append(np.fmax.reduceat(own, starts).repeat(sizes, axis=0) - own)
        parts.append(names)
        if self._remembers:
            last = last.repeat(sizes, axis=0)
            parts += [(names == last).astype(np.float32), last]
        return np.concatenate(parts, axis=1)

    def rows(self, percept: Percept, options: Mapping[str, Percept], last: str | None) -> Rows:
        try:
            described = self.option.encode([*options.values()])
        except SchemaError as error:
            raise SchemaError(str(error).replace("the percept", "an option", 1)) from None
        codes = np.array([[self.names.encode(name)] for name in (*options, last)], np.float32)
        sizes = np.array([len(options)])
        own = self.own(described, codes[:-1], sizes, codes[-1:])
        return with_percepts(own, self.percept.encode([percept]), sizes)

    def to_data(self) -> Data:
        return {
            "option": self.option.to_data(),
            "percept": self.percept.to_data(),
            "names": self.names.values,
        }

    @classmethod
    def from_data(cls, data: Data) -> Inputs:
        option, percept = Columns.from_data(data["option"]), Columns.from_data(data["percept"])
        return cls(option, percept, names_feature(data["names"]))


def with_percepts(own: Rows, percepts: Rows, sizes: NDArray[np.intp]) -> Rows:
    return np.concatenate([own, percepts.repeat(sizes, axis=0)], axis=1, dtype=np.float32)


def names_feature(names: Sequence[str]) -> Feature:
    return Feature("the action's name", "category", tuple(map(str, names)))
