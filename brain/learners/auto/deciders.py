"""Decision models: from a row to the odds of each variant."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import exp, sqrt
from typing import TYPE_CHECKING, Any, TypeAlias

from brain.learners.rules.condition import Row
from brain.learners.rules.tree import Tree

if TYPE_CHECKING:
    from brain.learners.rules.network import Network

_SURELY_A_CHOICE = 0.13
"""A variant's share that is too large for slips, even where the expert slips everywhere."""
_LEAST_CHOICE = 0.02


@dataclass(frozen=True, slots=True)
class Odds:
    shares: Sequence[float]
    sure: int | None
    """The variant that has more than half, if any."""
    choices: tuple[int, ...] = ()
    """The variants that the expert picks among at random here. Slips are not among them."""

    @classmethod
    def of(cls, shares: Sequence[float], choices: Sequence[int] = ()) -> "Odds":
        most = max(shares)
        sure = shares.index(most) if most > 0.5 else None
        return cls(shares, sure, tuple(choices) if len(choices) > 1 else ())


class Rules:
    """A tree."""

    def __init__(self, tree: Tree, variants: int) -> None:
        self.tree = tree
        choices = random_choices(tree)
        self.leaves = {
            leaf: Odds.of(shares, choices[leaf]) for leaf, shares in tree.shares(variants).items()
        }
        self.samples = any(odds.choices for odds in self.leaves.values())

    def odds(self, row: Row) -> Odds:
        return self.leaves[self.tree.leaf(row)]

    def columns(self) -> set[int]:
        return self.tree.columns()

    def to_data(self) -> dict[str, Any]:
        return {"tree": self.tree.to_data()}


def random_choices(tree: Tree) -> dict[Tree, list[int]]:
    """Each leaf's likeliest label, and those that are too common there to be slips.

    An expert slips about as often in any situation, so the cleanest leaves show how often.
    """
    leaves = sorted(tree.leaves(), key=lambda leaf: -leaf.counts[leaf.label] / leaf.size)
    seen = slips = 0
    for leaf in leaves:
        if seen <= 0.2 * tree.size:
            seen, slips = seen + leaf.size, slips + leaf.size - leaf.counts[leaf.label]
    least = min(_SURELY_A_CHOICE, 1.5 * slips / seen + _LEAST_CHOICE)
    return {
        leaf: [
            label
            for label, count in sorted(leaf.counts.items())
            if label == leaf.label or count > least * leaf.size + 3 * sqrt(least * leaf.size)
        ]
        for leaf in leaves
    }


@dataclass(frozen=True)
class Smooth:
    """A network, for an expert whose boundaries are slanted or curved."""

    network: "Network"
    samples: bool

    def odds(self, row: Row) -> Odds:
        return _from_scores(self.network.outputs(row), self.samples)

    def columns(self) -> set[int]:
        return self.network.inputs.columns()

    def to_data(self) -> dict[str, Any]:
        return {"network": self.network.to_data(), "samples": self.samples}


def _from_scores(scores: Sequence[float], samples: bool) -> Odds:
    most = max(scores)
    weights = [exp(score - most) for score in scores]
    total = sum(weights)
    shares = [weight / total for weight in weights]
    choices = [at for at, share in enumerate(shares) if share > _LEAST_CHOICE] if samples else ()
    return Odds.of(shares, choices)


Decider: TypeAlias = Rules | Smooth


def decider_from_data(data: Any, variants: int) -> Decider:
    if "tree" in data:
        return Rules(Tree.from_data(data["tree"], variants), variants)
    from brain.learners.rules.network import Network  # a tree alone needs no numpy

    return Smooth(Network.from_data(data["network"], variants), bool(data["samples"]))
