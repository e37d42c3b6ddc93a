"""Features as children of the action: the naive Bayes part of a network (thesis 5.1.3, 6.1.2)."""

from collections.abc import Sequence

import numpy as np

from brain.core.schema import Schema
from brain.core.stored import Stored, require, within
from brain.learners.probabilistic.gaussians import Bells
from brain.learners.probabilistic.grid import UNKNOWN, Scale
from brain.learners.scoring import Row, logarithm, shares
from brain.ml.arrays import Floats


class Child(Stored, frozen=True, eq=False):
    scale: Scale
    numbers: Floats
    """Actions by levels for a discrete feature; else what `fit_gaussians` gives."""

    def check(self, schema: Schema) -> None:
        self.scale.check(schema)
        actions = len(schema.actions)
        if self.scale.discrete:
            fits = within(self.numbers, 0, 1e300, actions, self.scale.size)
        else:  # weights, means and variances
            least, most = np.reshape([0, -1e60, 1e-120, 1.001, 1e60, 1e300], (2, 3, 1, 1))
            fits = within(self.numbers, least, most, 3, actions, None) and self.numbers.size > 0
        require(fits, f"the numbers of {self.scale.feature.name!r} are out of range")

    def log_likelihoods(self, values: Floats) -> Floats:
        """Rows by actions, with zeros where the feature is not observed."""
        if not self.scale.discrete:
            distinct, places = np.unique(values[:, self.scale.place], return_inverse=True)
            logs: Floats = Bells(self.numbers).log_densities(distinct[:, None])[places]
            return logs
        levels = self.scale.levels(values)
        return np.where(levels[:, None] == UNKNOWN, 0.0, logarithm(self.numbers).T[levels])

    def describe(self, action: int) -> str:
        if self.scale.discrete:
            return shares(dict(zip(self.scale.labels, self.numbers[action].tolist(), strict=True)))
        weights, means, variances = self.numbers[:, action]
        mean = weights @ means
        return f"{mean:.3g} ± {np.sqrt(weights @ (variances + (means - mean) ** 2)):.3g}"


class Evidence:
    """P(percept given action), as a product over the features that are observed."""

    def __init__(self, schema: Schema, children: Sequence[Child]) -> None:
        for child in children:
            child.check(schema)
        self.discrete = [child for child in children if child.scale.discrete]
        self.continuous = [child for child in children if not child.scale.discrete]
        self.children = [*self.discrete, *self.continuous]
        self.names = [child.scale.feature.name for child in self.children]
        # A last row of zeros is what the level UNKNOWN picks.
        self._logs = [
            list(np.pad(logarithm(child.numbers).T, ((0, 1), (0, 0)))) for child in self.discrete
        ]
        self._places = [child.scale.place for child in self.continuous]
        if self.continuous:
            self._bells = Bells(np.stack([child.numbers for child in self.continuous], axis=1))

    def terms(self, row: Row) -> list[Floats]:
        """For each child, the log likelihood of each action."""
        pairs = zip(self.discrete, self._logs, strict=True)
        terms = [logs[child.scale.level(row)] for child, logs in pairs]
        if self.continuous:
            terms.extend(self._bells.log_densities(np.array([[row[at]] for at in self._places])))
        return terms

    def weigh(self, log_prior: Floats, row: Row) -> list[float]:
        scores: list[float] = np.add.reduce([log_prior, *self.terms(row)]).tolist()
        return scores

    def grounds(self, scores: Sequence[float], row: Row, actions: Sequence[str]) -> list[str]:
        """The features that most favour the likeliest action over the next."""
        if len(scores) < 2:
            return []
        second, first = np.argsort(scores, kind="stable")[-2:]
        margins = {
            name: float(term[first]) - float(term[second])
            for name, term in zip(self.names, self.terms(row), strict=True)
            if term[first] > term[second]
        }
        telling = sorted(margins, key=margins.__getitem__, reverse=True)[:3]
        favour = f"{actions[first]} fits {', '.join(telling)} better than {actions[second]} does"
        return [favour] if telling else []

    def describe(self, actions: Sequence[str]) -> list[str]:
        lines = []
        for name, child in zip(self.names, self.children, strict=True):
            lines.append(f"{name}, given the action:")
            lines += [f"  {action}: {child.describe(code)}" for code, action in enumerate(actions)]
        return lines
