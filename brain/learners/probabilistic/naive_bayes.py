"""The naive Bayes classifier (Gunaratne 2018, 5.1.3), and its Gaussian form (6.1.2 and 6.3.2).

The action is the only parent of each feature. One that is not observed is integrated out.

Departures: counts are smoothed a little, so that one new value rules no action out. The thesis
fills missing values in by EM, which settles on the observed values' mean and variance; we take
those directly. Its floor under a variance is 0.01, and ours a share of the feature's own variance.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from brain.core.episode import Episode
from brain.core.settings import setting
from brain.learners.probabilistic.bayes_net import BayesNet, StaticLearner
from brain.learners.probabilistic.estimation import fit_action_table, fit_children
from brain.learners.probabilistic.grid import Grid
from brain.ml.dataset import Dataset


@dataclass(frozen=True)
class NaiveBayes(StaticLearner):
    suits = "A reactive expert and little data: it guesses well at percepts that it never saw."

    smoothing: float = setting(0.01, "Added to every count.", at_least=0, at_most=1e6)
    components: int = setting(1, "Gaussians for a feature under an action.", at_least=1, at_most=32)

    def fit(self, episodes: Sequence[Episode], *, seed: int) -> BayesNet:
        dataset = Dataset.of(episodes)
        prior = fit_action_table(dataset, Grid(), self.smoothing)
        children = fit_children(dataset, self.smoothing, self.components)
        return BayesNet.of(dataset, Grid(), prior, children)
