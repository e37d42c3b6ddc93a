"""Labelling each choice with the short rule that it follows, such as "the cheapest option"."""

from typing import NamedTuple

import numpy as np

from brain.learners.auto.features.pick import Pick
from brain.learners.auto.preparation import offered
from brain.learners.auto.runner import Runner, Steps
from brain.ml.arrays import Codes, Floats, Mask, Rows, starts_of
from brain.ml.dataset import NO_ACTION, Dataset

_LEAST_SHARE = 0.02
_MOST_PICKS = 6
_ROUNDS = 40


class Picked(NamedTuple):
    picks: list[Pick]
    labels: Codes
    """The place of the pick that a step follows, -1 for none, or -2 where several ways fit."""


def find_picks(dataset: Dataset, rows: Rows, steps: Steps, column: int) -> Picked:
    """The few that explain the most choices, beside always taking an action of one name."""
    lessons, runner = dataset.lessons.codes[rows], Runner(steps)
    fitting: dict[Pick, Mask] = {}
    described = np.zeros(len(rows), np.bool_)
    for kind, (key, items) in zip(dataset.options, steps.lists.items(), strict=True):
        codes = np.array([dataset.schema.action_codes.get(name, -2) for name in kind.names])
        codes = np.append(codes[kind.codes[offered(kind, rows, len(dataset))[1]]], -3)
        described |= items.sizes > 0
        for field in (field for field, each in items.table.items() if not each.categorical):
            for pick in (Pick(column, key, field), Pick(column, key, field, greatest=True)):
                places = np.nan_to_num(starts_of(items.sizes) + runner.run(pick), nan=-1)
                names = codes[places.astype(np.intp)]
                if len(np.unique(names[names >= 0])) > 1:  # else it is only a name
                    fitting[pick] = names == lessons
    described &= lessons != NO_ACTION
    if not fitting or not described.any():
        return Picked([], np.full(len(rows), -1, np.int32))
    fits = np.array(list(fitting.values()))
    weights, named = _mixture(fits[:, described], lessons[described], len(dataset.schema.actions))
    kept: list[int] = []
    for at in np.argsort(-weights, stable=True)[: 2 * _MOST_PICKS].tolist():
        new = fits[at] & ~fits[kept].any(axis=0)
        if weights[at] > _LEAST_SHARE and new[described].mean() > _LEAST_SHARE:
            kept.append(at)
    fits = np.vstack([fits[kept[:_MOST_PICKS]], np.ones(len(rows), np.bool_)])
    ways = fits[:-1].sum(axis=0)
    several = ways + (named[lessons] > _LEAST_SHARE) > 1
    labels = np.where(several, -2, np.where(ways, fits.argmax(axis=0), -1)).astype(np.int32)
    picks = [list(fitting)[at] for at in kept[:_MOST_PICKS]]
    return Picked([each.but(column=at) for at, each in enumerate(picks, column)], labels)


def _mixture(fits: Mask, names: Codes, actions: int) -> tuple[Floats, Floats]:
    """How often the expert follows each pick, and goes by each name, by EM."""
    followed = fits.astype(np.float32)
    weights, named = np.full(len(fits), 0.5 / len(fits)), np.full(actions, 0.5 / actions)
    for _ in range(_ROUNDS):
        share = 1 / (weights.astype(np.float32) @ followed + named[names]) / len(names)
        weights = weights * (followed @ share.astype(np.float32))
        named = named * np.bincount(names, share, actions)
    return weights, named
