"""How alike two percepts are: the weighted mean of their features' similarities (thesis 3.2.1).

Every feature compares by one formula, `scale / (scale + |difference|)`. A vanishing scale makes
that equality. A value that is not observed stands far from every other, so it counts 0 against an
observed one and 1 against its like. Retrieval works with the *loss*, 1 - similarity.
"""

from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brain.core.errors import SettingError
from brain.core.schema import Schema, as_number
from brain.core.stored import Stored, require, within
from brain.ml.arrays import Floats

type Ints = NDArray[np.integer[Any]]

EQUALITY = 1e-100
LARGEST = 1e100
UNOBSERVED = 1e150
_NAMED_SCALES = {"equality": EQUALITY, "absolute": 1.0}
_BY_SPREAD = ("fitted", "scaled")


class Similarity(Stored, frozen=True, eq=False):
    scales: Floats
    """For each feature, the difference at which its similarity has fallen to a half."""
    weights: Floats
    """Each feature's share of the mean."""

    @classmethod
    def of(
        cls, schema: Schema, values: Floats, ways: Sequence[str], weights: Mapping[str, float]
    ) -> Similarity:
        """From a learner's settings, and the values that training shows."""
        shares = np.ones(len(ways))
        for place, weight in _by_feature(schema, weights, "weights"):
            if not 0 <= weight <= LARGEST:
                raise SettingError(f"weights: {weight} is not a weight. Give a number from 0 up.")
            shares[place] = weight
        if len(shares) and not shares.any():
            raise SettingError("weights: every feature has weight 0. Leave one to compare.")
        return cls(np.fromiter(map(_scale, ways, values.T), float), shares / shares.sum())

    def check(self, schema: Schema) -> None:
        size = len(schema.features)
        fits = within(self.scales, EQUALITY, LARGEST, size) and within(self.weights, 0, 1, size)
        require(fits, "the scales and weights do not fit the features")


def ways_to_compare(schema: Schema, numbers: str, given: Mapping[str, str]) -> list[str]:
    """For each feature, the name of a way to compare it, or its scale as text."""
    ways = [numbers] * len(schema.features)
    for place, way in _by_feature(schema, given, "similarities"):
        if way not in (*_BY_SPREAD, *_NAMED_SCALES) and not as_number(way) > 0:
            raise SettingError(
                f"similarities: {way!r:.40} is not a way to compare. Choose from fitted, scaled, "
                "absolute, equality, or give the difference at which similarity halves."
            )
        ways[place] = way
    features = zip(schema.features, ways, strict=True)
    return [way if feature.kind == "number" else "equality" for feature, way in features]


def named(schema: Schema, weights: Mapping[str, float]) -> NDArray[np.bool_]:
    """For each feature, whether the user gave it a weight."""
    places = [place for place, _ in _by_feature(schema, weights, "weights")]
    return np.isin(np.arange(len(schema.features)), places)


def comparable(row: Sequence[float]) -> list[float]:
    """An encoded percept as the formula needs it. `comparable_rows` does the same for a table."""
    return [x if -LARGEST <= x <= LARGEST else _out_of_range(x) for x in row]


def comparable_rows(values: Floats) -> Floats:
    return np.nan_to_num(np.clip(values, -LARGEST, LARGEST), nan=UNOBSERVED)


def _out_of_range(value: float) -> float:
    return UNOBSERVED if value != value else max(-LARGEST, min(value, LARGEST))


def _by_feature[T](schema: Schema, given: Mapping[str, T], setting: str) -> Iterator[tuple[int, T]]:
    """Each feature's place with its value. A name may be a pattern, such as `ball.*`."""
    names = schema.feature_names
    for pattern, value in given.items():
        places = [at for at, name in enumerate(names) if name == pattern] or [
            at for at, name in enumerate(names) if fnmatchcase(name.casefold(), pattern.casefold())
        ]
        if not places:
            raise SettingError(
                f"{setting}: the traces have no feature {pattern!r:.60}. "
                f"Choose from {', '.join(names):.300}."
            )
        yield from ((place, value) for place in places)


def _scale(way: str, column: Floats) -> float:
    scale = _spread(column) if way in _BY_SPREAD else _NAMED_SCALES.get(way, as_number(way))
    return min(max(scale, EQUALITY), LARGEST)


def _spread(column: Floats) -> float:
    """The interquartile range of the distinct values: no outlier or common value sways it."""
    distinct = np.unique(column[column != UNOBSERVED])
    if len(distinct) <= 2:  # a flag, however it is coded
        return EQUALITY
    low, high = np.quantile(distinct, [0.25, 0.75])
    return float(high - low)
