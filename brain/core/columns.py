"""Steps kept as columns, so that a large table goes from file to learner without a dict a row."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from brain.core.action import Action
from brain.core.episode import Situation, Step
from brain.core.percept import Value

type Column = NDArray[Any]
"""Floats with NaN for not observed, integers, booleans, or objects with None for not observed."""

_ROWS_AT_ONCE = 4096


@dataclass(frozen=True, eq=False)
class ColumnSteps(Sequence[Step]):
    """An expert's steps that have only a percept and an action."""

    features: Mapping[str, Column]
    actions: NDArray[np.object_]
    """Names as `action_name` spells them, or empty where nothing was done."""
    params: Mapping[str, NDArray[np.float64]] = field(default_factory=dict)
    """NaN where the step's action has no such parameter."""

    def __len__(self) -> int:
        return len(self.actions)

    def lessons(self) -> list[str]:
        return list(filter(None, self.actions.tolist()))

    @overload
    def __getitem__(self, index: int) -> Step: ...
    @overload
    def __getitem__(self, index: slice) -> ColumnSteps: ...
    def __getitem__(self, index: int | slice) -> Step | ColumnSteps:
        if not isinstance(index, slice):
            row = range(len(self))[index]
            return next(iter(self[row : row + 1]))
        return self.at(index)

    def at(self, rows: slice | NDArray[np.intp]) -> ColumnSteps:
        return ColumnSteps(
            {name: column[rows] for name, column in self.features.items()},
            self.actions[rows],
            {name: column[rows] for name, column in self.params.items()},
        )

    def checked(self) -> Sequence[Step]:
        """For a reader, whose parameters may be of any kind: only numbers can stay columns."""
        if any(column.dtype.kind not in "iuf" for column in self.params.values()):
            return list(self)
        params = {key: each.astype(np.float64, copy=False) for key, each in self.params.items()}
        return ColumnSteps(self.features, self.actions, params)

    def __iter__(self) -> Iterator[Step]:
        for percept, name, params in self.rows():
            yield Step(Situation(percept), Action(name, params or None) if name else None)

    def rows(self) -> Iterator[tuple[dict[str, Value], str, dict[str, float]]]:
        """Each step as its percept, its action's name and its parameters."""
        for start in range(0, len(self), _ROWS_AT_ONCE):
            part = self[start : start + _ROWS_AT_ONCE]
            rows = zip(part.actions, _maps(part.features), _maps(part.params), strict=False)
            for name, percept, params in rows:
                yield percept, name, params and {k: v for k, v in params.items() if v is not None}


def _maps(columns: Mapping[str, Column]) -> Iterator[dict[str, Any]]:
    rows = zip(*map(values_in, columns.values()), strict=True) if columns else repeat(())
    return map(dict, map(zip, repeat(list(columns)), rows))


def values_in(column: Column) -> list[Any]:
    """As a percept holds them, with None for not observed."""
    values: list[Any] = column.tolist()
    if column.dtype.kind == "f" and np.isnan(column).any():
        return [None if value != value else value for value in values]
    return values


def column_of(values: Sequence[Value]) -> Column:
    """The inverse of `values_in`."""
    kinds = set(map(type, values))
    if kinds == {int} or kinds == {bool}:
        return np.array(values)
    return np.array(values, dtype=object if kinds & {str, bool} else np.float64)
