"""Choosing an estimator by how well it predicts training steps that it was not fitted to."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TypeAlias

import numpy as np

from brain.learners.rules.boosted import boost
from brain.learners.rules.descent import descend
from brain.learners.rules.estimator import Estimator, Part
from brain.learners.rules.table import Floats, Rows, Table, Targets

Fitter: TypeAlias = Callable[[Table, Rows, Targets, int], Iterator[Part]]
"""Gives ever closer fits."""

_FOLDS = 5
_BLOCKS = 40
_ENOUGH_TESTED = 1000
_MOST_STEPS = 40_000
_NEARLY_PERFECT = 0.015


@dataclass(frozen=True)
class Entry:
    """A way to predict, with what it gave for the tested steps."""

    outputs: Floats
    losses: Floats
    table: Table
    recipe: tuple[tuple[Fitter, int], ...] = ()
    """Each fitter, with the number of its fit that did best."""

    @property
    def loss(self) -> float:
        return float(self.losses.mean())

    def beats(self, simpler: "Entry", by: float = 0.0) -> bool:
        """Whether it is better by more than luck, and by more than this share of the loss."""
        gains = simpler.losses - self.losses
        luck = min(gains.std() / np.sqrt(len(gains)), 0.02 * simpler.loss + 0.002)
        return bool(gains.mean() > max(luck, by * simpler.loss, 0.001))


class Contest:
    def __init__(self, rows: Rows, targets: Targets, seed: int) -> None:
        self.rows, self.targets, self.seed = rows, targets, seed
        rows = rows[:: 1 + len(rows) // _MOST_STEPS]
        # Neighbouring steps are alike, so whole blocks of them are held out.
        fold = np.arange(len(rows)) * min(_BLOCKS, len(rows)) // len(rows) % _FOLDS
        needed = min(_FOLDS, -(-_ENOUGH_TESTED * _FOLDS // len(rows)))
        self.folds = [(rows[fold != at], rows[fold == at]) for at in range(needed)]
        """The steps to fit to, and those to test on."""
        self.truth = targets.values[np.concatenate([tested for _, tested in self.folds])]

    def entry(self, outputs: Floats, table: Table, *recipe: tuple[Fitter, int]) -> Entry:
        """Scored by the Brier score for labels, and by the error in spreads for a number."""
        if self.targets.width == 1:
            losses = abs(outputs[:, 0] - self.truth) / (self.truth.std() or 1.0)
        else:
            right = outputs[np.arange(len(outputs)), self.truth]
            losses = 1 - 2 * right + (outputs**2).sum(axis=1)
        return Entry(outputs, losses, table, recipe)

    def best(self, table: Table) -> Entry:
        """The network, unless a slower estimator is clearly better."""
        network = self._tuned(descend, table)
        if network.loss < _NEARLY_PERFECT:
            return network
        forest = self._tuned(boost, table)
        mean = (network.outputs + forest.outputs) / 2
        both = self.entry(mean, table, *network.recipe, *forest.recipe)
        if not both.beats(network) and not forest.beats(network):
            return network
        return forest if forest.beats(both) else both

    def fitted(self, entry: Entry) -> Estimator:
        """To all the steps."""
        fits = (
            (fitter(entry.table, self.rows, self.targets, self.seed), number)
            for fitter, number in entry.recipe
        )
        return Estimator(tuple(next(islice(each, number, None)) for each, number in fits))

    def _tuned(self, fitter: Fitter, table: Table) -> Entry:
        entries: list[Entry] = []
        fits = [fitter(table, fitted, self.targets, self.seed) for fitted, _ in self.folds]
        for number, parts in enumerate(zip(*fits, strict=True)):
            pairs = zip(parts, self.folds, strict=True)
            outputs = np.concatenate([part.all_outputs(table, rows) for part, (_, rows) in pairs])
            entries.append(self.entry(outputs, table, (fitter, number)))
            if number and entries[-1].loss > 0.99 * entries[-2].loss:
                break
        return min(entries, key=lambda entry: entry.loss)
