"""Boosted trees over a row's columns, for an expert with many small or uneven effects."""

from collections.abc import Iterator
from dataclasses import dataclass
from operator import index
from typing import Any

import numpy as np

from brain.learners.boosting import Forest
from brain.learners.rules.condition import Row
from brain.learners.rules.network import softmax, softmaxes
from brain.learners.rules.table import Floats, Rows, Table, Targets

_ROUNDS = (30, 60, 100, 250)
_MOST_STEPS = 300_000


@dataclass(frozen=True, eq=False)
class Boosted:
    """Gives one number, or the probabilities of two or more labels."""

    keys: tuple[int, ...]
    """The column of the row for each column of the forest."""
    forest: Forest
    width: int

    def columns(self) -> set[int]:
        return {self.keys[at] for at in self.forest.used}

    def outputs(self, row: Row) -> list[float]:
        values = np.zeros((1, len(self.keys)))
        values[0, list(self.forest.used)] = [row[self.keys[at]] for at in self.forest.used]
        scores: list[float] = self.forest.scores(values)[0].tolist()
        return scores if self.width == 1 else softmax([0.0] * (self.width == 2) + scores)

    def all_outputs(self, table: Table, rows: Rows) -> Floats:
        scores = self.forest.scores(_matrix(table, self.keys, rows))
        if self.width == 2:
            scores = np.pad(scores, ((0, 0), (1, 0)))
        return scores if self.width == 1 else softmaxes(scores)

    def to_data(self) -> dict[str, Any]:
        return {"kind": "boosted", "columns": self.keys, "forest": self.forest.to_data()}

    @classmethod
    def from_data(cls, data: Any, outputs: int) -> Boosted:
        keys = tuple(map(index, data["columns"]))
        forest = Forest.from_data(data["forest"], len(keys), outputs if outputs > 2 else 1)
        return cls(keys, forest, outputs)


def boost(table: Table, rows: Rows, targets: Targets, seed: int) -> Iterator[Boosted]:
    """Ever more trees."""
    import lightgbm  # serving does without it

    from brain.learners.threads import boosting_threads

    rows, keys, width = rows[:: 1 + len(rows) // _MOST_STEPS], tuple(table), targets.width
    settings = {
        "objective": {1: "regression", 2: "binary"}.get(width, "multiclass"),
        "num_class": width if width > 2 else 1,
        "min_data_in_leaf": min(20, 2 + len(rows) // 50),
        "min_data_in_bin": 1,
        "lambda_l2": 0.1,
        "max_delta_step": 0 if width == 1 else 10,  # a rare label's leaves would else run away
        "num_threads": boosting_threads(len(rows), len(keys)),
        "seed": seed,
        "deterministic": True,
        "force_col_wise": True,
        "feature_pre_filter": False,
        "verbosity": -1,
    }
    categories = [at for at, key in enumerate(keys) if table[key].categorical]
    steps = lightgbm.Dataset(
        _matrix(table, keys, rows), targets.values[rows], categorical_feature=categories
    )
    booster, done = lightgbm.Booster(settings, steps), 0
    for rounds in _ROUNDS:
        for _ in range(rounds - done):
            booster.update()
        done = rounds
        yield Boosted(keys, Forest.of(booster), width)


def _matrix(table: Table, keys: tuple[int, ...], rows: Rows) -> Floats:
    return np.column_stack([table[key].values[rows] for key in keys])
