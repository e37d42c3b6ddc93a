"""From a data set to the columns and labels that the search and the tree work on."""

from dataclasses import replace

import numpy as np

from brain.learners.auto.layout import ACTION, Layout
from brain.learners.auto.search.problem import Problem
from brain.learners.dataset import NO_ACTION, Dataset
from brain.learners.parameters.fitting import with_inputs_familiar
from brain.learners.parameters.labelling import Labelled
from brain.learners.rules.table import Column, Rows, feature_table


def problem_of(dataset: Dataset) -> Problem:
    """With the actions' names for labels."""
    layout, taken = Layout(dataset.schema), dataset.taken
    table = {key: each for key, each in feature_table(dataset).items() if each.varies}
    if dataset.legal is not None:
        flags = zip(layout.legal, dataset.legal.T, strict=True)
        table |= {key: Column(legal * 1.0, True) for key, legal in flags if not legal.all()}
    table[ACTION] = Column(np.where(taken.codes == NO_ACTION, np.nan, taken.codes), True)
    table |= {key: Column(taken.params[name]) for key, name in layout.params.items()}
    ages = np.arange(len(dataset)) - np.repeat(dataset.bounds[:-1], np.diff(dataset.bounds))
    kinds = len(dataset.schema.actions)
    return Problem(layout, table, dataset.lessons.codes, kinds, ages.astype(np.int32))


def labelled(problem: Problem, found: Labelled) -> Problem:
    """With variants for labels."""
    table = with_inputs_familiar(problem.table, found.variants)
    return replace(problem, table=table, labels=found.labels, kinds=len(found.variants))


def sample_rows(problem: Problem, most: int) -> Rows:
    """About `most` steps: the openings of episodes from all over the data set."""
    ages = problem.ages
    if len(ages) <= most:
        return np.arange(len(ages))
    episodes = np.cumsum(ages == 0) - 1
    taught = np.unique(episodes[problem.rows])
    first_lesson = np.full(episodes[-1] + 1, len(ages))
    np.minimum.at(first_lesson, episodes[problem.rows], ages[problem.rows])
    opening = ages < first_lesson[episodes] + max(most // 8, most // len(taught))
    opening &= np.isin(episodes, taught)
    shuffled = np.random.default_rng(0).permutation(taught)
    sizes = np.bincount(episodes[opening])[shuffled]
    chosen = shuffled[np.cumsum(sizes) - sizes < most]
    return np.flatnonzero(opening & np.isin(episodes, chosen))
