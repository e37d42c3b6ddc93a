"""Boosted trees as plain arrays: LightGBM grows them, and is not needed to use them."""

import sys
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brain.core.stored import Count, Stored, require, within
from brain.ml.arrays import Codes, Floats, Reals

LEAF = -1
MISSING_GOES_RIGHT, MISSING_GOES_LEFT = -1, -2

# Importing numba takes longer than Python needs for thousands of small questions.
_MOST_INTERPRETED_TREES = 150
_MOST_INTERPRETED_WALKS = 5_000


class Forest(Stored, frozen=True, eq=False):
    """The nodes of all trees, end to end. A node's children come after it."""

    roots: Codes
    feature: Codes
    """The column that a node tests, or `LEAF`."""
    threshold: Floats
    """A number goes left if it is at most this."""
    rule: Codes
    """Which way a missing number goes, or for a category its row of `categories`."""
    left: Codes
    right: Codes
    value: Floats
    categories: NDArray[np.uint8]
    """Rows of bits: the codes that go left."""
    outputs: Count = 1
    """Tree `t` adds to output `t % outputs`."""

    def check(self, columns: int, outputs: int) -> None:
        """Raise `ValueError` if a walk over rows of so many columns could stray or never end."""
        count = self.feature.size
        shaped = all(array.shape == (count,) for array in self._arrays[1:-1])
        require(shaped and self.outputs == outputs, "the trees' arrays do not match")
        tests = np.flatnonzero(self.feature != LEAF)
        require(
            self.categories.ndim == 2
            and within(self.roots, 0, count - 1, None)
            and within(self.feature, LEAF, columns - 1, None)
            and within(self.rule, MISSING_GOES_LEFT, len(self.categories) - 1, None)
            and all(within(to[tests], tests + 1, count - 1, None) for to in (self.left, self.right))
            and within(self.value, -1e30, 1e30, None),
            "the trees point outside themselves",
        )
        # With one way into each node, a row meets no node twice, however the trees were made.
        entries = np.concatenate([self.roots, self.left[tests], self.right[tests]])
        require(len(np.unique(entries)) == len(entries), "the trees share nodes")

    @property
    def used(self) -> list[int]:
        """The columns that some tree tests."""
        return list(np.unique(self.feature[self.feature != LEAF]).tolist())

    def scores(self, rows: Reals) -> Floats:
        """Raw scores, as rows by outputs. NaN is not observed, and a category is its code."""
        small = len(self.roots) <= _MOST_INTERPRETED_TREES and "numba" not in sys.modules
        if small and len(self.roots) * len(rows) <= _MOST_INTERPRETED_WALKS:
            sums = [[0.0] * self.outputs for _ in rows]
            _walk(self._lists, rows.tolist(), sums)
            return np.array(sums).reshape(len(rows), self.outputs)
        totals = np.zeros((len(rows), self.outputs))
        _compiled_walk()(self._arrays, np.ascontiguousarray(rows), totals)
        return totals

    @cached_property
    def _arrays(self) -> tuple[NDArray[Any], ...]:
        return tuple(getattr(self, name) for name in self.__struct_fields__[:-1])

    @cached_property
    def _lists(self) -> tuple[list[Any], ...]:
        return tuple(array.tolist() for array in self._arrays)


def _walk(forest: Any, rows: Any, totals: Any) -> None:
    """Add each row's leaves to `totals`. Python runs this on lists, and numba on arrays."""
    roots, feature, threshold, rule, left, right, value, categories = forest
    for at in range(len(rows)):
        row, total = rows[at], totals[at]
        for tree in range(len(roots)):
            node, output = roots[tree], tree % len(total)
            while feature[node] != LEAF:
                found = row[feature[node]]
                if rule[node] >= 0:
                    bits = categories[rule[node]]
                    known = 0 <= found < 8 * len(bits)
                    goes_left = known and bits[int(found) >> 3] >> (int(found) & 7) & 1 == 1
                elif found != found:
                    goes_left = rule[node] == MISSING_GOES_LEFT
                else:
                    goes_left = found <= threshold[node]
                node = left[node] if goes_left else right[node]
            total[output] += value[node]


@cache
def _compiled_walk() -> Callable[..., None]:
    from brain.support.compiled import compiled

    return compiled(_walk)
