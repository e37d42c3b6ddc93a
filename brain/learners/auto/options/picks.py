"""Labelling each choice with the short rule that it follows, such as "the cheapest option"."""

from typing import NamedTuple

import numpy as np

from brain.learners.auto.features.pick import Among, Pick
from brain.learners.auto.preparation import offered
from brain.learners.auto.runner import Runner, Steps
from brain.ml.arrays import Codes, Floats, Mask, Rows, starts_of
from brain.ml.dataset import NO_ACTION, Dataset

_LEAST_SHARE = 0.02
_MOST_PICKS = 6
_ROUNDS = 40


class Picked(NamedTuple):
    picks: list[Pick]
    fits: Mask
    """Picks by steps: whether the expert's choice is that pick's."""
    labels: Codes
    """The place of the pick that a step follows, -1 for none, or -2 where several ways fit."""


def find_picks(dataset: Dataset, rows: Rows, steps: Steps, column: int) -> Picked | None:
    """The few that explain the most choices, beside always taking an action of one name."""
    lessons, runner = dataset.lessons.codes[rows], Runner(steps)
    fitting: dict[Pick, Mask] = {}
    described = np.zeros(len(rows), np.bool_)
    for kind, (key, items) in zip(dataset.options, steps.lists.items(), strict=False):
        codes = np.array([dataset.schema.action_codes.get(name, -2) for name in kind.names])
        codes = np.append(codes[kind.codes[offered(kind, rows, len(dataset))[1]]], -3)
        described |= items.sizes > 0
        for field in (field for field, each in items.table.items() if not each.categorical):
            for pick in (Pick(column, Among(key), field, most) for most in (False, True)):
                places = np.nan_to_num(starts_of(items.sizes) + runner.run(pick), nan=-1)
                names = codes[places.astype(np.intp)]
                if len(np.unique(names[names >= 0])) > 1:  # else it is only a name
                    fitting[pick] = names == lessons
    described &= lessons != NO_ACTION
    if not fitting or not described.any():
        return None
    fits, names = np.array(list(fitting.values())), lessons[described]
    weights = _mixture(fits[:, described], names, len(dataset.schema.actions))
    kept: list[int] = []
    for at in np.argsort(-weights, stable=True)[: 2 * _MOST_PICKS].tolist():
        new = fits[at] & ~fits[kept].any(axis=0)
        if min(weights[at], new[described].mean()) > _LEAST_SHARE and len(kept) < _MOST_PICKS:
            kept.append(at)
    if not kept:
        return None
    ways = fits[kept].sum(axis=0)
    by_name = np.bincount(names[ways[described] == 0], minlength=lessons.max() + 1) / len(names)
    several = ways + (by_name[lessons] > _LEAST_SHARE) > 1
    labels = np.where(several, -2, np.where(ways, fits[kept].argmax(axis=0), -1))
    picks = [list(fitting)[at].but(column=key) for key, at in enumerate(kept, column)]
    return Picked(picks, fits[kept], labels.astype(np.int32))


def _mixture(fits: Mask, names: Codes, actions: int) -> Floats:
    """How often the expert follows each pick, in a mixture with going by each name (EM)."""
    followed = fits.astype(np.float32)
    weights, named = np.full(len(fits), 0.5 / len(fits)), np.full(actions, 0.5 / actions)
    for _ in range(_ROUNDS):
        share = 1 / (weights.astype(np.float32) @ followed + named[names]) / len(names)
        weights = weights * (followed @ share.astype(np.float32))
        named = named * np.bincount(names, share, actions)
    return weights
