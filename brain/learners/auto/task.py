"""One decision to learn: labelled steps, with the definitions that have been added to them."""

from dataclasses import dataclass, replace

import numpy as np

from brain.learners.auto.definition import Definition
from brain.learners.auto.features.geometry import Distance
from brain.learners.auto.features.pick import Count
from brain.learners.auto.learner import Chance
from brain.learners.auto.options.picks import Picked
from brain.learners.auto.preparation import openings
from brain.learners.auto.runner import Steps
from brain.learners.auto.search.hypothesis import Hypothesis, Problem, free_column, visible
from brain.learners.auto.shapes.counts import telling_counts
from brain.learners.auto.shapes.derivation import without
from brain.learners.parameters.labels import Labelled, find_variants
from brain.learners.parameters.trees import settled_tree, with_inputs_familiar
from brain.ml.arrays import Codes, Rows
from brain.ml.dataset import NO_ACTION, Actions, Dataset
from brain.ml.growth import grow, predicted
from brain.ml.table import Examples

_MOST_SPARE_FEATURES, _FEW_LEAVES = 12, 12


@dataclass(frozen=True)
class Task:
    """Some steps of a data set, each labelled with the variant that the expert used."""

    dataset: Dataset
    rows: Rows
    problem: Problem
    lessons: Actions
    """Without the parameters that have decisions of their own."""
    rules_only: bool
    chance: Chance
    given: tuple[Definition, ...] = ()
    """What the variants read. The search takes these for features."""
    picked: Picked | None = None
    """Where the last labels stand for picks among the options."""

    @property
    def examples(self) -> Examples:
        return self.problem.examples(self.problem.steps.table)

    def labelled_by(self, labels: Codes, kinds: int) -> Task:
        return replace(self, problem=replace(self.problem, labels=labels, kinds=kinds))

    def over(self, steps: Steps) -> Task:
        return replace(self, problem=replace(self.problem, steps=steps))

    def reading(self, *more: Definition) -> Task:
        return replace(self.over(self.problem.steps.plus(*more)), given=self.given + more)

    def labelled(self) -> tuple[Task, Labelled]:
        """By the formulas that each action's parameters follow."""
        steps, lessons = self.problem.steps, self.lessons
        found = find_variants(self.dataset.schema, visible(steps.table), lessons)
        table = with_inputs_familiar(steps.table, found.variants)
        if lessons.params:
            _, found = settled_tree(found, visible(table), lessons, self.problem.rows)
        task = self.over(replace(steps, table=table))
        return task.labelled_by(found.labels, len(found.variants)), found

    def error_rate(self, found: Labelled, hypothesis: Hypothesis) -> float:
        """Over all lessons, even those that have no label since several ways fit them."""
        rows = np.flatnonzero(found.labels != NO_ACTION)
        labels = predicted(
            hypothesis.grown, self.problem.steps.plus(*hypothesis.definitions).table, rows
        )
        right = labels == found.labels[rows]
        for label, fits in enumerate(self.picked.fits if self.picked else (), len(found.variants)):
            right |= (labels == label) & fits[rows]
        return 1 - float(right.mean())

    def narrowed(self) -> Task:
        """With the counts that its labels suggest, and without most features that have no use."""
        problem, table = self.problem, self.problem.steps.table
        spare = [x for x in self.given if x.column in table and not table[x.column].familiar]
        if len(spare) <= _MOST_SPARE_FEATURES:
            return self
        tree, task = grow(self.examples).tree, self
        if tree.errors or len(tree.leaves()) > _FEW_LEAVES:
            column = free_column(problem.layout, problem.steps)
            task = self.reading(*telling_counts(self.given, problem.steps, self.examples, column))
            tree = grow(task.examples).tree
        # A count or a distance may matter through memory alone, as when a search is given up.
        spare = sorted(spare, key=lambda each: not isinstance(each, Count | Distance))
        idle = {each.column for each in spare[_MOST_SPARE_FEATURES:]} - tree.columns()
        return task.over(without(task.problem.steps, idle))

    def joined(self, other: Task) -> Task:
        """With the columns of another task too, and the definitions of whichever has more."""
        steps, given = self.problem.steps, max(self.given, other.given, key=len)
        table = {**other.problem.steps.table, **steps.table}
        return replace(self.over(replace(steps, table=table)), given=given)

    def sample(self, most: int) -> Problem:
        problem = self.problem
        rows = openings(problem.steps.ages, problem.labels, most)
        return problem if len(rows) == len(problem.labels) else problem.at(rows)
