"""Decisions: from a row to the odds of each variant."""

from collections.abc import Callable, Sequence
from math import sqrt

from brain.core.stored import Finite, Stored, require
from brain.ml.condition import Row
from brain.ml.estimator import Estimator
from brain.ml.tree import Tree

type Odds = tuple[Sequence[float], int | None, Sequence[int]]
"""Each variant's share; the variant that has more than half, if any; and those that the expert
picks among at random here, which slips are not."""


class Decider(Stored, frozen=True, eq=False):
    tree: Tree
    """The rules. With an estimator, only a sketch of it for a person to read."""
    floor: Finite | None = None
    """A share above this is the expert's choice. With None, it never chooses at random."""
    estimator: Estimator | None = None
    """For an expert that no short rules describe."""
    accuracy: Finite = 0.0
    """The estimator's, on steps that it was not fitted to."""

    def check(self, variants: int) -> None:
        self.tree.check(variants)
        require(self.floor is None or self.floor >= 0, "the share for a choice is negative")
        if self.estimator is not None:
            self.estimator.check(variants)

    def columns(self) -> set[int]:
        return self.tree.columns() | (self.estimator.columns() if self.estimator else set())

    def choices(self, leaf: Tree) -> list[int]:
        """The labels that the rules play at a leaf, the commonest first."""
        if self.floor is None or self.estimator is not None:
            return [leaf.label]
        least = self.floor * leaf.size + 2.5 * sqrt(self.floor * leaf.size)
        ranked = sorted(leaf.counts, key=lambda label: -leaf.counts[label])
        return ranked[:1] + [label for label in ranked[1:] if leaf.counts[label] > max(least, 4)]

    def odds(self, variants: int) -> Callable[[Row], Odds]:
        estimator, floor = self.estimator, self.floor
        if estimator is None:
            leaves = self.tree.shares(variants).items()
            return self.tree.lookup({leaf: _odds(p, self.choices(leaf)) for leaf, p in leaves})

        def estimated(row: Row) -> Odds:
            shares = estimator.outputs(row)
            return _odds(shares, [at for at, p in enumerate(shares) if p > floor] if floor else ())

        return estimated


def _odds(shares: Sequence[float], choices: Sequence[int]) -> Odds:
    most = max(shares)
    return shares, shares.index(most) if most > 0.5 else None, choices if len(choices) > 1 else ()
