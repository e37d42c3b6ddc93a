"""Scoring each option from its description, the percept and the registers."""

from collections.abc import Mapping
from functools import cached_property
from math import isnan

import numpy as np

from brain.core.episode import Situation
from brain.core.errors import SchemaError
from brain.core.percept import Percept
from brain.core.schema import Feature
from brain.core.stored import Finite, Stored, require
from brain.learners.auto.options.inputs import Inputs, Offer
from brain.learners.auto.program import OptionScores
from brain.ml.arrays import Floats, Singles
from brain.ml.condition import Row
from brain.ml.encoder import Encoder
from brain.ml.forest import Forest
from brain.ml.network import Batch, Network, softmax
from brain.support.phrases import counted, listed


class OptionNetwork(Stored, frozen=True, eq=False):
    """With no hidden layer, it is a weighted sum."""

    own: Encoder
    step: Encoder
    network: Network

    def batch(self, offer: Offer) -> Batch:
        return Batch(self.step(offer.steps), options=(self.own(offer.own), offer.sizes))

    def scores(self, offer: Offer) -> Floats:
        scores: Floats = self._quick.forward(self.batch(offer))[0][:, 0].astype(np.float64)
        return scores

    @cached_property
    def _quick(self) -> Network:
        return self.network.astype(np.float32)


class Scorer(Stored, frozen=True, eq=False):
    """For one kind of step: the mean score of an ensemble. Trees correct the first network's."""

    inputs: Inputs
    networks: tuple[OptionNetwork, ...]
    trees: Forest | None
    steps: int
    influences: tuple[tuple[str, Finite, Finite], ...] = ()
    """Columns, each with its share, and a lean from -1 (less is preferred) to 1 (more is)."""

    def __post_init__(self) -> None:
        own, columns = len(self.inputs.own_columns), len(self.inputs.columns)
        blank = Offer(np.zeros((1, own), "f4"), np.zeros((1, columns - own), "f4"), np.ones(1, int))
        for each in self.networks:
            each.own.check(own)
            each.step.check(columns - own)
            each.network.check(each.batch(blank), outputs=1)
        if self.trees is not None:
            self.trees.check(columns, outputs=1)
        require(
            self.networks and all(n.network.options for n in self.networks),
            "nothing scores the options",
        )

    def __str__(self) -> str:
        networks = len(self.networks) - (self.trees is not None)
        parts = [f"a weighted sum with {len(self.trees.roots):,} trees"] if self.trees else []
        return listed(parts + [counted(networks, "neural network")] * bool(networks), "and")

    def scores(self, offer: Offer) -> Floats:
        total: Floats = np.add.reduce([each.scores(offer) for each in self.networks])
        if self.trees is not None:
            total += self.trees.scores(offer.joined())[:, 0]
        return np.nan_to_num(total / len(self.networks))

    def contrast(self, offer: Offer, best: int, rival: int) -> Floats:
        """How much of one option's lead each column accounts for.

        The lead is measured again with each of its own columns set to the rival's value, and with
        each of the step's not observed.
        """
        own, count = offer.own.shape[1], offer.own.shape[1] + offer.steps.shape[1]
        pairs, steps = (
            np.tile(offer.own[[best, rival]], (count + 1, 1)),
            offer.steps.repeat(count + 1, 0),
        )
        pairs[2 * np.arange(own), np.arange(own)] = offer.own[rival]
        steps[np.arange(own, count), np.arange(count - own)] = np.nan
        scores = self.scores(Offer(pairs, steps, np.full(count + 1, 2)))
        leads: Floats = scores[::2] - scores[1::2]
        return np.asarray(leads[-1] - leads[:-1])


class Scorers(Stored, OptionScores, frozen=True, eq=False):
    kinds: tuple[Scorer, ...]

    def columns(self) -> set[int]:
        return {column for kind in self.kinds for column in kind.inputs.registers}

    def required(self) -> set[str]:
        """Those that every kind of step has. A kind's own are asked for when it comes."""
        each = [set(kind.inputs.percept.required) for kind in self.kinds]
        return set.intersection(*each) if each else set()

    def shares(self, seen: Situation, row: Row, last: str | None) -> dict[str, float] | None:
        scorer, options = self._scorer_for(seen)
        if scorer is None or len(options) == 1:
            return None if scorer is None else dict.fromkeys(options, 1.0)
        shares = softmax(scorer.scores(scorer.inputs.offer(seen.percept, options, row, last)))
        return dict(zip(options, shares.tolist(), strict=True))

    def reason(self, seen: Situation, row: Row, last: str | None) -> str:
        scorer, options = self._scorer_for(seen)
        if scorer is None or len(options) == 1:
            return "" if scorer is None else f"{next(iter(options))} is the only choice."
        offer, names = scorer.inputs.offer(seen.percept, options, row, last), list(options)
        shares = softmax(scorer.scores(offer))
        best, rival = np.argsort(-shares, stable=True)[:2].tolist()
        moves, pair = scorer.contrast(offer, best, rival), offer.joined()[[best, rival]]
        telling = [at for at in np.argsort(-moves)[:3] if moves[at] > 0]
        causes = "; ".join(_compared(scorer.inputs.columns[at], pair[:, at]) for at in telling)
        lead = f"{names[best]} ({shares[best]:.0%}) over {names[rival]} ({shares[rival]:.0%})"
        return f"{lead}, for {causes}." if causes else f"{lead}."

    def describe(self, names: Mapping[int, str]) -> list[str]:
        lines = ["It scores each legal option, and takes the best."]
        for kind in self.kinds:
            inputs, some = kind.inputs, kind.inputs.names.values
            remembered = {f"memory {column}": names[column] for column in inputs.registers}
            lines += [
                "",
                f"Among {', '.join(some[:4])}{', ...' * (len(some) > 4)} ({kind.steps:,} choices, "
                f"{len(inputs.option.features)} option features, {kind}), what decides most:",
            ]
            for name, share, lean in kind.influences:
                prefers = f": prefers {'more' if lean > 0 else 'less'}" * (abs(lean) >= 0.5)
                lines.append(f"  {share:4.0%}  {remembered.get(name, name)}{prefers}")
        return lines

    @cached_property
    def _by_feature(self) -> dict[str | None, Scorer]:
        """Under None is one for options that have no features."""
        return {
            name: kind
            for kind in self.kinds
            for name in [f.name.strip().casefold() for f in kind.inputs.option.features] or (None,)
        }

    def _scorer_for(self, seen: Situation) -> tuple[Scorer | None, Mapping[str, Percept]]:
        described = seen.options or {}
        for about in described.values():
            for name in about:
                if scorer := self._by_feature.get(name.strip().casefold()):
                    return scorer, described
        observed = (k for about in described.values() for k, v in about.items() if v is not None)
        if (unknown := next(observed, None)) and len(described) > 1:
            self._refuse_misspelling(unknown, described)
        if unknown or (plain := self._by_feature.get(None)) is None:
            return None, {}
        return plain, {name: {} for name in seen.legal or plain.inputs.names.values}

    def _refuse_misspelling(self, unknown: str, described: Mapping[str, Percept]) -> None:
        """Familiar actions under strange features are a mistake, and not a new kind of step."""
        for inputs in (kind.inputs for kind in self.kinds):
            if inputs.option.required and not described.keys().isdisjoint(inputs.names.values):
                raise SchemaError(
                    f"the options have {unknown!r:.60} but none of the features that the model "
                    f"uses. Describe them by {', '.join(sorted(inputs.option.required)):.200}."
                )


def _compared(feature: Feature, pair: Singles) -> str:
    def shown(value: float) -> str:
        if isnan(value):
            return "not observed"
        if feature.kind == "category":
            return feature.values[int(value)] if value >= 0 else "new"
        return f"{value:.4g}"

    ours, theirs = map(shown, pair.tolist())
    return f"{feature.name} {ours}" + ("" if ours == theirs else f" against {theirs}")
