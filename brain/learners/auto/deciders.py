"""Decision models: from a row to the odds of each variant."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import sqrt
from typing import TYPE_CHECKING, Any

from brain.learners.rules.condition import Row, finite
from brain.learners.rules.derived import Derived, derived_from_data
from brain.learners.rules.tree import Tree

if TYPE_CHECKING:
    from brain.learners.rules.estimator import Estimator

type Odds = tuple[Sequence[float], int | None, Sequence[int]]
"""Each variant's share; the variant that has more than half, if any; and those that the expert
picks among at random here, which slips are not."""


class Rules:
    """A tree. A share above `floor` is the expert's choice; with None, it never chooses."""

    def __init__(
        self, tree: Tree, variants: int, floor: float | None = None, derived: Sequence[Derived] = ()
    ) -> None:
        self.tree, self.variants, self.floor = tree, variants, floor
        self.derived = [each for each in derived if each.column in tree.columns()]
        self.leaves = {
            leaf: _odds(shares, self.choices(leaf))
            for leaf, shares in tree.shares(variants).items()
        }
        self.odds = tree.lookup(self.leaves, derived)

    def choices(self, leaf: Tree) -> list[int]:
        """The labels that it plays at a leaf, the commonest first."""
        if self.floor is None:
            return [leaf.label]
        least = self.floor * leaf.size + 2.5 * sqrt(self.floor * leaf.size)
        ranked = sorted(leaf.counts, key=lambda label: -leaf.counts[label])
        return ranked[:1] + [label for label in ranked[1:] if leaf.counts[label] > max(least, 4)]

    def without_chance(self) -> Rules:
        return Rules(self.tree, self.variants, None, self.derived)

    def columns(self) -> set[int]:
        plain = self.tree.columns() - {each.column for each in self.derived}
        return plain.union(*(each.columns() for each in self.derived))

    def to_data(self) -> dict[str, Any]:
        derived = [each.to_data() for each in self.derived]
        return {"tree": self.tree.to_data(), "floor": self.floor, "derived": derived}


@dataclass(frozen=True)
class Smooth:
    """An estimator, for an expert that no short rules describe."""

    estimator: Estimator
    floor: float | None
    accuracy: float
    """On steps that it was not fitted to."""
    sketch: Tree
    """A few rules that come near it, for a person to read."""

    def odds(self, row: Row) -> Odds:
        shares, floor = self.estimator.outputs(row), self.floor
        return _odds(shares, [at for at, p in enumerate(shares) if p > floor] if floor else ())

    def without_chance(self) -> Smooth:
        return replace(self, floor=None)

    def columns(self) -> set[int]:
        return self.estimator.columns()

    def to_data(self) -> dict[str, Any]:
        about = {"accuracy": self.accuracy, "sketch": self.sketch.to_data()}
        return {"estimator": self.estimator.to_data(), "floor": self.floor, **about}


def _odds(shares: Sequence[float], choices: Sequence[int]) -> Odds:
    most = max(shares)
    return shares, shares.index(most) if most > 0.5 else None, choices if len(choices) > 1 else ()


type Decider = Rules | Smooth


def decider_from_data(data: Any, variants: int) -> Decider:
    floor = None if data["floor"] is None else finite(data["floor"])
    if "tree" in data:
        derived = list(map(derived_from_data, data["derived"]))
        return Rules(Tree.from_data(data["tree"], variants), variants, floor, derived)
    from brain.learners.rules.estimator import Estimator  # a tree alone needs no numpy

    estimator = Estimator.from_data(data["estimator"], variants)
    sketch = Tree.from_data(data["sketch"], variants)
    if not sketch.columns() <= estimator.columns():
        raise ValueError("the sketch reads a column that its estimator does not")
    return Smooth(estimator, floor, finite(data["accuracy"]), sketch)
