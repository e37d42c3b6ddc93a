"""A leaf's shares as a plain order of preference, where that always chooses as the model does."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from brain.learners.parameters.variant import Variant
from brain.ml.linear import Linear

type Observed = Mapping[int, bool]
"""Whether a column is observed, for those of which the rules above a leaf tell."""

_BLIND = 1e-12  # what the model leaves of a variant's share where its inputs are not observed
_MARGIN = 1 + 1e-9


class _Contender(NamedTuple):
    """A variant, with the least and the most that its action can score while it is the best."""

    label: int
    action: str
    least: float
    most: float


def by_share(shares: Sequence[float]) -> list[int]:
    return sorted(range(len(shares)), key=lambda at: -shares[at])


def ranking(
    variants: Sequence[Variant], shares: Sequence[float], observed: Observed
) -> list[int] | None:
    """For the helper `first`. The model adds up an action's shares, so there may be none."""
    applies = [_applies(each, observed) for each in variants]
    seeing, blind = list[_Contender](), list[_Contender]()
    for action in dict.fromkeys(each.name for each in variants):
        labels = [at for at in by_share(shares) if variants[at].name == action]
        dust = _BLIND * sum(shares[at] for at in labels)
        rest = [at for at in labels if applies[at] is not False]
        while rest:
            label, *rest = rest
            least = shares[label] + sum(shares[at] for at in rest if applies[at])
            most = shares[label] + sum(shares[at] for at in rest) + dust
            seeing.append(_Contender(label, action, least, most))
            if shares[label] <= dust:
                return None
            if applies[label]:
                break
        else:
            blind.append(_Contender(labels[0], action, dust, dust))
    # Under these keys, each action's variants keep their order.
    keys = {each.label: each.least / _BLIND for each in blind}
    keys |= {each.label: each.least for each in seeing}
    order = sorted(by_share(shares), key=lambda at: -keys.get(at, 0))[: len(keys)]
    seeing, blind = (sorted(x, key=lambda each: order.index(each.label)) for x in (seeing, blind))
    pairs = combinations(seeing + blind, 2)
    exact = all(a.action == b.action or a.least > b.most * _MARGIN for a, b in pairs)
    return order if exact else None


def _applies(variant: Variant, observed: Observed) -> bool | None:
    """None where that depends on the percept."""
    lines = (each for each in variant.formulas.values() if isinstance(each, Linear))
    inputs = {observed.get(column) for line in lines for column in line.columns()}
    return False if False in inputs else None if None in inputs else True
