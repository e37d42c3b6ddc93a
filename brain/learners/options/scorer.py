"""The probabilities of one kind of step's options: a softmax over their scores."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from brain.learners.boosting import Forest
from brain.learners.options.inputs import LARGEST, Inputs, Rows
from brain.model import Data

Scores: TypeAlias = NDArray[np.float64]

LEAST_SHORTLISTED = 0.004


def softmax(scores: Scores, sizes: NDArray[np.intp]) -> Scores:
    """Shares within each step, for steps of these sizes laid end to end."""
    starts = np.cumsum(sizes) - sizes
    odds = np.exp(scores - np.maximum.reduceat(scores, starts).repeat(sizes))
    shares: Scores = odds / np.add.reduceat(odds, starts).repeat(sizes)
    return shares


def shortlisted(shares: Scores, sizes: NDArray[np.intp]) -> NDArray[np.bool_]:
    best = np.maximum.reduceat(shares, np.cumsum(sizes) - sizes).repeat(sizes)
    return shares >= LEAST_SHORTLISTED * best


@dataclass(frozen=True)
class Linear:
    """A weighted sum of an option's numbers, which come first in its row."""

    weights: Scores
    usual: Scores
    """What stands in for a number that is not observed."""

    def terms(self, rows: Rows) -> Scores:
        own = rows[:, : len(self.weights)]
        return np.where(np.isnan(own), 0.0, own - self.usual) * self.weights

    def scores(self, rows: Rows) -> Scores:
        scores: Scores = self.terms(rows).sum(axis=1)
        return scores


@dataclass(frozen=True)
class Scorer:
    """A linear score, corrected by trees, and by many more trees for the plausible options."""

    inputs: Inputs
    linear: Linear
    trees: Forest
    finer: Forest | None

    def first_scores(self, rows: Rows) -> Scores:
        return self.linear.scores(rows) + self.trees.scores(rows)[:, 0]

    def probabilities(self, rows: Rows) -> Scores:
        """For the options of one step."""
        scores = self.first_scores(rows)
        shares = np.exp(scores - scores.max())
        close = np.flatnonzero(shares >= LEAST_SHORTLISTED)
        if self.finer is not None and len(close) > 1:
            scores = scores[close] + self.finer.scores(rows[close])[:, 0]
            odds = np.exp(scores - scores.max())
            shares[close] = odds * (shares[close].sum() / odds.sum())
        probabilities: Scores = shares / shares.sum()
        return probabilities

    @property
    def forests(self) -> list[Forest]:
        return [self.trees] if self.finer is None else [self.trees, self.finer]

    def contributions(self, row: Rows) -> Scores:
        """How far each column moved an option's score."""
        moves = np.sum([forest.contributions(row)[0] for forest in self.forests], axis=0)
        moves[: len(self.linear.weights)] += self.linear.terms(row[None])[0]
        return np.asarray(moves)

    def to_data(self) -> Data:
        return {
            "inputs": self.inputs.to_data(),
            "weights": self.linear.weights,
            "usual": self.linear.usual,
            "forests": [forest.to_data() for forest in self.forests],
        }

    @classmethod
    def from_data(cls, data: Data) -> "Scorer":
        inputs = Inputs.from_data(data["inputs"])
        linear = np.array([data["weights"], data["usual"]], np.float64)
        if linear.shape != (2, len(inputs.option.features)) or not np.all(
            abs(linear) <= 2 * LARGEST
        ):
            raise ValueError("the weights do not match the options' features")
        trees, *finer = (Forest.from_data(each, len(inputs.columns)) for each in data["forests"])
        return cls(inputs, Linear(*linear), trees, finer[0] if finer else None)
