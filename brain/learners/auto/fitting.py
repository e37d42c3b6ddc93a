"""From episodes to a model."""

from collections.abc import Sequence
from dataclasses import replace

from brain.episode import Episode
from brain.learners.auto.deciders import Rules
from brain.learners.auto.model import AutoModel
from brain.learners.auto.preparing import labelled, problem_of
from brain.learners.auto.search.finding import find_memory
from brain.learners.auto.search.problem import visible
from brain.learners.dataset import Dataset
from brain.learners.parameters.labelling import find_variants, settle
from brain.learners.rules.table import predicted


def fit_memoryless(episodes: Sequence[Episode], memory=False) -> AutoModel:
    dataset = Dataset.of(episodes)
    problem = problem_of(dataset)
    found = find_variants(dataset.schema, visible(problem.table), dataset.lessons)
    problem = labelled(problem, found)
    guess = problem.guess()
    if dataset.lessons.params:
        guesses = problem.labels.copy()
        guesses[problem.rows] = predicted(guess.tree, guess.table, problem.rows)
        labels = settle(found.variants, guess.table, dataset.lessons, problem.labels, guesses)
        guess = replace(problem, labels=labels).guess()
    if memory:
        guess = find_memory(guess, 0)
    return AutoModel(
        dataset.schema, found.variants, guess.registers, Rules(guess.tree, len(found.variants))
    )
