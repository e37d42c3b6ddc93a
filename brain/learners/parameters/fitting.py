"""Learning which variant of each action the expert uses where."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from brain.learners.dataset import Actions, Dataset
from brain.learners.parameters.formula import Linear
from brain.learners.parameters.labelling import Labelled, find_variants, settled
from brain.learners.parameters.regression import regress
from brain.learners.parameters.variant import Variant
from brain.learners.rules.table import Rows, Table, feature_table
from brain.learners.rules.tree import Tree

_MOST_STEPS = 50_000
_MOST_SETTLINGS = 3


def fit_trees(dataset: Dataset) -> tuple[tuple[Variant, ...], dict[str, Tree]]:
    """The variants, and for each action with parameters a tree that picks among its own."""
    features, lessons, trees = feature_table(dataset), dataset.lessons, {}
    found = find_variants(dataset.schema, features, lessons)
    table = with_inputs_familiar(features, found.variants)
    for name, code in dataset.schema.action_codes.items():
        if dataset.schema.actions[name]:
            rows = np.flatnonzero(lessons.codes == code)
            rows = rows[:: 1 + len(rows) // _MOST_STEPS]
            trees[name], found = settled_tree(found, table, lessons, rows)
    played = {leaf.label for tree in trees.values() for leaf in tree.leaves()}
    return aimed(found, table, lessons, played, seed=0), trees


def with_inputs_familiar(table: Table, variants: Sequence[Variant]) -> Table:
    """What an expert aims by, it probably decides by too."""
    inputs = {key for variant in variants for key in variant.columns()}
    return {key: replace(c, familiar=True) if key in inputs else c for key, c in table.items()}


def settled_tree(
    found: Labelled, table: Table, lessons: Actions, rows: Rows
) -> tuple[Tree, Labelled]:
    """A tree for these rows, and the labels that it settled on where several variants fit."""
    labels, kinds = found.labels, len(found.variants)
    if (labels[rows] == labels[rows[0]]).all():
        return Tree({int(labels[rows[0]]): len(rows)}), found
    from brain.learners.rules.polishing import fit_tree  # compiled code is slow to load

    tree = fit_tree(table, labels, rows, kinds)
    for _ in range(_MOST_SETTLINGS if lessons.params else 0):
        agreed = settled(found, table, lessons, tree, rows)
        if (agreed.labels == found.labels).all():
            break
        found, tree = agreed, fit_tree(table, agreed.labels, rows, kinds)
    return tree, found


def aimed(
    found: Labelled, table: Table, lessons: Actions, played: Collection[int], seed: int
) -> tuple[Variant, ...]:
    """The variants, with an estimate for each parameter that follows no exact formula.

    One that is never played only names some slips, so it is not worth a feature of its own.
    """
    variants: list[Variant] = []
    for label, variant in enumerate(found.variants):
        commonest = not variants or variants[-1].name != variant.name
        if label in played or commonest:
            rows = np.flatnonzero(found.labels == label)
            loose = found.loose[label] if len(rows) else ()
            fits = {key: regress(table, rows, lessons.params[key], seed) for key in loose}
        else:
            fits = {key: Linear(value) for key, value in variant.typical.items()}
        variants.append(replace(variant, formulas={**variant.formulas, **fits}))
    return tuple(variants)
