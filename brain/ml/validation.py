"""Choosing an ensemble by cross-validation on the training steps."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from math import ceil, inf

import numpy as np

from brain.ml.arrays import Floats, Rows, thinned
from brain.ml.ensemble import Ensemble, outputs_of
from brain.ml.fitters import Fitter, Targets, fit_forests, fit_networks, fit_wide_networks
from brain.ml.table import Table

_FOLDS = 5
_BLOCKS = 40
_ENOUGH_LABELS, _ENOUGH_NUMBERS = 1000, 250  # to test on
_MOST_STEPS = 40_000
_FEWEST_FOR_A_WIDE_NETWORK = 4000
_NEARLY_PERFECT = 0.015
_FEWEST_TO_CHOOSE_COLUMNS = 1000


@dataclass(frozen=True)
class Candidate:
    """A way to predict, with what it gave for the tested steps."""

    outputs: Floats
    losses: Floats
    table: Table
    recipe: tuple[tuple[Fitter, int], ...] = ()
    """Each fitter, with the number of its fit that did best."""

    @property
    def loss(self) -> float:
        return float(self.losses.mean())

    def beats(self, simpler: Candidate, by: float = 0.0) -> bool:
        """Whether it is better by more than luck, and by more than this share of the loss."""
        gains = simpler.losses - self.losses
        luck = min(gains.std() / np.sqrt(len(gains)), 0.02 * simpler.loss + 0.002)
        return bool(gains.mean() > max(luck, by * simpler.loss, 0.001))


class CrossValidation:
    def __init__(self, rows: Rows, targets: Targets, seed: int) -> None:
        self.rows, self.targets, self.seed = rows, targets, seed
        rows = thinned(rows, _MOST_STEPS)
        # Neighbouring steps are alike, so whole blocks of them are held out.
        fold = np.arange(len(rows)) * min(_BLOCKS, len(rows)) // len(rows) % _FOLDS
        enough = _ENOUGH_NUMBERS if targets.width == 1 else _ENOUGH_LABELS
        needed = min(_FOLDS, ceil(enough * _FOLDS / len(rows)))
        self.folds = [(rows[fold != at], rows[fold == at]) for at in range(needed)]
        """The steps to fit to, and those to test on."""
        self.truth = targets.values[np.concatenate([tested for _, tested in self.folds])]

    def candidate(self, outputs: Floats, table: Table, *recipe: tuple[Fitter, int]) -> Candidate:
        """Scored by the Brier score for labels, and by the error in spreads for a number."""
        if self.targets.width == 1:
            answers = outputs[:, 0].clip(self.truth.min(), self.truth.max())
            losses = abs(answers - self.truth) / (self.truth.std() or 1.0)
        else:
            right = outputs[np.arange(len(outputs)), self.truth]
            losses = 1 - 2 * right + (outputs**2).sum(axis=1)
        return Candidate(outputs, losses, table, recipe)

    def best(self, table: Table, likely: set[int]) -> Candidate:
        """The network, unless a slower estimator is clearly better.

        It reads only the `likely` columns, unless the others clearly help.
        """
        lean = {key: column for key, column in table.items() if key in likely}
        fits = self._fits(fit_networks, table)
        if 0 < len(lean) < len(table) and len(self.rows) >= _FEWEST_TO_CHOOSE_COLUMNS:
            fewer = self._fits(fit_networks, lean)
            early, lean_early = _best(islice(fits, 3)), _best(islice(fewer, 3))
            fits = chain([early], fits) if early.beats(lean_early) else chain([lean_early], fewer)
        network = _best(fits)
        if network.loss < _NEARLY_PERFECT:
            return network
        if self.targets.width > 1 and len(self.rows) >= _FEWEST_FOR_A_WIDE_NETWORK:
            wide = _best(self._fits(fit_wide_networks, network.table))
            network = wide if wide.beats(network) else network
        forest = self.forest(network.table, rival=network.loss)
        mean = (network.outputs + forest.outputs) / 2
        both = self.candidate(mean, network.table, *network.recipe, *forest.recipe)
        slower = forest if forest.beats(both) else both
        return slower if slower.beats(network, by=0.03) else network

    def forest(self, table: Table, rival: float = inf) -> Candidate:
        return _best(self._fits(fit_forests, table, rival))

    def fitted(self, candidate: Candidate) -> Ensemble:
        """To all the steps."""
        fits = (
            (fitter(candidate.table, self.rows, self.targets, self.seed), number)
            for fitter, number in candidate.recipe
        )
        return Ensemble(tuple(next(islice(each, number, None)) for each, number in fits))

    def _fits(self, fitter: Fitter, table: Table, rival: float = inf) -> Iterator[Candidate]:
        """For as long as they improve, and could catch up with a rival's loss."""
        fits, last = (
            [fitter(table, fitted, self.targets, self.seed) for fitted, _ in self.folds],
            inf,
        )
        for number, parts in enumerate(zip(*fits, strict=True)):
            pairs = zip(parts, self.folds, strict=True)
            outputs = np.concatenate([outputs_of(part, table, rows) for part, (_, rows) in pairs])
            yield (candidate := self.candidate(outputs, table, (fitter, number)))
            if number and candidate.loss > min(0.98 * last, 1.7 * rival):
                return
            last = candidate.loss


def _best(candidates: Iterable[Candidate]) -> Candidate:
    return min(candidates, key=lambda candidate: candidate.loss)
