"""Learning which variant of each action the expert uses where."""

import numpy as np

from brain.learners.dataset import Dataset
from brain.learners.parameters.labelling import find_variants, settle
from brain.learners.parameters.variant import Variant
from brain.learners.rules.table import feature_table, predicted
from brain.learners.rules.tree import Tree

_MOST_STEPS = 50_000


def fit_trees(dataset: Dataset) -> tuple[tuple[Variant, ...], dict[str, Tree]]:
    found = find_variants(dataset.schema, feature_table(dataset), dataset.lessons)
    variants, labels = found.variants, found.labels
    table = feature_table(dataset, {key for each in variants for key in each.columns()})
    trees = {}
    for name, code in dataset.schema.action_codes.items():
        rows = np.flatnonzero(dataset.lessons.codes == code)
        if not dataset.schema.actions[name] or not len(rows):
            continue
        if (labels[rows] == labels[rows[0]]).all():
            trees[name] = Tree({int(labels[rows[0]]): len(rows)})
            continue
        from brain.learners.rules.growing import grow  # compiled code is slow to load

        rows = rows[:: 1 + len(rows) // _MOST_STEPS]
        guesses = labels.copy()
        guesses[rows] = predicted(grow(table, labels, rows, len(variants)).tree, table, rows)
        labels = settle(variants, table, dataset.lessons, labels, guesses)
        trees[name] = grow(table, labels, rows, len(variants)).tree
    return variants, trees
