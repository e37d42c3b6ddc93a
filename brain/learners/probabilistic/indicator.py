"""The indicator model (Gunaratne 2018, 6.3.3): naive Bayes for which *not observed* is evidence.

A *seen* flag for each sometimes-missing feature is a parent of the action and of that feature.

Departures: the thesis adds BALLCLOSE by hand, and keeps six features. We search for such
thresholds, and for the flags too where there are more than four. A feature is a child only if
it makes the expert's actions likelier. Counts are smoothed as in `naive-bayes`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from brain.core.episode import Episode
from brain.core.settings import setting
from brain.learners.probabilistic import estimation
from brain.learners.probabilistic.bayes_net import BayesNet, StaticLearner
from brain.learners.probabilistic.grid import Grid, Scale
from brain.learners.scoring import logarithm
from brain.ml.dataset import Dataset

_MOST_FLAGS = 4


@dataclass(frozen=True)
class Indicator(StaticLearner):
    suits = "A reactive expert that acts on what it cannot see, such as a ball out of view."

    rows: int = setting(256, "The most rows of the action's table.", at_least=16, at_most=100_000)
    smoothing: float = setting(0.01, "Added to every count.", at_least=0, at_most=1e6)

    def fit(self, episodes: Sequence[Episode], *, seed: int) -> BayesNet:
        from brain.learners.probabilistic.grid_search import search_grid

        dataset = Dataset.of(episodes)
        parents = search_grid(dataset, self.rows, start=_seen_flags(dataset))
        table = estimation.fit_action_table(dataset, parents, self.smoothing)
        candidates = [
            child
            for child in estimation.fit_children(dataset, self.smoothing)
            if not (child.scale.discrete and child.scale.feature.name in parents.names)
        ]
        steps = estimation.judged_steps(dataset)
        priors = logarithm(table)[parents.numbers(dataset.values)[steps]]
        children = estimation.helpful_children(candidates, dataset, steps, priors)
        return BayesNet.of(dataset, parents, table, children)


def _seen_flags(dataset: Dataset) -> Grid:
    """Features that come and go together, like a ball's distance and direction, share a flag."""
    flags: dict[bytes, Scale] = {}
    for place, feature in enumerate(dataset.schema.features):
        missing = np.isnan(dataset.values[:, place])
        if missing.any():
            flag = Scale(feature, place, marks=(), discrete=False, missing=True)
            flags.setdefault(np.packbits(missing).tobytes(), flag)
    return Grid(tuple(flags.values()) if len(flags) <= _MOST_FLAGS else ())
