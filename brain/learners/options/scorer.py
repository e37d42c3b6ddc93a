"""The probabilities of one kind of step's options: a softmax over their scores."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from brain.core.model import Data
from brain.learners.boosting import Forest
from brain.learners.options.inputs import LARGEST, Inputs, Rows, Scores
from brain.learners.options.network import Network
from brain.support.phrases import counted


def softmax(scores: Scores | Rows, sizes: NDArray[np.intp]) -> Scores:
    """Shares within each step, for steps of these sizes laid end to end."""
    starts = np.cumsum(sizes) - sizes
    odds = np.exp(scores - np.maximum.reduceat(scores, starts).repeat(sizes))
    shares: Scores = odds / np.add.reduceat(odds, starts).repeat(sizes)
    return shares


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
class Boosted:
    """A linear score, corrected by trees."""

    linear: Linear
    trees: Forest

    def scores(self, rows: Rows) -> Scores:
        return self.linear.scores(rows) + self.trees.scores(rows)[:, 0]

    def contrast(self, pair: Rows) -> Scores:
        moves = np.array([self.trees.contributions(row)[0] for row in pair])
        moves[:, : len(self.linear.weights)] += self.linear.terms(pair)
        return np.asarray(moves[0] - moves[1])

    def __str__(self) -> str:
        return f"a weighted sum with {len(self.trees):,} trees"

    def to_data(self) -> Data:
        linear = self.linear
        return {"weights": linear.weights, "usual": linear.usual, "trees": self.trees.to_data()}

    @classmethod
    def from_data(cls, data: Data, inputs: Inputs) -> Boosted:
        linear = np.array([data["weights"], data["usual"]], np.float64)
        fits = linear.shape == (2, len(inputs.option.features))
        if not (fits and np.all(abs(linear) <= 2 * LARGEST)):
            raise ValueError("the weights do not match the options' features")
        return cls(Linear(*linear), Forest.from_data(data["trees"], len(inputs.columns)))


@dataclass(frozen=True)
class Scorer:
    """The mean of its judges' scores."""

    inputs: Inputs
    judges: list[Boosted | Network]

    def probabilities(self, rows: Rows) -> Scores:
        """For the options of one step."""
        scores = np.add.reduce([judge.scores(rows) for judge in self.judges]) / len(self.judges)
        odds = np.exp(scores - scores.max())
        return np.asarray(odds / odds.sum())

    def contrast(self, pair: Rows) -> Scores:
        """How far each column moved the first of two options ahead of the second."""
        return np.asarray(np.mean([judge.contrast(pair) for judge in self.judges], axis=0))

    def __str__(self) -> str:
        parts = [str(each) for each in self.judges if isinstance(each, Boosted)]
        if networks := len(self.judges) - len(parts):
            parts.append(counted(networks, "neural network"))
        return " and ".join(parts)

    def to_data(self) -> Data:
        return {
            "inputs": self.inputs.to_data(),
            "boosted": [each.to_data() for each in self.judges if isinstance(each, Boosted)],
            "networks": [each.to_data() for each in self.judges if isinstance(each, Network)],
        }

    @classmethod
    def from_data(cls, data: Data) -> Scorer:
        inputs = Inputs.from_data(data["inputs"])
        judges: list[Boosted | Network] = [
            *(Boosted.from_data(each, inputs) for each in data["boosted"]),
            *(Network.from_data(each, inputs) for each in data["networks"]),
        ]
        if not judges:
            raise ValueError("nothing scores the options")
        return cls(inputs, judges)
