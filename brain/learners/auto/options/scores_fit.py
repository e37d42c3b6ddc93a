"""Learning to score described options. Nothing here knows any game."""

import numpy as np

from brain.learners.auto.options.boosted import fit_boosted
from brain.learners.auto.options.choices import Choices, choices_of
from brain.learners.auto.options.neural import fit_network
from brain.learners.auto.options.scores import Scorer, Scorers
from brain.ml.arrays import thinned
from brain.ml.dataset import Dataset
from brain.ml.table import Table

_FEWEST_FOR_A_NETWORK, _MOST_BOOSTED = 2_000, 30_000
_STEPS_FOR_ALL_NETWORKS = 700_000
_EXPLAINED_STEPS = 60


def fit_scorers(dataset: Dataset, registers: Table, seed: int) -> Scorers:
    each = (choices_of(dataset, kind, registers) for kind in dataset.options)
    return Scorers(tuple(_fit_scorer(choices, seed) for choices in each if len(choices.useful)))


def _fit_scorer(choices: Choices, seed: int) -> Scorer:
    """Trees find rules, and do with few examples. Of many rich ones, networks make more."""
    inputs, steps = choices.inputs, len(choices.useful)
    networks, trees = [], None
    if not inputs.is_rich or steps <= _MOST_BOOSTED:
        linear, trees = fit_boosted(choices, seed)
        networks.append(linear)
    if inputs.is_rich and steps >= _FEWEST_FOR_A_NETWORK:
        # Members err apart, so their mean beats each. Large data gets fewer, to bound the time.
        count, random = np.clip(_STEPS_FOR_ALL_NETWORKS // steps, 2, 4), np.random.default_rng(seed)
        networks += [fit_network(choices, random) for _ in range(count - len(networks))]
    scorer = Scorer(inputs, tuple(networks), trees, steps)
    return scorer.but(influences=_influences(scorer, choices))


def _influences(scorer: Scorer, choices: Choices) -> tuple[tuple[str, float, float], ...]:
    """What tells the expert's option from its closest rival, over a spread of steps."""
    moves, gaps = [], []
    for step in thinned(choices.useful, _EXPLAINED_STEPS):
        offer, chosen = choices.at(np.array([step]))
        pair = int(chosen.argmax()), int(np.where(chosen, -np.inf, scorer.scores(offer)).argmax())
        moves.append(scorer.contrast(offer, *pair))
        gaps.append(np.sign(np.nan_to_num(np.subtract(*offer.joined()[list(pair)]))))
    sizes = np.abs(moves).sum(axis=0)
    leans = np.sum(np.multiply(moves, gaps), axis=0) / np.maximum(sizes, 1e-12)
    leans *= [each.kind != "category" for each in scorer.inputs.columns]
    largest = [at for at in np.argsort(-sizes, stable=True)[:12] if sizes[at] > 0.005 * sizes.sum()]
    return tuple(
        (scorer.inputs.columns[at].name, float(sizes[at] / sizes.sum()), float(leans[at]))
        for at in largest
    )
