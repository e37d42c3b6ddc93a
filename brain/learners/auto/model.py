"""The model that `auto` and `tree` learn."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from brain.core.action import Action
from brain.core.episode import Situation
from brain.core.explanation import Explanation
from brain.core.model import Data, Model, legal_probabilities, likeliest
from brain.core.policy import Decision, chance
from brain.core.schema import Schema
from brain.learners.auto.deciders import Decider, Odds, decider_from_data
from brain.learners.auto.layout import Layout
from brain.learners.auto.memory import Mind, States
from brain.learners.auto.registers import Register, Values, register_from_data
from brain.learners.parameters.variant import Variant

if TYPE_CHECKING:
    from brain.learners.auto.explaining import Explainer

type Memory = tuple[int, int, States]
"""The episode's seed, the step, and the state of each register."""


class AutoModel(Model[Memory]):
    def __init__(
        self,
        schema: Schema,
        variants: Sequence[Variant],
        registers: Sequence[Register],
        decider: Decider,
    ) -> None:
        self.schema, self.variants, self.decider = schema, tuple(variants), decider
        needed = decider.columns().union(*(variant.columns() for variant in variants))
        self.mind = Mind(Layout(schema), registers, needed)
        self._constants = [
            None if variant.columns() else Decision(variant.blind_action([]))
            for variant in variants
        ]

    @property
    def features(self) -> tuple[str, ...]:
        return self.mind.feature_names

    def begin(self, seed: int) -> Memory:
        return seed, 0, self.mind.start

    def advance(self, memory: Memory, seen: Situation, taken: Action | None) -> Memory:
        seed, step, states = memory
        if states:
            states = self.mind.after(states, self._row(memory, seen), taken)
        return seed, step + 1, states

    def choose(self, memory: Memory, seen: Situation) -> Decision:
        seed, step, states = memory
        row = self.mind.sense(seen)
        if states:
            row = self.mind.recall(states, row)
        odds = _, sure, choices = self.decider.odds(row)
        if choices and (drawn := self._draw(odds, row, seen, chance(seed, step))):
            return Decision(drawn)
        if sure is not None and (seen.legal is None or self.variants[sure].name in seen.legal):
            if constant := self._constants[sure]:
                return constant
            if action := self.variants[sure].action(row):
                return Decision(action)
        return self._weigh(odds, row, seen)

    def weigh(self, memory: Memory, seen: Situation) -> Decision:
        row = self._row(memory, seen)
        return self._weigh(self.decider.odds(row), row, seen)

    def reason(self, memory: Memory, seen: Situation) -> str:
        action, odds = self.choose(memory, seen).action, self.weigh(memory, seen).probabilities
        return self._explainer.reason(self._row(memory, seen), action, odds or {})

    def explain(self) -> Explanation:
        return self._explainer.explanation()

    @cached_property
    def _explainer(self) -> Explainer:
        from brain.learners.auto.explaining import Explainer  # most servers are never asked

        return Explainer(self.schema, self.variants, self.mind.registers, self.decider)

    def _row(self, memory: Memory, seen: Situation) -> Values:
        row = self.mind.sense(seen)
        return self.mind.recall(memory[2], row) if memory[2] else row

    def _weigh(self, odds: Odds, row: Values, seen: Situation) -> Decision:
        scores = dict.fromkeys(self.schema.actions, 0.0)
        best: dict[str, tuple[float, Variant]] = {}
        for variant, share in zip(self.variants, odds[0], strict=True):
            # Kicking at a goal that is out of sight is a last resort.
            share *= 1.0 if variant.applies(row) else 1e-12
            scores[variant.name] += share
            if variant.name not in best or share > best[variant.name][0]:
                best[variant.name] = share, variant
        probabilities = legal_probabilities(scores, seen)
        name = likeliest(probabilities)
        action = best[name][1].blind_action(row) if name in best else Action(name)
        return Decision(action, probabilities)

    def _draw(self, odds: Odds, row: Values, seen: Situation, luck: float) -> Action | None:
        shares, _, choices = odds
        possible = [
            (shares[at], variant)
            for at in choices
            if (variant := self.variants[at]).applies(row)
            and (seen.legal is None or variant.name in seen.legal)
        ]
        luck *= sum(share for share, _ in possible)
        for share, variant in possible:
            if (luck := luck - share) < 0:
                return variant.blind_action(row)
        return None

    def to_data(self) -> Data:
        return {
            "variants": [variant.to_data() for variant in self.variants],
            "registers": [register.to_data() for register in self.mind.registers],
            "decider": self.decider.to_data(),
        }

    @classmethod
    def from_data(cls, schema: Schema, data: Data) -> AutoModel:
        variants = [Variant.from_data(schema, each) for each in data["variants"]]
        registers = [register_from_data(each) for each in data["registers"]]
        return cls(schema, variants, registers, decider_from_data(data["decider"], len(variants)))
