"""A small neural network over a row's columns, for what no short rule describes."""

from dataclasses import dataclass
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
    def of(cls, table: Table, rows: Rows) -> "Inputs":
        numbers, flags = [], []
        for key, column in table.items():
            values = column.values[rows]
            seen = np.clip(values[~np.isnan(values)], -1e100, 1e100)
            if 0 < len(seen) < len(values):
                flags.append(Condition.seen(key))
            if column.categorical:
                levels, counts = np.unique(seen, return_counts=True)
                common = levels[np.argsort(-counts, kind="stable")[:_MOST_CATEGORIES]]
                flags += [Condition.among(key, level) for level in common]
            elif len(seen) and seen.std() > 0:
                numbers.append((key, float(seen.mean()), float(seen.std())))
        return cls(tuple(numbers), tuple(flags))

    def __len__(self) -> int:
        return len(self.numbers) + len(self.flags)

    def columns(self) -> set[int]:
        return {key for key, _, _ in self.numbers} | {flag.column for flag in self.flags}

    def vector(self, row: Row) -> list[float]:
        scaled = [(row[key] - mean) / spread for key, mean, spread in self.numbers]
        vector = [max(-_FARTHEST, min(_FARTHEST, x)) if x == x else 0.0 for x in scaled]
        return vector + [float(flag.holds(row)) for flag in self.flags]

    def matrix(self, table: Table, rows: Rows) -> Floats:
        """`vector` for each of the rows."""
        parts = [(table[key].values[rows] - mean) / spread for key, mean, spread in self.numbers]
        parts += [holds(flag, table[flag.column].values[rows]) * 1.0 for flag in self.flags]
        stacked = np.array(parts).reshape(len(self), len(rows)).T
        return np.nan_to_num(np.clip(stacked, -_FARTHEST, _FARTHEST))


@dataclass(frozen=True, eq=False)
class Network:
    inputs: Inputs
    layers: tuple[tuple[Floats, Floats], ...]
    """Weights and biases, with tanh between layers. One layer alone is a linear model."""

    def outputs(self, row: Row) -> list[float]:
        outputs: list[float] = self.forward(np.array(self.inputs.vector(row))).tolist()
        return outputs

    def forward(self, signal: Floats) -> Floats:
        for weights, biases in self.layers[:-1]:
            signal = np.tanh(signal.dot(weights) + biases)
        weights, biases = self.layers[-1]
        return np.add(signal.dot(weights), biases)

    def to_data(self) -> dict[str, Any]:
        flags = [flag.to_data() for flag in self.inputs.flags]
        return {"numbers": self.inputs.numbers, "flags": flags, "layers": self.layers}

    @classmethod
    def from_data(cls, data: Any, outputs: int) -> "Network":
        inputs = Inputs(
            tuple((index(key), finite(mean), finite(wide)) for key, mean, wide in data["numbers"]),
            tuple(map(Condition.from_data, data["flags"])),
        )
        layers = tuple((np.array(w, float), np.array(b, float)) for w, b in data["layers"])
        width = len(inputs)
        for weights, biases in layers:
            tame = (abs(weights) < 1e150).all() and (abs(biases) < 1e150).all()
            if biases.ndim != 1 or weights.shape != (width, len(biases)) or not tame:
                raise ValueError("a network's layers do not fit together")
            width = len(biases)
        if not layers or width != outputs or any(wide <= 0 for _, _, wide in inputs.numbers):
            raise ValueError("a network's inputs or outputs are wrong")
        return cls(inputs, layers)
