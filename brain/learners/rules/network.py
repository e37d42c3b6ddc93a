"""A small neural network over a row's columns, for what no short rule describes."""

from dataclasses import dataclass
from functools import cached_property
from math import copysign, exp
from operator import index
from typing import Any

import numpy as np

from brain.learners.rules.condition import Condition, Row, finite
from brain.learners.rules.table import Floats, Rows, Table, holds

_FARTHEST = 30.0  # standard deviations; keeps every answer finite
_MOST_CATEGORIES = 32


@dataclass(frozen=True, eq=False)
class Inputs:
    numbers: tuple[tuple[int, float, float], ...]
    """Columns, each with its mean and its spread."""
    flags: tuple[Condition, ...]

    @classmethod
    def of(cls, table: Table, rows: Rows) -> Inputs:
        numbers, flags = [], []
        for key, column in table.items():
            values = column.values[rows]
            seen = np.clip(values[~np.isnan(values)], -1e100, 1e100)
            if 0 < len(seen) < len(values):
                flags.append(Condition.seen(key))
            if column.categorical:
                levels, counts = np.unique(seen, return_counts=True)
                common = levels[np.argsort(-counts, kind="stable")[:_MOST_CATEGORIES]]
                flags += [Condition.among(key, level) for level in common[len(levels) <= 2 :]]
            elif len(seen) and seen.std() > 0:
                numbers.append((key, float(seen.mean()), float(seen.std())))
        return cls(tuple(numbers), tuple(flags))

    def __len__(self) -> int:
        return len(self.numbers) + len(self.flags)

    def columns(self) -> set[int]:
        return {key for key, _, _ in self.numbers} | {flag.column for flag in self.flags}

    def vector(self, row: Row) -> list[float]:
        """The inputs, and then a 1 for the biases."""
        vector = []
        for key, mean, spread in self.numbers:
            x = (row[key] - mean) / spread
            vector.append(x if abs(x) < _FARTHEST else copysign(_FARTHEST, x) if x == x else 0.0)
        for flag in self.flags:
            vector.append(1.0 if flag.holds(row) else 0.0)
        vector.append(1.0)
        return vector

    def matrix(self, table: Table, rows: Rows) -> Floats:
        """A `vector` for each of the rows."""
        with np.errstate(over="ignore"):
            parts = [(table[key].values[rows] - mean) / wide for key, mean, wide in self.numbers]
        parts += [holds(flag, table[flag.column].values[rows]).astype(float) for flag in self.flags]
        stacked: Floats = np.array([*parts, np.ones(len(rows))]).T
        stacked[np.isnan(stacked)] = 0.0
        return stacked.clip(-_FARTHEST, _FARTHEST)


@dataclass(frozen=True, eq=False)
class Network:
    """Gives one number, or the probabilities of two or more labels."""

    inputs: Inputs
    layers: tuple[Floats, ...]
    """Weights, with the biases as the last row. Between layers is tanh."""
    slips: float = 0.0
    """The share of steps at which any label is as likely as another."""

    def columns(self) -> set[int]:
        return self.inputs.columns()

    def outputs(self, row: Row) -> list[float]:
        scores: list[float] = self._forward(np.array(self.inputs.vector(row))).tolist()
        return scores if len(scores) == 1 else softmax(scores, self.slips)

    def all_outputs(self, table: Table, rows: Rows) -> Floats:
        scores = self._forward(self.inputs.matrix(table, rows))
        return scores if scores.shape[1] == 1 else softmaxes(scores, self.slips)

    def _forward(self, signal: Floats) -> Floats:
        for weights in self._hidden:
            signal = np.tanh(signal.dot(weights))
        scores: Floats = signal.dot(self.layers[-1])
        return scores

    @cached_property
    def _hidden(self) -> list[Floats]:
        """Each with a unit that is always 1: at this size, adding biases would cost as much."""
        widened = [np.pad(weights, ((0, 0), (0, 1))) for weights in self.layers[:-1]]
        for weights in widened:
            weights[-1, -1] = 100.0
        return widened

    def to_data(self) -> dict[str, Any]:
        flags = [flag.to_data() for flag in self.inputs.flags]
        inputs = {"numbers": self.inputs.numbers, "flags": flags}
        return {"kind": "network", **inputs, "layers": self.layers, "slips": self.slips}

    @classmethod
    def from_data(cls, data: Any, outputs: int) -> Network:
        inputs = Inputs(
            tuple((index(key), finite(mean), finite(wide)) for key, mean, wide in data["numbers"]),
            tuple(map(Condition.from_data, data["flags"])),
        )
        layers, slips = tuple(np.array(each, float) for each in data["layers"]), data["slips"]
        width = len(inputs)
        for weights in layers:
            if weights.ndim != 2 or len(weights) != width + 1 or not (abs(weights) < 1e150).all():
                raise ValueError("a network's layers do not fit together")
            width = weights.shape[1]
        spreads = [wide for _, _, wide in inputs.numbers]
        if not layers or width != outputs or min(spreads, default=1) <= 0 or not 0 <= slips < 1:
            raise ValueError("a network's inputs or outputs are wrong")
        return cls(inputs, layers, float(slips))


def softmax(scores: list[float], slips: float = 0.0) -> list[float]:
    most = max(scores)
    weights = [exp(score - most) for score in scores]
    scale, least = (1 - slips) / sum(weights), slips / len(scores)
    return [weight * scale + least for weight in weights]


def softmaxes(scores: Floats, slips: float = 0.0) -> Floats:
    """`softmax` of each row."""
    weights = np.exp(scores - scores.max(axis=1, keepdims=True))
    weights *= (1 - slips) / weights.sum(axis=1, keepdims=True)
    shares: Floats = weights + slips / scores.shape[1]
    return shares
