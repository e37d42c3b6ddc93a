"""Fitting the parts that the networks share. Only `fit` imports this, as it brings in pgmpy."""

from collections.abc import Sequence

import numpy as np

from brain.learners.probabilistic.evidence import Child
from brain.learners.probabilistic.gaussians import fit_gaussians
from brain.learners.probabilistic.grid import Grid, Scale
from brain.ml.arrays import Floats, Longs
from brain.ml.dataset import Dataset
from brain.support.progress import track

_MOST_JUDGED = 20_000  # steps on which a child's worth is judged
_WORST_LOSS = 7.0  # nats for one step, so that an expert's few slips cannot veto a feature


def fit_action_table(dataset: Dataset, grid: Grid, smoothing: float) -> Floats:
    """Cells by actions."""
    from brain.learners.probabilistic.tables import fit_table

    values, actions = _examples(dataset)
    shape = (grid.size, len(dataset.schema.actions))
    return fit_table(grid.numbers(values), actions, shape, smoothing)


def fit_children(dataset: Dataset, smoothing: float, components: int = 1) -> list[Child]:
    """Each feature under the action, from the lessons in which it was observed."""
    values, actions = _examples(dataset)
    choices = len(dataset.schema.actions)
    children = []
    for place in track(range(values.shape[1]), "Fitting features"):
        scale = Scale.whole(dataset, place).but(missing=False)
        observed = ~np.isnan(values[:, place])
        if not observed.any() or (scale.discrete and scale.size == 1):
            continue
        if scale.discrete:
            from brain.learners.probabilistic.tables import fit_table

            levels = scale.levels(values)[observed]
            numbers = fit_table(actions[observed], levels, (choices, scale.size), smoothing)
        else:
            numbers = fit_gaussians(values[observed, place], actions[observed], choices, components)
        children.append(Child(scale, numbers))
    return children


def judged_steps(dataset: Dataset) -> Longs:
    examples = dataset.examples
    if len(examples) <= _MOST_JUDGED:
        return examples
    return np.random.default_rng(0).choice(examples, _MOST_JUDGED, replace=False)


def helpful_children(
    children: Sequence[Child], dataset: Dataset, steps: Longs, log_priors: Floats
) -> list[Child]:
    """Those that make the actions at these steps likelier, tried from the most helpful down.

    Naive Bayes counts features that agree as independent witnesses, so many together drown the
    prior, which is where these networks keep their indicators and their memory.
    """
    values, actions = dataset.values[steps], dataset.lessons.codes[steps]
    log_priors = np.broadcast_to(log_priors, (len(steps), len(dataset.schema.actions)))
    if dataset.legal is not None:  # ruling out what is not legal anyway is no help
        log_priors = np.where(dataset.legal[steps], log_priors, log_priors - 1e3)

    def loss(logs: Floats) -> float:
        odds = np.exp(logs - logs.max(axis=1, keepdims=True))
        right = odds[np.arange(len(steps)), actions] / odds.sum(axis=1)
        return float(-np.log(np.maximum(right, np.exp(-_WORST_LOSS))).sum())

    kept, logs, least = [], log_priors, loss(log_priors)
    for child in sorted(children, key=lambda each: loss(log_priors + each.log_likelihoods(values))):
        with_child = logs + child.log_likelihoods(values)
        if (new := loss(with_child)) < least * 0.99 - 1:
            kept.append(child)
            logs, least = with_child, new
    return kept


def suggestions(children: Sequence[Child], dataset: Dataset, log_prior: Floats) -> Longs:
    """The likeliest action at each step, by these features alone."""
    parts = np.array_split(dataset.values, 1 + len(dataset) // _MOST_JUDGED)  # to spare memory
    best = []
    for values in parts:
        logs = np.tile(log_prior, (len(values), 1))
        best.append(sum((child.log_likelihoods(values) for child in children), logs).argmax(axis=1))
    return np.concatenate(best)


def _examples(dataset: Dataset) -> tuple[Floats, Longs]:
    examples = dataset.examples
    return dataset.values[examples], dataset.lessons.codes[examples].astype(np.int64)
