"""Percepts as a network's inputs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brain.core.schema import Schema
from brain.learners.dataset import Dataset
from brain.learners.scoring import LARGEST, Floats, stored

_MOST_CATEGORIES = 64  # for one feature: rarer values get no input of their own
_USUAL = 0.1  # the share of steps at which one value of a number gets a flag of its own
_FARTHEST = 10.0  # standard deviations

NUMBER, VALUE, MISSING = range(3)


@dataclass(frozen=True, eq=False)
class Inputs:
    """Each input is a standardised number, a flag for one value, or a flag for not observed."""

    kinds: NDArray[np.int64]
    places: NDArray[np.int64]
    """The feature that each reads."""
    centres: Floats
    """A number's mean, or the value that is flagged."""
    spreads: Floats

    def __len__(self) -> int:
        return len(self.kinds)

    @classmethod
    def of(cls, dataset: Dataset) -> Inputs:
        inputs: list[tuple[int, int, float, float]] = []
        for place, feature in enumerate(dataset.schema.features):
            column = dataset.values[:, place].clip(-LARGEST, LARGEST)
            observed = column[~np.isnan(column)]
            values, counts = np.unique(observed, return_counts=True)
            if feature.kind == "category":
                commonest = values[np.argsort(-counts, kind="stable")[:_MOST_CATEGORIES]]
                inputs += [(VALUE, place, code, 1.0) for code in commonest]
            elif (spread := float(observed.std())) > 1 / LARGEST:
                inputs.append((NUMBER, place, observed.mean(), spread))
                # Experts test for exact values, like a direction of 0, which no slope can pick out.
                usual = values[(counts >= max(2, _USUAL * len(observed))) & (len(values) > 2)]
                inputs += [(VALUE, place, value, 1.0) for value in usual]
            if len(observed) < len(column):
                inputs.append((MISSING, place, 0.0, 1.0))
        return cls._of_table(np.array(inputs).reshape(-1, 4))

    def encode(self, values: Floats) -> Floats:
        """For one row or many. A number that is not observed reads as its mean."""
        offsets = values[..., self.places].clip(-LARGEST, LARGEST) - self.centres
        missing = np.isnan(offsets)
        numbers = np.where(missing, 0.0, (offsets / self.spreads).clip(-_FARTHEST, _FARTHEST))
        flags = np.where(self.kinds == MISSING, missing, offsets == 0)
        return np.where(self.kinds == NUMBER, numbers, flags)

    def to_data(self) -> Floats:
        return np.column_stack([self.kinds, self.places, self.centres, self.spreads])

    @classmethod
    def from_data(cls, schema: Schema, data: Any) -> Inputs:
        table = stored({"inputs": data}, "inputs", None, 4)
        known = np.isin(table[:, 0], range(3)) & np.isin(table[:, 1], range(len(schema.features)))
        if not (known & (table[:, 3] > 1 / LARGEST)).all():
            raise ValueError("an input does not fit the features")
        return cls._of_table(table)

    @classmethod
    def _of_table(cls, table: Floats) -> Inputs:
        kinds, places, centres, spreads = table.T.copy()
        return cls(kinds.astype(np.int64), places.astype(np.int64), centres, spreads)
