"""What the search works on, and what it compares: sets of definitions, each with its best tree."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from brain.learners.auto.definition import Definition, needed_by
from brain.learners.auto.layout import ACTION, Layout
from brain.learners.auto.runner import Steps
from brain.ml.arrays import Codes, Rows
from brain.ml.cells import errors_price
from brain.ml.dataset import NO_ACTION
from brain.ml.growth import grow
from brain.ml.restructure import pruned_by_spells
from brain.ml.table import Column, Examples, Table
from brain.ml.tree import Tree


@dataclass(frozen=True)
class Problem:
    layout: Layout
    steps: Steps
    labels: Codes
    kinds: int
    seed: int

    @cached_property
    def rows(self) -> Rows:
        return np.flatnonzero(self.labels != NO_ACTION)

    def examples(self, table: Table) -> Examples:
        return Examples(visible(table), self.labels, self.kinds, self.rows)

    def at(self, rows: Rows) -> Problem:
        """Only these steps, which must include the start of each episode that they touch."""
        return replace(self, steps=self.steps.at(rows), labels=self.labels[rows])

    def hypothesis(
        self, definitions: Sequence[Definition] = (), known: Hypothesis | None = None
    ) -> Hypothesis:
        """It reuses the columns of a `known` hypothesis that had the same definitions."""
        steps = self.steps
        for each in definitions:
            same = known is not None and each in known.definitions
            if (
                known
                and same
                and all(steps.table.get(k) is known.table.get(k) for k in each.inputs)
            ):
                steps = replace(steps, table={**steps.table, each.column: known.table[each.column]})
            else:
                steps = steps.plus(each)
        tree, cost = grow(self.examples(steps.table))
        if len(used := list(needed_by(tree.columns(), definitions))) < len(definitions):
            return self.hypothesis(used, known)
        cost += sum(each.price(steps.table) for each in definitions)
        cost += errors_price(tree.errors, tree.size)
        return Hypothesis(self, tuple(definitions), steps, tree, cost)


@dataclass(frozen=True, eq=False)
class Hypothesis:
    problem: Problem
    definitions: tuple[Definition, ...]
    steps: Steps
    grown: Tree
    cost: float
    """The description length: nats for the definitions, the tree, and then the expert's actions."""

    def __lt__(self, other: Hypothesis) -> bool:
        return self.cost < other.cost

    @property
    def table(self) -> Table:
        return self.steps.table

    @property
    def examples(self) -> Examples:
        return self.problem.examples(self.table)

    @property
    def registers(self) -> list[Definition]:
        return [each for each in self.definitions if each.remembers]

    @cached_property
    def tree(self) -> Tree:
        """The part of the grown tree that many occasions bear out, so that errors show."""
        return pruned_by_spells(self.grown, self.examples)

    @cached_property
    def errors(self) -> int:
        return self.tree.errors

    @property
    def error_rate(self) -> float:
        return self.errors / self.tree.size

    @property
    def is_settled(self) -> bool:
        """Whether too little is left to explain for any register to be worth its price."""
        leaves = len(self.tree.leaves())
        return (self.errors < 2 and leaves <= 8) or (self.errors == 0 and leaves < 60)

    @property
    def is_crumbled(self) -> bool:
        """Whether it has so many small leaves that any column would mend some errors by luck."""
        return len(self.grown.leaves()) > max(200, self.grown.size / 20)

    def having(self, *definitions: Definition) -> Hypothesis:
        return self.problem.hypothesis(definitions, self)

    def plus(self, *definitions: Definition) -> Hypothesis:
        return self.having(*self.definitions, *definitions)

    def holding(self, definition: Definition) -> Hypothesis:
        """With one that its tree does not read, for others to be built on."""
        steps = self.steps.plus(definition)
        return replace(self, definitions=(*self.definitions, definition), steps=steps)


def visible(table: Table) -> dict[int, Column]:
    """The columns that have a value when the decision is made."""
    return {key: column for key, column in table.items() if key > ACTION}


def free_column(layout: Layout, steps: Steps) -> int:
    listed = (key for items in steps.lists.values() for key in items.table)
    return max(layout.first_free - 1, *steps.table, *listed) + 1
