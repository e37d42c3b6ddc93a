from math import nan

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from brain import Action, Dataset, Episode, Situation, Step
from brain.learners.probabilistic.grid import Alphabet
from brain.learners.probabilistic.grid_search import full_grid, search_grid

NUMBER = st.none() | st.floats(allow_nan=False, allow_infinity=False) | st.integers(-2, 2)


def dataset_of(rows):
    steps = [
        Step(Situation(dict(zip("xyz", row[:-1], strict=False))), Action(row[-1])) for row in rows
    ]
    return Dataset.of([Episode(steps)])


@given(
    st.lists(st.tuples(NUMBER, NUMBER, st.sampled_from("abc"), st.integers(0, 2)), min_size=1),
    st.integers(1, 12),
)
def test_a_live_percept_lands_in_the_cell_that_training_gave_it(rows, most):
    dataset = dataset_of(rows * 20)
    grid = search_grid(dataset, most)
    alphabet, symbols = Alphabet.of(grid, dataset.values[: len(rows)])
    assert grid.size <= most
    assert [
        alphabet.symbol(row) for row in dataset.values[: len(rows)].tolist()
    ] == symbols.tolist()


def test_thresholds_are_the_round_numbers_that_the_expert_uses():
    values = np.random.default_rng(0).uniform(-2, 6, 2000).tolist()
    dataset = dataset_of([(x, sum(x >= cut for cut in (0, 2.5, 3))) for x in values])
    assert [scale.marks for scale in search_grid(dataset, 64).scales] == [(0, 2.5, 3)]


def test_a_new_percept_reads_as_the_nearest_known_one():
    dataset = dataset_of([(0, 0, 0, "a"), (0, 0, 0, "a"), (1, 1, 1, "b")])
    alphabet, _ = Alphabet.of(full_grid(dataset, 8), dataset.values)
    assert [alphabet.symbol(row) for row in ([1, 0, 1], [nan, nan, 7], [nan] * 3)] == [1, 1, 0]
