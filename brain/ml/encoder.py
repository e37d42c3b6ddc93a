"""Columns as a network's inputs."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal

import numpy as np

from brain.core.stored import Stored, require, within
from brain.ml.arrays import Codes, Floats, Reals

_LARGEST = 1e30
_MOST_CATEGORIES = 64
_USUAL = 0.1  # the share of steps at which one value of a number gets a flag of its own


class Encoder(Stored, frozen=True, eq=False):
    """Numbers that are shifted, scaled and limited; then flags for values; then for not observed.

    A number that is not observed reads as 0.
    """

    numbers: Codes
    centres: Floats
    spreads: Floats
    limits: tuple[float, float]
    flags: Codes
    values: Floats
    missing: Codes

    def check(self, columns: int) -> None:
        count = len(self.numbers)
        require(
            all(within(at, 0, columns - 1, None) for at in (self.numbers, self.flags, self.missing))
            and within(self.centres, -1e200, 1e200, count)
            and within(self.spreads, 1e-200, 1e200, count)
            and self.values.shape == self.flags.shape
            and -_LARGEST <= self.limits[0] <= self.limits[1] <= _LARGEST,
            "the network's inputs do not match the features",
        )

    @classmethod
    def fit(
        cls,
        sample: Reals,
        categorical: Sequence[bool],
        style: Literal["standard", "with usual values", "ramps"] = "standard",
        ramps: int = 8,
    ) -> Encoder:
        """A number is standardised, or becomes so many ramps between its quantiles.

        Ramps (Gorishniy, Rubachev and Babenko 2022) suit counts and skewed numbers. Flags for
        usual values suit an expert that tests for a direction of 0, which no slope picks out.
        """
        numbers: list[tuple[int, float, float]] = []
        flags: list[tuple[int, float]] = []
        for at, is_category in enumerate(categorical):
            seen = sample[~np.isnan(sample[:, at]), at].astype(float).clip(-1e100, 1e100)
            values, counts = np.unique(seen, return_counts=True)
            if is_category:
                commonest = values[np.argsort(-counts, kind="stable")[:_MOST_CATEGORIES]]
                flags += [(at, value) for value in commonest[len(values) <= 2 :]]
            elif style == "ramps":
                if len(values) > ramps + 1:
                    # Roots of the counts, so that one common value does not take most ramps.
                    mass = np.sqrt(counts).cumsum()
                    marks = np.searchsorted(mass, np.linspace(0, mass[-1], ramps + 1))
                    values = np.unique(values[marks])
                numbers += zip([at] * len(values), values, np.diff(values), strict=False)
            elif len(values) > 1 and seen.std() > 1e-100:
                numbers.append((at, seen.mean(), seen.std()))
                if style == "with usual values" and len(values) > 2:
                    flags += [(at, x) for x in values[counts >= max(2, _USUAL * len(seen))]]
        places, centres, spreads = np.array(numbers).reshape(-1, 3).T.copy()
        flagged, values = np.array(flags).reshape(-1, 2).T.copy()
        hidden = np.isnan(sample)
        missing = np.flatnonzero(hidden.any(axis=0) & ~hidden.all(axis=0)).astype(np.int32)
        limits = (0.0, 1.0) if style == "ramps" else (-30.0, 30.0)
        places, flagged = places.astype(np.int32), flagged.astype(np.int32)
        return cls(places, centres, spreads, limits, flagged, values, missing)

    @cached_property
    def sources(self) -> Codes:
        """The column behind each input."""
        return np.concatenate([self.numbers, self.flags, self.missing])

    def __call__(self, rows: Reals) -> Reals:
        """For rows by columns, and in their precision."""
        # By columns, so that each input is one quick copy.
        inputs = np.ascontiguousarray(rows.T)[self.sources]
        first, second = len(self.numbers), len(self.numbers) + len(self.flags)
        if first:
            numbers = inputs[:first]
            centres, lows, highs, scales = self._frames[rows.itemsize > 4]
            np.minimum(np.maximum(numbers, lows, out=numbers), highs, out=numbers)
            numbers -= centres
            numbers *= scales
            numbers[numbers != numbers] = 0
        if second > first:
            inputs[first:second] = inputs[first:second] == self.values[:, None]
        if len(inputs) > second:
            inputs[second:] = np.isnan(inputs[second:])
        return inputs.T

    @cached_property
    def _frames(self) -> tuple[Reals, Reals]:
        """In single and in double precision. Limiting a number first keeps all sums finite."""
        ends = (self.centres + limit * self.spreads for limit in self.limits)
        frame = np.array([self.centres, *ends, 1 / self.spreads])[..., None]
        return frame.clip(-_LARGEST, _LARGEST).astype(np.float32), frame
