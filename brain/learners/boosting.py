"""Boosted trees as plain arrays: LightGBM grows them, and is not needed to use them."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from brain.core.model import Data

if TYPE_CHECKING:
    from lightgbm import Booster

LEAF = -1
MISSING_GOES_RIGHT, MISSING_GOES_LEFT = -1, -2

# Importing numba takes longer than Python needs for thousands of small questions.
_MOST_INTERPRETED_TREES = 150
_MOST_INTERPRETED_WALKS = 5_000


@dataclass(frozen=True, eq=False)
class Forest:
    """The nodes of all trees, end to end. A node's children come after it."""

    roots: NDArray[np.int32]
    feature: NDArray[np.int32]
    """The column that a node tests, or `LEAF`."""
    threshold: NDArray[np.float64]
    """A number goes left if it is at most this."""
    rule: NDArray[np.int32]
    """Which way a missing number goes, or for a category its row of `categories`."""
    left: NDArray[np.int32]
    right: NDArray[np.int32]
    value: NDArray[np.float64]
    """A leaf's score, and at a test the mean score below it."""
    categories: NDArray[np.uint8]
    """Rows of bits: the codes that go left."""
    outputs: int = 1
    """Tree `t` adds to output `t % outputs`."""

    @classmethod
    def of(cls, booster: Booster, rounds: int | None = None) -> Forest:
        """The trees up to `rounds`, or to the best round. `scores` equals the raw prediction."""
        text = "" if rounds == 0 else booster.model_to_string(rounds).partition("end of trees")[0]
        roots: list[int] = []
        nodes: list[tuple[int, float, int, int, int, float]] = []
        sets: list[bytes] = []
        for tree in text.split("\nTree=")[1:]:
            roots.append(len(nodes))
            nodes += _nodes_of(tree, len(nodes), sets)
        feature, threshold, rule, left, right, value = np.array(nodes).reshape(-1, 6).T
        width = max(map(len, sets), default=1)
        bits = np.frombuffer(b"".join(each.ljust(width, b"\0") for each in sets), np.uint8)
        return cls(
            np.array(roots, np.int32),
            feature.astype(np.int32),
            threshold.copy(),
            rule.astype(np.int32),
            left.astype(np.int32),
            right.astype(np.int32),
            value.copy(),
            bits.reshape(-1, width).copy(),
            booster.num_model_per_iteration(),
        )

    def __len__(self) -> int:
        return len(self.roots)

    @cached_property
    def used(self) -> tuple[int, ...]:
        """The columns that some tree tests."""
        return tuple(np.unique(self.feature[self.feature != LEAF]).tolist())

    def scores(self, rows: NDArray[np.floating[Any]]) -> NDArray[np.float64]:
        """Raw scores, as rows by outputs. NaN is not observed, and a category is its code."""
        small = len(self) <= _MOST_INTERPRETED_TREES and "numba" not in sys.modules
        if small and len(self) * len(rows) <= _MOST_INTERPRETED_WALKS:
            sums = [[0.0] * self.outputs for _ in rows]
            _walk(self._lists, rows.tolist(), sums, None)
            return np.array(sums).reshape(len(rows), self.outputs)
        totals = np.zeros((len(rows), self.outputs))
        _compiled_walk()(self._arrays, np.ascontiguousarray(rows), totals, None)
        return totals

    def contributions(self, row: NDArray[np.floating[Any]]) -> NDArray[np.float64]:
        """Outputs by columns: how far the tests of each column moved one row's score."""
        moves = [[0.0] * len(row) for _ in range(self.outputs)]
        _walk(self._lists, [row.tolist()], [[0.0] * self.outputs], moves)
        return np.array(moves)

    @cached_property
    def _arrays(self) -> tuple[NDArray[Any], ...]:
        return tuple(getattr(self, name) for name in _ARRAYS)

    @cached_property
    def _lists(self) -> tuple[list[Any], ...]:
        return tuple(array.tolist() for array in self._arrays)

    def to_data(self) -> Data:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def from_data(cls, data: Data, columns: int, outputs: int = 1) -> Forest:
        """Trees over rows of so many columns. `ValueError` if a walk could stray or never end."""
        arrays = {name: np.ascontiguousarray(data[name], kind) for name, kind in _ARRAYS.items()}
        forest = cls(**arrays, outputs=outputs)
        count = forest.feature.size
        per_node = forest._arrays[1:-1]
        if any(array.shape != (count,) for array in per_node) or data["outputs"] != outputs:
            raise ValueError("the trees' arrays do not match")
        tests = np.flatnonzero(forest.feature != LEAF)
        if not (
            (forest.roots.ndim, forest.categories.ndim) == (1, 2)
            and len(forest) <= count
            and _within(forest.roots, 0, count)
            and _within(forest.feature, LEAF, columns)
            and _within(forest.rule, MISSING_GOES_LEFT, len(forest.categories))
            and _within(forest.left[tests], tests + 1, count)
            and _within(forest.right[tests], tests + 1, count)
            and _within(forest.value, -1e30, 1e30)
        ):
            raise ValueError("the trees point outside themselves")
        # With one way into each node, a row meets no node twice, however the trees were made.
        entries = np.concatenate([forest.roots, forest.left[tests], forest.right[tests]])
        if len(np.unique(entries)) != len(entries):
            raise ValueError("the trees share nodes")
        return forest


_ARRAYS: dict[str, Any] = {
    "roots": np.int32,
    "feature": np.int32,
    "threshold": np.float64,
    "rule": np.int32,
    "left": np.int32,
    "right": np.int32,
    "value": np.float64,
    "categories": np.uint8,
}


def _within(values: NDArray[Any], least: Any, limit: float) -> bool:
    return bool(np.all((values >= least) & (values < limit)))


def _nodes_of(
    text: str, first: int, sets: list[bytes]
) -> list[tuple[int, float, int, int, int, float]]:
    """One tree of LightGBM's text format: its tests, then its leaves. Adds to `sets`."""
    lines = (line.partition("=") for line in text.splitlines())
    tree = {key: values.split() for key, _, values in lines}
    tests = len(tree["split_feature"])

    def place(child: str) -> int:
        return first + (int(child) if int(child) >= 0 else tests + ~int(child))

    nodes = []
    for at in range(tests):
        threshold, flags = float(tree["threshold"][at]), int(tree["decision_type"][at])
        if flags & 1:
            start, stop = map(int, tree["cat_boundaries"][int(threshold) : int(threshold) + 2])
            rule = len(sets)
            sets.append(np.array(tree["cat_threshold"][start:stop], "<u4").tobytes())
        else:
            # Where training had no missing value, LightGBM reads one as zero.
            goes_left = flags & 2 if flags >> 2 else threshold >= 0
            rule = MISSING_GOES_LEFT if goes_left else MISSING_GOES_RIGHT
        left, right = place(tree["left_child"][at]), place(tree["right_child"][at])
        mean = float(tree["internal_value"][at])
        nodes.append((int(tree["split_feature"][at]), threshold, rule, left, right, mean))
    return nodes + [(LEAF, 0.0, MISSING_GOES_RIGHT, 0, 0, float(v)) for v in tree["leaf_value"]]


def _walk(forest: Any, rows: Any, totals: Any, moves: Any) -> None:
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
                child = left[node] if goes_left else right[node]
                if moves is not None:
                    moves[output][feature[node]] += value[child] - value[node]
                node = child
            total[output] += value[node]


@cache
def _compiled_walk() -> Callable[..., None]:
    from numba import njit

    compiled: Callable[..., None] = njit(cache=True, nogil=True)(_walk)
    return compiled
