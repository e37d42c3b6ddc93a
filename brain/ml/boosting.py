"""Growing boosted trees with LightGBM."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brain.core.errors import BrainError
from brain.ml.arrays import Floats, Reals
from brain.ml.forest import LEAF, MISSING_GOES_LEFT, MISSING_GOES_RIGHT, Forest

_SMALL_TABLE = 20_000_000  # values; threads gain little below, and crawl on a busy computer
_REPEATABLE = {
    "deterministic": True,
    "force_col_wise": True,
    "feature_pre_filter": False,
    "min_data_in_bin": 1,
    "verbosity": -1,
}

type Objective = Callable[[Floats], tuple[Floats, Floats]]
"""From scores to the first and second derivatives of a loss."""


class Booster:
    """Grown a round at a time, so that its caller can stop once more trees do not help."""

    def __init__(
        self,
        rows: Reals,
        targets: NDArray[Any],
        categorical: Sequence[bool],
        settings: Mapping[str, object],
        start: Floats | None = None,
    ) -> None:
        """`start` has scores that the trees are to correct."""
        try:
            import lightgbm
        except OSError as error:
            raise BrainError(
                "boosted trees need OpenMP, which this computer lacks. Install it with "
                "`apt-get install libgomp1` on Debian, or `brew install libomp` on a Mac."
            ) from error
        how = {**_REPEATABLE, "num_threads": int(rows.size < _SMALL_TABLE), **settings}
        categories = np.flatnonzero(categorical).tolist()
        if (rows[:, categories] < 0).any():  # LightGBM takes a new category for a missing one
            rows = np.where((rows < 0) & np.array(categorical), np.nan, rows).astype(rows.dtype)
        table = lightgbm.Dataset(
            rows, targets, init_score=start, categorical_feature=categories, params=how
        )
        self.lightgbm = lightgbm.Booster(how, table)

    def grow(self, rounds: int, objective: Objective | None = None) -> None:
        for _ in range(rounds):
            self.lightgbm.update(fobj=objective and (lambda scores, _: objective(scores)))

    @property
    def rounds(self) -> int:
        return int(self.lightgbm.current_iteration())

    def forest(self, first: int = 0) -> Forest:
        """The trees from some round on. Its scores equal LightGBM's raw prediction."""
        text = self.lightgbm.model_to_string(start_iteration=first).partition("end of trees")[0]
        roots: list[int] = []
        nodes: list[tuple[int, float, int, int, int, float]] = []
        sets: list[bytes] = []
        for tree in text.split("\nTree=")[1:]:
            roots.append(len(nodes))
            nodes += _nodes_of(tree, len(nodes), sets)
        feature, threshold, rule, left, right, value = np.array(nodes).reshape(-1, 6).T
        width = max(map(len, sets), default=1)
        bits = np.frombuffer(b"".join(each.ljust(width, b"\0") for each in sets), np.uint8)
        return Forest(
            np.array(roots, np.int32),
            feature.astype(np.int32),
            threshold.clip(-1e300, 1e300),
            rule.astype(np.int32),
            left.astype(np.int32),
            right.astype(np.int32),
            value.copy(),
            bits.reshape(-1, width).copy(),
            self.lightgbm.num_model_per_iteration(),
        )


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
        nodes.append((int(tree["split_feature"][at]), threshold, rule, left, right, 0.0))
    return nodes + [(LEAF, 0.0, MISSING_GOES_RIGHT, 0, 0, float(v)) for v in tree["leaf_value"]]
