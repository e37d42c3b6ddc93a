"""Finding each action's variants, and labelling every step with the one that it shows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from brain.learners.dataset import NO_ACTION, Actions
from brain.learners.parameters.formula import TOLERANCE, Formula, Linear
from brain.learners.parameters.lines import find_lines, follows, line_values
from brain.learners.parameters.regression import regress
from brain.learners.parameters.variant import Variant
from brain.learners.rules.table import Codes, Floats, Mask, Rows, Table
from brain.schema import Schema

MOST_VARIANTS = 40
"""Of one action."""
_ABSENT, _INEXACT = -2, -1


@dataclass(frozen=True)
class Labelled:
    variants: tuple[Variant, ...]
    labels: Codes
    """Each step's place in `variants`, or `NO_ACTION`."""
    inexact: Mask
    """The steps with a parameter that follows no exact formula."""


def find_variants(schema: Schema, table: Table, lessons: Actions) -> Labelled:
    variants: list[Variant] = []
    labels = np.full(len(lessons.codes), NO_ACTION, np.int32)
    inexact = np.zeros(len(labels), np.bool_)
    for code, (name, keys) in enumerate(schema.actions.items()):
        rows = np.flatnonzero(lessons.codes == code)
        if len(rows):
            params = {key: lessons.params[key][rows] for key in keys}
            found, places, inexact[rows] = _variants_of(name, table, rows, params)
            labels[rows] = places + len(variants)
            variants += found
    return Labelled(tuple(variants), labels, inexact)


def _variants_of(
    name: str, table: Table, rows: Rows, params: Mapping[str, Floats]
) -> tuple[list[Variant], Rows, Mask]:
    if not params:
        return [Variant(name, {}, {})], np.zeros(len(rows), np.intp), np.zeros(len(rows), np.bool_)
    inputs = {key: column.values[rows] for key, column in table.items() if not column.categorical}
    lines, choices = {}, np.full((len(rows), len(params)), _ABSENT)
    for place, (key, values) in enumerate(params.items()):
        given = ~np.isnan(values)
        choices[given, place] = _INEXACT
        subset = {column: x[given] for column, x in inputs.items()}
        lines[key] = find_lines(subset, values[given]) if given.any() else []
        for choice, line in reversed(list(enumerate(lines[key]))):
            choices[follows(line, inputs, values), place] = choice
    while len(kinds := np.unique(choices, axis=0)) > MOST_VARIANTS and choices.max() > 0:
        busiest = choices[:, choices.max(axis=0).argmax()]
        busiest[busiest >= 0] = _INEXACT
    kinds, places, counts = np.unique(choices, axis=0, return_inverse=True, return_counts=True)
    estimates: dict[str, Formula] = {}
    for key, column in zip(params, choices.T, strict=True):
        if (loose := column == _INEXACT).any():
            estimates[key] = regress(table, rows[loose], params[key][loose])
    order = np.argsort(-counts, kind="stable")
    variants = []
    for kind in order:
        formulas = {
            key: estimates[key] if choice == _INEXACT else lines[key][choice]
            for key, choice in zip(params, kinds[kind], strict=True)
            if choice != _ABSENT
        }
        typical = {key: float(np.median(params[key][places == kind])) for key in formulas}
        variants.append(Variant(name, formulas, typical))
    return variants, np.argsort(order)[places], (choices == _INEXACT).any(axis=1)


def distances(variant: Variant, table: Table, rows: Rows, actions: Actions) -> Floats:
    """How far the parameters at each of the rows are from the variant's own."""
    total = np.zeros(len(rows))
    for key, column in actions.params.items():
        formula = variant.formulas.get(key)
        if formula is None:
            total[~np.isnan(column[rows])] = np.inf
        elif isinstance(formula, Linear):
            inputs = {each: table[each].values[rows] for each in formula.columns()}
            total += abs(line_values(formula, inputs, len(rows)) - column[rows])
        else:
            guesses = formula.network.forward(formula.network.inputs.matrix(table, rows))[:, 0]
            total += abs(np.clip(guesses, formula.low, formula.high) - column[rows])
    return np.nan_to_num(total, nan=np.inf, posinf=np.inf)


def settle(
    variants: Sequence[Variant], table: Table, lessons: Actions, labels: Codes, guesses: Codes
) -> Codes:
    """The labels, with a model's guess wherever that variant gives the very same action.

    `turn 40` is also `turn ball_direction` when the ball is at 40, which must not count as a slip.
    """
    labels = labels.copy()
    names = np.unique([variant.name for variant in variants], return_inverse=True)[1]
    disputed = (labels != guesses) & (labels != NO_ACTION) & (names[labels] == names[guesses])
    for guess in np.unique(guesses[disputed]):
        rows = np.flatnonzero(disputed & (guesses == guess))
        labels[rows[distances(variants[guess], table, rows, lessons) <= TOLERANCE]] = guess
    return labels
