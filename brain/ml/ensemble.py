"""An estimator for what no short rule describes: a network, boosted trees, or the mean of both."""

from functools import cached_property
from math import exp

import numpy as np

from brain.core.stored import Finite, Stored, require
from brain.ml.arrays import Floats, Rows
from brain.ml.condition import Row
from brain.ml.encoder import Encoder
from brain.ml.estimator import Estimator
from brain.ml.forest import Forest
from brain.ml.network import Batch, Network, softmax
from brain.ml.table import Table, matrix


class Neural(Stored, frozen=True, eq=False, tag="network"):
    keys: tuple[int, ...]
    """The column of the row for each column of the encoder."""
    encoder: Encoder
    network: Network
    slips: Finite = 0.0
    """The share of steps at which any label is as likely as another."""

    def __str__(self) -> str:
        return "a small network"

    def check(self, outputs: int) -> None:
        require(0 <= self.slips < 1, "a network's slips are no share")
        self.encoder.check(len(self.keys))
        self.network.check(Batch(self.encoder(np.zeros((1, len(self.keys))))), outputs)

    def columns(self) -> set[int]:
        return {self.keys[at] for at in self.encoder.sources}

    def scores(self, rows: Floats) -> Floats:
        scores: Floats = self.network.forward(Batch(self.encoder(rows)))[0]
        return scores


class Boosted(Stored, frozen=True, eq=False, tag="boosted"):
    keys: tuple[int, ...]
    """The column of the row for each column of the forest."""
    forest: Forest
    binary: bool = False
    """Whether its one output is the second label's score over the first's."""
    slips = 0.0

    def __str__(self) -> str:
        return "a forest of boosted trees"

    def check(self, outputs: int) -> None:
        self.forest.check(len(self.keys), outputs - self.binary)

    def columns(self) -> set[int]:
        return {self.keys[at] for at in self.forest.used}

    def scores(self, rows: Floats) -> Floats:
        scores = self.forest.scores(rows)
        return np.hstack([0 * scores, scores]) if self.binary else scores


type Member = Neural | Boosted


def outputs_of(member: Member, table: Table, rows: Rows) -> Floats:
    """`Ensemble.outputs` for one member, at many rows."""
    scores = member.scores(matrix(table, member.keys, rows))
    if scores.shape[1] == 1:
        return scores
    return np.asarray(softmax(scores) * (1 - member.slips) + member.slips / scores.shape[1])


class Ensemble(Stored, Estimator, frozen=True, eq=False):
    members: tuple[Member, ...]

    def __str__(self) -> str:
        return " with ".join(map(str, self.members))

    def check(self, outputs: int) -> None:
        require(self.members, "an ensemble has no members")
        for member in self.members:
            member.check(outputs)

    def columns(self) -> set[int]:
        return {column for member in self.members for column in member.columns()}

    @cached_property
    def _readers(self) -> list[tuple[Member, list[int | None]]]:
        """A row has only the columns that are used."""
        used = self.columns()
        return [
            (each, [key if key in used else None for key in each.keys]) for each in self.members
        ]

    def outputs(self, row: Row) -> list[float]:
        opinions = []
        for member, keys in self._readers:
            values = np.array([[0.0 if key is None else row[key] for key in keys]], np.float64)
            scores: list[float] = member.scores(values)[0].tolist()
            if len(scores) > 1:  # in plain Python, which is quicker than numpy for a few numbers
                most = max(scores)
                odds = [exp(score - most) for score in scores]
                scale, least = (1 - member.slips) / sum(odds), member.slips / len(scores)
                scores = [each * scale + least for each in odds]
            opinions.append(scores)
        if len(opinions) == 1:
            return opinions[0]
        return [sum(each) / len(each) for each in zip(*opinions, strict=True)]
