"""From episodes to a model."""

from collections.abc import Sequence

from brain.episode import Episode
from brain.learners.auto.finishing import finish
from brain.learners.auto.model import AutoModel
from brain.learners.auto.preparing import labelled, problem_of
from brain.learners.auto.search.finding import find_memory
from brain.learners.auto.search.problem import visible
from brain.learners.dataset import Dataset
from brain.learners.parameters.fitting import settled_tree
from brain.learners.parameters.labelling import find_variants


def fit_auto(episodes: Sequence[Episode], seed: int) -> AutoModel:
    dataset = Dataset.of(episodes)
    problem = problem_of(dataset)
    found = find_variants(dataset.schema, visible(problem.table), dataset.lessons)
    if dataset.lessons.params:
        table = visible(labelled(problem, found).table)
        _, found = settled_tree(found, table, dataset.lessons, problem.rows)
    guess = find_memory(labelled(problem, found).guess(), seed)
    return finish(dataset.schema, visible(guess.table), dataset.lessons, guess.registers, seed)
