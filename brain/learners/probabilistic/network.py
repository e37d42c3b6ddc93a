"""The static network of `bn`, `naive-bayes` and `indicator`: parents, the action, its children."""

import logging
from collections.abc import Sequence

import numpy as np

from brain.core.action import Action
from brain.core.episode import Situation
from brain.core.explanation import Explanation
from brain.core.model import Data, Learner
from brain.core.schema import Schema
from brain.learners.dataset import Dataset
from brain.learners.parameters import Parameters
from brain.learners.probabilistic.evidence import Child, Evidence
from brain.learners.probabilistic.grid import UNKNOWN, Grid
from brain.learners.scoring import Floats, Row, ScoringModel, logarithm, shares, stored
from brain.support.phrases import counted

_ROWS_SHOWN = 24

log = logging.getLogger(__name__)


class StaticLearner(Learner):
    def load(self, schema: Schema, data: Data) -> Network:
        grid = Grid.from_data(schema, data["parents"])
        return Network(
            schema,
            Parameters.from_data(schema, data["parameters"]),
            grid,
            stored(data, "counts", grid.size, at_least=0),
            stored(data, "table", grid.size, len(schema.actions), at_least=0),
            Evidence.from_data(schema, data["children"]),
        )


class Network(ScoringModel[None]):
    def __init__(
        self,
        schema: Schema,
        parameters: Parameters,
        parents: Grid,
        counts: Floats,
        table: Floats,
        evidence: Evidence,
    ) -> None:
        """`counts` and `table` have a row for each cell: its lessons, and P(action given it)."""
        super().__init__(schema, parameters, [*parents.names, *evidence.names])
        self.parents, self.counts, self.table, self.evidence = parents, counts, table, evidence
        if not counts.any():
            raise ValueError("the table has no lessons")
        self._counts = counts.reshape(parents.shape)
        self._table = table.reshape(*parents.shape, -1)
        self._logs = logarithm(self._table)
        self._priors = [
            np.moveaxis(self._counts, axis, 0).reshape(size, -1).sum(axis=1) / counts.sum()
            for axis, size in enumerate(parents.shape)
        ]

    @classmethod
    def of(
        cls, dataset: Dataset, parents: Grid, table: Floats, children: Sequence[Child] = ()
    ) -> Network:
        cells = parents.numbers(dataset.values)[dataset.examples]
        counts = np.bincount(cells, minlength=parents.size).astype(np.float64)
        parameters = Parameters.fit(dataset)
        return cls(dataset.schema, parameters, parents, counts, table, Evidence(children))

    def begin(self, seed: int) -> None:
        return None

    def advance(self, memory: None, seen: Situation, taken: Action | None) -> None:
        return None

    def scores(self, memory: None, row: Row) -> Sequence[float]:
        cell = self.parents.cell(row)
        if UNKNOWN not in cell:
            return self.evidence.weigh(self._logs[cell], row)
        table = self._table
        for level, prior in zip(cell, self._priors, strict=True):
            table = np.tensordot(prior, table, 1) if level == UNKNOWN else table[level]
        return self.evidence.weigh(logarithm(table), row)

    def grounds(self, memory: None, row: Row) -> str:
        cell = self.parents.cell(row)
        grounds = self.evidence.grounds(self.scores(None, row), row, self.schema.action_names)
        if cell:
            lessons = "" if UNKNOWN in cell else f" ({counted(self._counts[cell], 'step')})"
            grounds.insert(0, self.parents.describe(cell) + lessons)
        return "; ".join(grounds) or "how often the expert did each"

    def describe(self) -> Explanation:
        actions, seen = self.schema.action_names, int(np.count_nonzero(self.counts))
        lines = ["The action:"]
        if self.parents.scales:
            given = ", ".join(self.parents.names)
            lines = [f"The action, given {given} ({seen:,} of {self.parents.size:,} rows seen):"]
        for row in np.argsort(-self.counts, kind="stable")[: min(seen, _ROWS_SHOWN)]:
            cell = [int(level) for level in np.unravel_index(row, self.parents.shape)]
            odds = shares(dict(zip(actions, self.table[row].tolist(), strict=True)), most=5)
            steps = counted(self.counts[row], "step")
            lines.append(f"  {self.parents.describe(cell)}: {odds} ({steps})")
        if seen > _ROWS_SHOWN:
            lines.append(f"  and {counted(seen - _ROWS_SHOWN, 'rarer row')}")
        return Explanation((*lines, *self.evidence.describe(actions)))

    def to_bif(self) -> str:
        """The discrete nodes. BIF has no Gaussian ones, so those are integrated out."""
        from brain.learners.probabilistic.tables import Node, to_bif

        if left_out := [child.scale.feature.name for child in self.evidence.continuous]:
            log.warning("BIF holds no Gaussian nodes, so it lacks %s.", ", ".join(left_out))
        parents = [
            Node(scale.feature.name, scale.labels, prior)
            for scale, prior in zip(self.parents.scales, self._priors, strict=True)
        ]
        action = Node("action", self.schema.action_names, self.table, parents)
        children = [
            Node(child.scale.feature.name, child.scale.labels, child.numbers, [action])
            for child in self.evidence.discrete
        ]
        return to_bif(self.origin.learner, [action, *parents, *children])

    def contents(self) -> Data:
        return {
            "parents": self.parents.to_data(),
            "counts": self.counts,
            "table": self.table,
            "children": self.evidence.to_data(),
        }
