"""Ontañón's Bayesian network (Gunaratne 2018, 3.1.1 and 5.1.2): one table, P(action given percept).

Every feature is a parent of the action, and a row that training never showed is uniform.

Departure: the thesis has only a few discrete features. Where one is continuous, or the table would
outgrow `rows`, a search picks the parents and their thresholds.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from brain.core.episode import Episode
from brain.core.settings import setting
from brain.learners.probabilistic.bayes_net import BayesNet, StaticLearner
from brain.learners.probabilistic.estimation import fit_action_table
from brain.ml.dataset import Dataset


@dataclass(frozen=True)
class Bn(StaticLearner):
    suits = "A reactive expert with a few discrete features, all of whose percepts you recorded."

    rows: int = setting(4096, "The most rows of the action's table.", at_least=1, at_most=100_000)
    smoothing: float = setting(0.0, "Added to every count.", at_least=0, at_most=1e6)

    def fit(self, episodes: Sequence[Episode], *, seed: int) -> BayesNet:
        from brain.learners.probabilistic.grid_search import full_grid, search_grid

        dataset = Dataset.of(episodes)
        parents = full_grid(dataset, self.rows) or search_grid(dataset, self.rows)
        return BayesNet.of(dataset, parents, fit_action_table(dataset, parents, self.smoothing))
