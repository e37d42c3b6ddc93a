"""`auto` derives the features that an expert decides by."""

import numpy as np

import brain
from brain import Action, Episode, Situation, Step

BY_THREATS = np.array([0, 1, 2, 3, 3, 2, 0, 1])


def episode(values, labels):
    percepts = ({f"x{at}": value for at, value in enumerate(row)} for row in values.tolist())
    return Episode(list(map(Step, map(Situation, percepts), map(Action, labels))))


def accuracy(model, values, labels):
    return (
        brain.evaluate([episode(values, labels)], model=model, baselines=False).results[0].accuracy
    )


def sightings(seed, friends):
    """For each of three sides, whether something is near and whether it is hostile."""
    return np.random.default_rng(seed).random((3000, 6)) < [0.4, 1 - friends] * 3


def by_threats(values):
    return BY_THREATS[(values[:, 0::2] & values[:, 1::2]) @ [1, 2, 4]]


def test_an_exception_seen_in_one_branch_is_known_in_all():
    shown, unseen = sightings(0, friends=0.01), sightings(1, friends=0.5)
    model = brain.train([episode(shown, by_threats(shown))], "tree")

    assert sorted(sorted(each.inputs) for each in model.program.definitions) == [
        [0, 1],
        [2, 3],
        [4, 5],
    ]
    assert accuracy(model, unseen, by_threats(unseen)) == 1


def test_an_expert_that_asks_single_questions_keeps_its_tree():
    shown = sightings(3, friends=0.5)
    program = brain.train([episode(shown, BY_THREATS[shown[:, :3] @ [1, 2, 4]])], "tree").program
    assert (len(program.decider.tree.leaves()), program.definitions) == (8, ())


def test_an_oblique_boundary_is_one_condition():
    values = np.random.default_rng(0).normal(size=(3000, 4))
    model = brain.train([episode(values, values[:, 0] - 2 * values[:, 2] > 0)])
    assert "x0 - 2 * x2" in model.explain().lines[1]
