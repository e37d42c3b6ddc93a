"""What the search works on, and what it compares: sets of registers, each with its best tree."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from brain.learners.auto.layout import ACTION, Layout
from brain.learners.auto.registers import Register
from brain.learners.auto.search.prices import price
from brain.learners.auto.search.running import Runner, is_categorical
from brain.learners.auto.search.sturdiness import sturdy
from brain.learners.dataset import NO_ACTION
from brain.learners.rules.growing import grow
from brain.learners.rules.table import Codes, Column, Rows, Table
from brain.learners.rules.tree import Tree


@dataclass(frozen=True)
class Problem:
    layout: Layout
    table: Table
    """All columns but the registers'."""
    labels: Codes
    kinds: int
    ages: Codes
    """Each step's number within its episode."""

    @cached_property
    def rows(self) -> Rows:
        return np.flatnonzero(self.labels != NO_ACTION)

    def table_with(self, registers: Sequence[Register], known: Guess | None = None) -> Table:
        """The table with the registers' columns, reusing those of a guess that had them too."""
        table = dict(self.table)
        for register in registers:
            if (
                known is not None
                and register in known.registers
                and all(table[key] is known.table[key] for key in register.columns())
            ):
                table[register.column] = known.table[register.column]
            else:
                values = Runner(table, self.ages).run(register)
                table[register.column] = Column(values, is_categorical(register, table), True)
        return table

    def guess(self, registers: Sequence[Register] = (), known: Guess | None = None) -> Guess:
        table = self.table_with(registers, known)
        grown = grow(visible(table), self.labels, self.rows, self.kinds)
        cost = grown.cost + sum(price(register, table) for register in registers)
        return Guess(self, tuple(registers), table, grown.tree, cost)

    def part(self, rows: Rows) -> Problem:
        """Only these steps, which must include the start of each episode that they touch."""
        table = {key: replace(each, values=each.values[rows]) for key, each in self.table.items()}
        return replace(self, table=table, labels=self.labels[rows], ages=self.ages[rows])


@dataclass(frozen=True, eq=False)
class Guess:
    problem: Problem
    registers: tuple[Register, ...]
    table: Table
    grown: Tree
    cost: float
    """Nats to describe the registers, that tree, and then the expert's actions."""

    @cached_property
    def tree(self) -> Tree:
        problem = self.problem
        return sturdy(self.grown, visible(self.table), problem.labels, problem.rows, problem.kinds)

    @cached_property
    def errors(self) -> int:
        return sum(leaf.size - leaf.counts[leaf.label] for leaf in self.tree.leaves())

    @property
    def error_rate(self) -> float:
        return self.errors / self.tree.size

    @property
    def free_column(self) -> int:
        return max(self.problem.layout.first_register - 1, *self.table) + 1

    def having(self, *registers: Register) -> Guess:
        return self.problem.guess(registers, self)


def visible(table: Table) -> dict[int, Column]:
    """The columns that have a value when the decision is made."""
    return {key: column for key, column in table.items() if key > ACTION}
