"""The situation in which a clone fails most, found by a tree that foretells its errors."""

from dataclasses import dataclass

import numpy as np

from brain.learners.words import Words
from brain.ml.arrays import Mask, Rows
from brain.ml.dataset import Dataset
from brain.ml.growth import grow
from brain.ml.table import Examples, feature_column

_MOST_CONDITIONS = 3
_FEWEST_ERRORS = 3


@dataclass(frozen=True)
class Trouble:
    where: str
    steps: int
    errors: int


def find_trouble(dataset: Dataset, rows: Rows, wrong: Mask) -> Trouble | None:
    """`wrong` is for each of the rows. None if errors are as likely in any situation."""
    if wrong.sum() < _FEWEST_ERRORS:
        return None
    sensed = enumerate(zip(dataset.schema.features, dataset.columns, strict=True))
    table = {key: feature_column(feature, values[rows]) for key, (feature, values) in sensed}
    tree = grow(Examples(table, wrong.astype(np.int32), 2, np.arange(len(rows)))).tree
    places = {path[:depth] for path, _ in tree.paths() for depth in range(1, _MOST_CONDITIONS + 1)}
    words, found = Words(dataset.schema), []
    for path in filter(None, places):
        inside = np.all([each.mask(table[each.column].values) for each in path], axis=0)
        tightest = {(c.column, c.op[0]) if c.is_threshold else c: c for c in path}.values()
        plainly = (c if table[c.column].hides else c.but(unseen=False) for c in tightest)
        found.append(Trouble(words.all_of(plainly), int(inside.sum()), int(wrong[inside].sum())))
    # The most errors, at the highest rate.
    worse = (each for each in found if each.errors > 2 * wrong.mean() * each.steps)
    return max(worse, key=lambda each: (each.errors**2 / each.steps, each.where), default=None)
