"""The density of a continuous feature under each action: a Gaussian, or a mixture of them."""

import numpy as np

from brain.learners.scoring import LARGEST, logarithm
from brain.ml.arrays import Floats, Longs

_LEAST_VARIANCE = 1e-5  # as a share of the feature's own, so that its unit does not matter
_PRIOR_EXAMPLES = 0.01  # of the feature's overall spread, which widens a rare action's bell
_EXAMPLES_PER_COMPONENT = 25
_QUANTILES = 256
_ROUNDS = 40


def fit_gaussians(column: Floats, actions: Longs, choices: int, components: int) -> Floats:
    """Weights, means and variances, each as actions by components, from observed values."""
    column = column.clip(-LARGEST, LARGEST)
    spread = max(float(column.var()), 1e-100)
    # An action never seen with this feature takes the feature's overall mean and variance.
    groups = [own if len(own := column[actions == code]) else column for code in range(choices)]
    counts = np.bincount(actions, minlength=choices).clip(1)[:, None]
    least = spread * (_LEAST_VARIANCE + _PRIOR_EXAMPLES / counts)
    single = np.array([(1.0, group.mean(), group.var()) for group in groups]).T[..., None]
    single[2] += least
    mixtures = np.repeat(single, components, axis=2)
    mixtures[0, :, 1:] = 0
    affordable = (counts // _EXAMPLES_PER_COMPONENT).clip(1, components)
    if len(rich := np.flatnonzero(affordable > 1)):
        # Quantiles stand for the values, so that EM costs the same for any amount of data.
        ranks = (np.arange(_QUANTILES) + 0.5) / _QUANTILES
        points = np.array([np.quantile(groups[code], ranks) for code in rich])
        owners = (ranks * affordable[rich]).astype(int)
        mixtures[:, rich] = _mixtures(points, np.eye(components)[owners], least[rich])
    return mixtures


def _mixtures(points: Floats, shares: Floats, least: Floats) -> Floats:
    """EM for all actions at once. `shares` is actions by points by components."""
    for _ in range(_ROUNDS):
        totals = shares.sum(axis=1)
        divisors = np.maximum(totals, 1e-12)
        means = (shares * points[..., None]).sum(axis=1) / divisors
        squares = (shares * (points[..., None] - means[:, None]) ** 2).sum(axis=1)
        mixture = np.stack([totals / _QUANTILES, means, squares / divisors + least])
        logs = Bells(mixture[:, :, None]).component_logs(points)
        shares = np.exp(logs - logs.max(axis=2, keepdims=True))
        shares /= shares.sum(axis=2, keepdims=True)
    return mixture


class Bells:
    """Any array of mixtures, ready to evaluate. The last axis is the components."""

    def __init__(self, mixtures: Floats) -> None:
        weights, self._means, variances = mixtures
        self._peaks = logarithm(weights) - np.log(2 * np.pi * variances) / 2
        self._sharpness = 1 / np.sqrt(2 * variances)

    def component_logs(self, values: Floats) -> Floats:
        distances = (values.clip(-LARGEST, LARGEST)[..., None] - self._means) * self._sharpness
        logs: Floats = self._peaks - distances * distances
        return logs

    def log_densities(self, values: Floats) -> Floats:
        """Zero where a value is NaN: a density integrates to 1 over what was not observed."""
        missing = np.isnan(values)
        logs = np.logaddexp.reduce(self.component_logs(np.where(missing, 0.0, values)), axis=-1)
        return np.where(missing, 0.0, logs)
