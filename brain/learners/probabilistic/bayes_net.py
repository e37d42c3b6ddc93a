"""The static network of `bn`, `naive-bayes` and `indicator`: parents, the action, its children."""

import logging
from collections.abc import Sequence

import numpy as np

from brain.core.explanation import Explanation
from brain.core.model import Learner
from brain.core.schema import Schema
from brain.core.stored import Data, require, within
from brain.learners.parameters import Parameters
from brain.learners.probabilistic.evidence import Child, Evidence
from brain.learners.probabilistic.grid import UNKNOWN, Grid
from brain.learners.scoring import Contents, Row, ScoringModel, logarithm, shares
from brain.ml.arrays import Floats
from brain.ml.dataset import Dataset
from brain.support.phrases import counted

_ROWS_SHOWN = 24

log = logging.getLogger(__name__)


class Tables(Contents, frozen=True):
    parents: Grid
    counts: Floats
    table: Floats
    """These two have a row for each cell: its lessons, and P(action given it)."""
    children: Sequence[Child]


class StaticLearner(Learner):
    def load(self, schema: Schema, data: Data) -> BayesNet:
        return BayesNet(schema, Tables.of_data(data))


class BayesNet(ScoringModel[None]):
    def __init__(self, schema: Schema, tables: Tables) -> None:
        parents, counts, table = tables.parents, tables.counts, tables.table
        parents.check(schema)
        fits = within(table, 0, 1e300, parents.size, len(schema.actions))
        require(fits and within(counts, 0, 1e300, parents.size) and counts.any(), "no table fits")
        self.parents, self.counts, self.table = parents, counts, table
        self.evidence = Evidence(schema, tables.children)
        super().__init__(schema, tables, [*parents.names, *self.evidence.names])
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
    ) -> BayesNet:
        cells = parents.numbers(dataset.values)[dataset.examples]
        counts = np.bincount(cells, minlength=parents.size).astype(np.float64)
        tables = Tables(Parameters.fit(dataset), parents, counts, table, list(children))
        return cls(dataset.schema, tables)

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
