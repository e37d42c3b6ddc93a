"""From a table with the expert's memory in it to a model."""

from collections.abc import Sequence

import numpy as np

from brain.core.schema import Schema
from brain.learners.auto.choosing import better_estimator, fit_rules
from brain.learners.auto.deciders import Rules
from brain.learners.auto.model import AutoModel
from brain.learners.auto.registers import Register, Variable
from brain.learners.dataset import NO_ACTION, Actions
from brain.learners.parameters.fitting import aimed, settled_tree, with_inputs_familiar
from brain.learners.parameters.formula import Regression
from brain.learners.parameters.labelling import find_variants
from brain.learners.rules.table import Table, Targets


def finish(
    schema: Schema,
    table: Table,
    lessons: Actions,
    registers: Sequence[Register],
    seed: int,
    *,
    window: Sequence[Register] = (),
    rules_only: bool = False,
) -> AutoModel:
    """`table` has the columns that a decision may read, the registers' among them.

    The `window`'s columns are too many for rules, and are offered to boosted trees only.
    """
    table = dict(table)
    recent = {each.column: table.pop(each.column) for each in window}
    rows = np.flatnonzero(lessons.codes != NO_ACTION)
    # Rules find their own weighted sums, which cost a decision less than registers do.
    sums = {each.column for each in registers if isinstance(each, Variable) and each.fresh}
    table = {key: column for key, column in table.items() if key not in sums}
    found = find_variants(schema, table, lessons)
    table, kinds = with_inputs_familiar(table, found.variants), len(found.variants)
    if lessons.params:
        _, found = settled_tree(found, table, lessons, rows)
    remembered = {register.column for register in registers}
    targets = Targets(found.labels, kinds)
    rules = fit_rules(table, targets, rows)
    rival = None
    if not rules_only:
        rival = better_estimator(rules, table, recent, rows, targets, remembered, seed)
    decider = rival or rules
    if isinstance(decider, Rules):
        played = {label for leaf in decider.leaves for label in decider.choices(leaf)}
    else:
        played = set(range(kinds))
    variants = aimed(found, table, lessons, played, seed)
    formulas = [formula for variant in variants for formula in variant.formulas.values()]
    if len(schema.actions) == 1 and any(isinstance(each, Regression) for each in formulas):
        decider = decider.without_chance()  # a formula and an estimate of it are no choice
    needed = decider.columns().union(*(variant.columns() for variant in variants))
    return AutoModel(schema, variants, _read_by(needed, [*registers, *window]), decider)


def _read_by(needed: set[int], registers: Sequence[Register]) -> list[Register]:
    """The registers that these columns are, or depend on."""
    for _ in registers:
        needed = needed.union(*(each.columns() for each in registers if each.column in needed))
    return [register for register in registers if register.column in needed]
