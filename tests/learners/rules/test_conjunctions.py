import numpy as np

from brain.learners.rules.conjunctions import find_conjunctions
from brain.learners.rules.growing import grow
from brain.learners.rules.table import Column, leaf_rows, predicted

ACTIONS = 4
BY_THREATS = np.array([0, 1, 2, 3, 3, 2, 0, 1])


def table_of(values):
    return {key: Column(column.astype(float)) for key, column in enumerate(values.T)}


def sightings(seed, friends):
    """For each of three sides, whether something is near and whether it is hostile."""
    return np.random.default_rng(seed).random((3000, 6)) < [0.4, 1 - friends] * 3


def by_threats(values):
    threats = values[:, 0::2] & values[:, 1::2]
    return BY_THREATS[threats @ [1, 2, 4]].astype(np.int32)


def learned(values, labels):
    table, rows = table_of(values), np.arange(len(labels))
    plain = grow(table, labels, rows, ACTIONS).tree
    return plain, *find_conjunctions(plain, table, labels, rows, ACTIONS, first_column=6)


def test_an_exception_seen_in_one_branch_is_known_in_all():
    shown, unseen = sightings(0, friends=0.01), sightings(1, friends=0.5)
    plain, tree, pairs = learned(shown, by_threats(shown))
    table, rows = table_of(unseen), np.arange(len(unseen))
    table |= {pair.column: pair.values(table) for pair in pairs}

    assert sorted(sorted(pair.columns()) for pair in pairs) == [[0, 1], [2, 3], [4, 5]]
    assert (predicted(tree, table, rows) == by_threats(unseen)).all()
    assert (predicted(plain, table, rows) != by_threats(unseen)).any()


def test_the_new_trees_counts_are_those_of_the_steps():
    shown = sightings(2, friends=0.02)
    labels = by_threats(shown)
    labels[::50] = 0
    _, tree, pairs = learned(shown, labels)
    table = table_of(shown)
    table |= {pair.column: pair.values(table) for pair in pairs}
    assert pairs
    for leaf, rows in leaf_rows(tree, table, np.arange(len(labels))):
        assert leaf.counts == {label: n for label, n in enumerate(np.bincount(labels[rows])) if n}


def test_an_expert_that_asks_single_questions_keeps_its_tree():
    shown = sightings(3, friends=0.5)
    plain, tree, pairs = learned(shown, BY_THREATS[shown[:, :3] @ [1, 2, 4]].astype(np.int32))
    assert len(plain.leaves()) == 8
    assert (tree, pairs) == (plain, [])
