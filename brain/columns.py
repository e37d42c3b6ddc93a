"""Steps kept as columns, so that a large table goes from file to learner without a dict a row."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias, overload

import numpy as np
from numpy.typing import NDArray

from brain.action import Action
from brain.episode import Situation, Step

Column: TypeAlias = NDArray[Any]
"""Floats with NaN for not observed, integers, booleans, or objects with None for not observed."""

_ROWS_AT_ONCE = 4096


@dataclass(frozen=True, eq=False)
class ColumnSteps(Sequence[Step]):
    """An expert's steps that have only a percept and an action."""

    features: Mapping[str, Column]
    actions: NDArray[np.object_]
    """Names as `action_name` spells them."""
    params: Mapping[str, NDArray[np.float64]] = field(default_factory=dict)
    """NaN where the step's action has no such parameter."""

    def __len__(self) -> int:
        return len(self.actions)

    def lessons(self) -> list[str]:
        return list(self.actions)

    @overload
    def __getitem__(self, index: int) -> Step: ...
    @overload
    def __getitem__(self, index: slice) -> "ColumnSteps": ...
    def __getitem__(self, index: int | slice) -> "Step | ColumnSteps":
        if not isinstance(index, slice):
            row = range(len(self))[index]
            return next(iter(self[row : row + 1]))
        return ColumnSteps(
            {name: column[index] for name, column in self.features.items()},
            self.actions[index],
            {name: column[index] for name, column in self.params.items()},
        )

    def __iter__(self) -> Iterator[Step]:
        for start in range(0, len(self), _ROWS_AT_ONCE):
            part = self[start : start + _ROWS_AT_ONCE]
            features = {name: _values(column) for name, column in part.features.items()}
            params = {name: _values(column) for name, column in part.params.items()}
            for row, action in enumerate(part.actions):
                percept = {name: values[row] for name, values in features.items()}
                given = {name: v[row] for name, v in params.items() if v[row] is not None}
                yield Step(Situation(percept), Action(action, given or None))


def _values(column: Column) -> list[Any]:
    return [None if value != value else value for value in column.tolist()]
