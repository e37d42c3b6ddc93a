"""A small neural network that scores options. It needs only numpy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brain.core.model import Data
from brain.core.schema import Feature
from brain.learners.options.inputs import LARGEST, Inputs, Rows, Scores

type Weights = Mapping[str, Rows]

_NOT_OBSERVED = np.float32(-2 * LARGEST)
_FEWEST_SIGHTINGS = 5


@dataclass(frozen=True, eq=False)
class Spread:
    """Columns spread into inputs of like size, which suit a network far better than raw numbers.

    A number becomes ramps, each rising between two of its quantiles (Gorishniy, Rubachev and
    Babenko 2022). A category, or not being observed, becomes a switch. Switches come last.
    """

    column: NDArray[np.int32]
    low: Rows
    """Where a ramp starts, or the value that turns a switch on."""
    high: Rows
    """Where each ramp ends."""
    mean: Rows

    @classmethod
    def of(cls, sample: Rows, features: Sequence[Feature], most_ramps: int) -> Spread:
        ramps: list[tuple[int, float, float]] = []
        switches: list[tuple[int, float]] = []
        for at, feature in enumerate(features):
            seen = sample[~np.isnan(sample[:, at]), at]
            values, counts = np.unique(seen, return_counts=True)
            if 0 < len(seen) < len(sample):
                switches.append((at, float(_NOT_OBSERVED)))
            if feature.kind == "category":
                switches += [(at, value) for value in values[counts >= _FEWEST_SIGHTINGS]]
                continue
            if len(values) > most_ramps + 1:
                # Roots of the counts, so that one common value does not take most of the ramps.
                mass = np.sqrt(counts).cumsum()
                marks = np.linspace(0, mass[-1], most_ramps + 1)
                values = np.unique(values[np.searchsorted(mass, marks)])
            ramps += zip([at] * len(values), values, values[1:], strict=False)
        both = [*ramps, *switches]
        raw = cls(
            np.array([each[0] for each in both], np.int32),
            np.array([each[1] for each in both], np.float32),
            np.array([each[2] for each in ramps], np.float32),
            np.zeros(len(both), np.float32),
        )
        some = raw(sample[:: len(sample) // 4096 + 1])
        return cls(raw.column, raw.low, raw.high, some.mean(axis=0))

    def __len__(self) -> int:
        return len(self.column)

    def __call__(self, rows: NDArray[np.floating[Any]]) -> Rows:
        # By columns, so that each input is one quick copy.
        raw = np.fmax(rows.T.astype(np.float32, order="C"), _NOT_OBSERVED)
        spread: Rows = raw[self.column]
        count = len(self.high)
        ramps, low, high = spread[:count], self.low[:count, None], self.high[:, None]
        np.clip(ramps, low, high, out=ramps)
        ramps -= low
        ramps /= high - low
        spread[count:] = spread[count:] == self.low[count:, None]
        spread -= self.mean[:, None]
        return spread.T

    def to_data(self) -> Data:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def from_data(cls, data: Data, columns: int) -> Spread:
        column = np.array(data["column"], np.int32)
        low, high, mean = (np.array(data[name], np.float32) for name in ("low", "high", "mean"))
        if not (
            column.shape == low.shape == mean.shape == (column.size,)
            and high.shape == (min(high.size, low.size),)
            and np.all((column >= 0) & (column < columns) & (abs(mean) <= 1))
            and np.all(abs(np.append(low, high)) <= -_NOT_OBSERVED)
            and np.all(high > low[: high.size])
        ):
            raise ValueError("the network's inputs do not match the features")
        return cls(column, low, high, mean)


def shapes(own: int, percept: int, wide: int, narrow: int) -> dict[str, tuple[int, ...]]:
    """The percept has a layer to itself, run once a step. Two more follow for each option."""
    return {
        "percept": (percept, wide),
        "percept_bias": (wide,),
        "context": (wide, wide),
        "own": (own, wide),
        "first_bias": (wide,),
        "second": (wide, narrow),
        "second_bias": (narrow,),
        "score": (narrow,),
    }


def layers(
    weights: Weights, own: Rows, percepts: Rows, sizes: NDArray[np.intp]
) -> tuple[Rows, Rows, Rows, Rows]:
    """Each layer's output: the context of each step, and then two and a score for each option."""
    context = np.maximum(percepts @ weights["percept"] + weights["percept_bias"], 0)
    first = own @ weights["own"]
    first += (context @ weights["context"] + weights["first_bias"]).repeat(sizes, axis=0)
    np.maximum(first, 0, out=first)
    second = np.maximum(first @ weights["second"] + weights["second_bias"], 0)
    return context, first, second, second @ weights["score"]


def slopes(weights: Weights, first: Rows, second: Rows, by_score: Rows) -> tuple[Rows, Rows]:
    """From the slope at each option's score, those at the inputs of its first and second layers."""
    by_second = np.outer(by_score, weights["score"])
    by_second *= second > 0
    by_first = by_second @ weights["second"].T
    by_first *= first > 0
    return by_first, by_second


@dataclass(frozen=True, eq=False)
class Network:
    own: Spread
    percept: Spread
    weights: Weights
    own_columns: int

    def _layers(self, rows: Rows) -> tuple[Rows, Rows, Rows, Rows]:
        own, percept = rows[:, : self.own_columns], rows[:1, self.own_columns :]
        return layers(self.weights, self.own(own), self.percept(percept), np.array([len(rows)]))

    def scores(self, rows: Rows) -> Scores:
        """For the options of one step."""
        return self._layers(rows)[-1].astype(np.float64)

    def contrast(self, pair: Rows) -> Scores:
        """What each column adds to one option's lead over another: its slope times the gap."""
        ends = self.own(pair[:, : self.own_columns])
        gap = ends[0] - ends[1]
        path = ends[1] + np.linspace(0.05, 0.95, 10, dtype=np.float32)[:, None] * gap
        percept = self.percept(pair[:1, self.own_columns :])
        _, first, second, scores = layers(self.weights, path, percept, np.array([len(path)]))
        by_first = slopes(self.weights, first, second, np.ones_like(scores))[0].mean(axis=0)
        moves = self.weights["own"] @ by_first * gap
        return np.bincount(self.own.column, moves, pair.shape[1]).astype(np.float64)

    def to_data(self) -> Data:
        return {
            "own": self.own.to_data(),
            "percept": self.percept.to_data(),
            "weights": self.weights,
        }

    @classmethod
    def from_data(cls, data: Data, inputs: Inputs) -> Network:
        own = Spread.from_data(data["own"], len(inputs.own_columns))
        percept = Spread.from_data(data["percept"], len(inputs.percept.features))
        weights = {name: np.array(each, np.float32) for name, each in data["weights"].items()}
        wanted = shapes(len(own), len(percept), *weights["second"].shape)
        if {name: each.shape for name, each in weights.items()} != wanted or not all(
            np.all(abs(each) < 1e4) for each in weights.values()
        ):
            raise ValueError("the network's weights do not match its inputs")
        return cls(own, percept, weights, len(inputs.own_columns))
