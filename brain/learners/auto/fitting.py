"""From episodes to a model."""

from collections.abc import Sequence

from brain.episode import Episode
from brain.learners.auto.finishing import finish
from brain.learners.auto.model import AutoModel
from brain.learners.auto.preparing import labelled, problem_of, sample_rows
from brain.learners.auto.search.finding import extend_memory, find_memory
from brain.learners.auto.search.problem import Guess, Problem, visible
from brain.learners.auto.window import window
from brain.learners.dataset import Dataset
from brain.learners.parameters.fitting import settled_tree
from brain.learners.parameters.labelling import find_variants

_SEARCHED_STEPS = 12_000
_REFINED_STEPS = 100_000


def fit_auto(episodes: Sequence[Episode], seed: int) -> AutoModel:
    dataset = Dataset.of(episodes)
    problem = problem_of(dataset)
    found = find_variants(dataset.schema, visible(problem.table), dataset.lessons)
    if dataset.lessons.params:
        table = visible(labelled(problem, found).table)
        _, found = settled_tree(found, table, dataset.lessons, problem.rows)
    problem = labelled(problem, found)
    guess = _best_guess(problem, seed)
    recent = window(guess)
    table = visible(problem.table_with([*guess.registers, *recent]))
    return finish(dataset.schema, table, dataset.lessons, guess.registers, seed, window=recent)


def _best_guess(problem: Problem, seed: int) -> Guess:
    sample = problem.part(sample_rows(problem, _SEARCHED_STEPS))
    guess = find_memory(sample.guess(), seed)
    if len(sample.ages) == len(problem.ages):
        return guess
    larger = problem.part(sample_rows(problem, _REFINED_STEPS))
    return extend_memory(larger.guess(guess.registers))
