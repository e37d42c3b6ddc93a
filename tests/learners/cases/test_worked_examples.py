"""The examples of Gunaratne 2018 and of Epstein and Shih."""

from itertools import accumulate
from math import exp

import numpy as np
import pytest

import brain
from brain.learners.cases.sibl import _consult
from tests.learners.cases.runs import answer, asking, episode

TOGGLE = [
    episode(3.94, "Forward", 2.4, "Right", 3.7, "Forward", 2.78, "Left"),
    episode(3.56, "Forward", 2.1, "Left", 3.9, "Forward", 2.65, "Right"),
]
TOGGLE_QUERY = (3.65, "Forward", 2.23, "Right", 3.8, "Forward", 2.70)


def bits(text):
    return {f"bit{at}": int(bit) for at, bit in enumerate(text)}


CLEAR, WEST, EAST, WALL = map(bits, ("01010101", "01010111", "01110101", "00010101"))
SEQUENCE = [
    episode(CLEAR, "Right", CLEAR, "Down", WEST, "Down", EAST, "Left"),
    episode(CLEAR, "Up", CLEAR, "Right", CLEAR, "Down", EAST, "Down"),
]
SEQUENCE_QUERY = (CLEAR, "Up", CLEAR, "Right", WEST, "Down", EAST)
COUNT = [
    episode(WEST, "Up", WEST, "Up", WALL, "Right"),
    episode(WEST, "Up", EAST, "Up", WALL, "Left"),
]
COUNT_QUERY = (EAST, "Up", WEST, "Up", WALL)


def similarities(episodes, learner, settings, query):
    """To the last case of each episode."""
    model = brain.train(episodes, learner, {"k": 99, **settings})
    found = model.retrieve(*asking(model, *query))
    by_row = dict(zip(found.rows, found.similarities, strict=True))
    return [by_row[end - 1] for end in accumulate(len(each.steps) for each in episodes)]


def test_3_2_2_three_nearest_percepts_say_right():
    model = brain.train(TOGGLE, "knn", {"k": 3, "compare": "absolute"})
    right, left = 1 / 1.05**2 + 1 / 1.3**2, 1 / 1.08**2  # 2.65 and 2.4; 2.78

    decision = model.weigh(*asking(model, *TOGGLE_QUERY))

    assert decision.action.name == "Right"
    assert decision.probabilities["Right"] == pytest.approx(right / (right + left))


def test_3_2_2_backtracking_says_left_three_elements_back():
    """The text's threshold of 0.99 cannot be meant: 2.78 and 2.70 are only 0.93 alike."""
    model = brain.train(TOGGLE, "tb", {"compare": "absolute", "rpt": 0.9, "ppt": 0.9})

    assert answer(model, *TOGGLE_QUERY) == "Left"
    assert "3 elements back" in model.reason(*asking(model, *TOGGLE_QUERY))


def test_3_2_2_at_the_printed_threshold_no_case_passes_and_the_nearest_answers():
    assert answer(brain.train(TOGGLE, "tb", {"compare": "absolute"}), *TOGGLE_QUERY) == "Right"


def test_5_2_2_backtracking_drops_the_right_run_too_early():
    assert answer(brain.train(SEQUENCE, "tb"), *SEQUENCE_QUERY) == "Left"


def test_table_5_4_n_ordered_keeps_it():
    settings = {"n": 7, "whole_percepts": True}
    found = similarities(SEQUENCE, "n-ordered", settings, SEQUENCE_QUERY)

    assert found == pytest.approx([5 / 7, 6 / 7])
    assert (
        answer(brain.train(SEQUENCE, "n-ordered", settings | {"k": 1}), *SEQUENCE_QUERY) == "Down"
    )


def test_5_2_3_backtracking_miscounts():
    assert answer(brain.train(COUNT, "tb"), *COUNT_QUERY) == "Right"


def test_5_2_3_n_unordered_counts_right():
    """The text has 0.5 for run 1, but equation 5.5 gives (1 + 1/2 + 1 + 0) / 4."""
    assert similarities(COUNT, "n-unordered", {"n": 5}, COUNT_QUERY) == pytest.approx([0.625, 1])
    assert answer(brain.train(COUNT, "n-unordered", {"n": 5, "k": 1}), *COUNT_QUERY) == "Left"


def test_equation_5_6_on_the_runs_of_table_5_4():
    weights = [1 + 10 * exp(-back) for back in range(7)]
    expected = [1 - (weights[3] + weights[5]) / sum(weights), 1 - weights[2] / sum(weights)]

    found = similarities(SEQUENCE, "weighted", {"whole_percepts": True}, SEQUENCE_QUERY)

    assert found == pytest.approx(expected)


def test_6_3_4_a_feature_seen_on_one_side_counts_nothing():
    cases = [episode({"ball": 2, "goal": 30}, "kick"), episode({"ball": 2, "goal": None}, "turn")]
    found = similarities(cases, "knn", {"compare": "absolute"}, [{"ball": 3, "goal": 30}])

    assert found == pytest.approx([(1 / 2 + 1) / 2, (1 / 2 + 0) / 2])


def sibl_vote(lessons, references):
    """Of three stored sequences, each the nearest at one length."""
    slots, _, _, votes = _consult(
        1 - np.eye(3),
        1,
        np.ones(3, bool),
        lessons,
        np.arange(3),
        np.full(3, 9),
        np.diag(references),
    )
    return np.bincount(lessons[slots], votes).argmax()


def test_sibl_2_the_majority_of_lengths_wins():
    """{sa sb sc -> a1, sx sy -> a1, sz -> a2} selects a1, however often sz was referred to."""
    assert sibl_vote(np.array([2, 1, 1]), [500.0, 0, 0]) == 1


def test_sibl_5_reference_counts_break_a_tie():
    assert sibl_vote(np.array([0, 1, 2]), [1.0, 4, 2]) == 1
