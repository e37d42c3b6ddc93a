"""Learning which variant of each action the expert uses where."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from brain.learners.parameters.estimates import with_estimates
from brain.learners.parameters.labels import Labelled, find_variants, settled
from brain.learners.parameters.variant import Variant
from brain.ml.arrays import Rows, thinned
from brain.ml.dataset import Actions, Dataset
from brain.ml.table import Examples, Table, feature_column
from brain.ml.tree import Tree

_MOST_STEPS = 50_000
_MOST_SETTLINGS = 3


def fit_trees(dataset: Dataset) -> tuple[tuple[Variant, ...], dict[str, Tree]]:
    """The variants, and for each action with parameters a tree that picks among its own."""
    schema, lessons, trees = dataset.schema, dataset.lessons, {}
    features = dict(enumerate(map(feature_column, schema.features, dataset.columns)))
    found = find_variants(schema, features, lessons)
    table = with_inputs_familiar(features, found.variants)
    for name, code in schema.action_codes.items():
        if schema.actions[name]:
            rows = thinned(np.flatnonzero(lessons.codes == code), _MOST_STEPS)
            trees[name], found = settled_tree(found, table, lessons, rows)
    played = {leaf.label for tree in trees.values() for leaf in tree.leaves()}
    variants = with_estimates(found, table, lessons, played, seed=0)
    return tuple(variant.in_kinds(schema) for variant in variants), trees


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
    from brain.ml.restructure import fit_tree  # compiled code is slow to load

    tree = fit_tree(Examples(table, labels, kinds, rows))
    for _ in range(_MOST_SETTLINGS if lessons.params else 0):
        agreed = settled(found, table, lessons, tree, rows)
        if (agreed.labels == found.labels).all():
            break
        found, tree = agreed, fit_tree(Examples(table, agreed.labels, kinds, rows))
    return tree, found
