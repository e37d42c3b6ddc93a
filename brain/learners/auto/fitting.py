"""From episodes to a model."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from brain.core.episode import Episode
from brain.learners.auto.finishing import finish
from brain.learners.auto.model import AutoModel
from brain.learners.auto.preparing import labelled, problem_of, sample_rows
from brain.learners.auto.registers import Register
from brain.learners.auto.search.aiming import aiming_registers
from brain.learners.auto.search.finding import extend_memory, find_memory
from brain.learners.auto.search.problem import Guess, Problem, visible
from brain.learners.auto.window import window
from brain.learners.dataset import Dataset
from brain.learners.parameters.fitting import settled_tree
from brain.learners.parameters.labelling import Labelled, find_variants

_SEARCHED_STEPS = 12_000
_REFINED_STEPS = 100_000
_MOST_AIMED = 6


def fit_auto(episodes: Sequence[Episode], seed: int) -> AutoModel:
    dataset = Dataset.of(episodes)
    schema, lessons, problem = dataset.schema, dataset.lessons, problem_of(dataset)
    found = find_variants(schema, visible(problem.table), lessons)
    if aiming := _aimed_by(problem, found):
        # From here on, the search takes them for features.
        problem = replace(problem, table=problem.table_with(aiming))
        found = find_variants(schema, visible(problem.table), lessons)
    if lessons.params:
        _, found = settled_tree(
            found, visible(labelled(problem, found).table), lessons, problem.rows
        )
    problem = labelled(problem, found)
    guess = _best_guess(problem, seed)
    if guess.registers and len(schema.actions) == 1 and any(found.loose):
        # Where a formula happens to fit a smooth expert is no choice of the expert's, and the
        # recent past always hints at it. So here memory must explain a good deal.
        forgetful = guess.having()
        if forgetful.error_rate < 0.01 or guess.cost > 0.7 * forgetful.cost:
            guess = forgetful
    recent = window(guess)
    table = visible(problem.table_with([*guess.registers, *recent]))
    return finish(schema, table, lessons, [*aiming, *guess.registers], seed, window=recent)


def _aimed_by(problem: Problem, found: Labelled) -> list[Register]:
    columns = {key: column for column, key in problem.layout.params.items()}
    loose = [(label, columns[key]) for label, keys in enumerate(found.loose) for key in keys]
    if not loose:
        return []
    rows = sample_rows(problem, _SEARCHED_STEPS)
    steps = [(np.flatnonzero(found.labels[rows] == label), column) for label, column in loose]
    steps.sort(key=lambda each: -len(each[0]))
    return aiming_registers(problem.part(rows), steps[:_MOST_AIMED])


def _best_guess(problem: Problem, seed: int) -> Guess:
    sample = problem.part(sample_rows(problem, _SEARCHED_STEPS))
    guess = find_memory(sample.guess(), seed)
    if len(sample.ages) == len(problem.ages):
        return guess
    larger = problem.part(sample_rows(problem, _REFINED_STEPS))
    return extend_memory(larger.guess(guess.registers))
