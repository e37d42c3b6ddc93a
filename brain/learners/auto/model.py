"""Playing a program."""

from functools import cached_property
from typing import TYPE_CHECKING

from brain.core.action import Action
from brain.core.episode import Situation
from brain.core.explanation import Explanation
from brain.core.model import Model, legal_probabilities, likeliest
from brain.core.policy import Decision, chance
from brain.core.schema import Schema
from brain.core.stored import Data
from brain.learners.auto.decision import Odds
from brain.learners.auto.interpreter import Interpreter, Values
from brain.learners.auto.layout import Layout
from brain.learners.auto.program import PickedOption, Program
from brain.learners.parameters.variant import Variant

if TYPE_CHECKING:
    from brain.learners.auto.explanation import Explainer

type Memory = tuple[int, int, Values, str | None]
"""The episode's seed, the step, the registers, and the name of the latest action."""


class AutoModel(Model[Memory]):
    def __init__(self, schema: Schema, program: Program) -> None:
        self.schema, self.program = schema, program
        self._named = [each if isinstance(each, Variant) else None for each in program.variants]
        for part in filter(None, [*self._named, program.parameters]):
            part.check(schema)
        program.decider.check(len(program.variants))
        self.interpreter = Interpreter(
            Layout(schema), program.lists, program.definitions, program.columns()
        )
        self._odds = program.decider.odds(len(program.variants))
        self._constants = [
            Decision(each.blind_action([])) if each and not each.columns() else None
            for each in self._named
        ]

    @cached_property
    def features(self) -> tuple[str, ...]:
        scored = self.program.scores.required() if self.program.scores else set()
        return tuple(sorted(scored.union(self.interpreter.feature_names)))

    def begin(self, seed: int) -> Memory:
        return seed, 0, self.interpreter.start, None

    def advance(self, memory: Memory, seen: Situation, taken: Action | None) -> Memory:
        seed, step, state, last = memory
        if state:
            state = self.interpreter.after(self.interpreter.row(state, seen), taken)
        return seed, step + 1, state, last if taken is None else taken.name

    def choose(self, memory: Memory, seen: Situation) -> Decision:
        if self.program.scores is not None:
            return self.weigh(memory, seen)
        row = self.interpreter.row(memory[2], seen)
        odds = _, sure, choices = self._odds(row)
        if choices and (drawn := self._draw(odds, row, seen, chance(memory[0], memory[1]))):
            return Decision(drawn)
        variant = None if sure is None else self._named[sure]
        if sure is not None and variant and (seen.legal is None or variant.name in seen.legal):
            if constant := self._constants[sure]:
                return constant
            if action := variant.action(row):
                return Decision(action)
        return self._weigh(odds, row, seen)

    def weigh(self, memory: Memory, seen: Situation) -> Decision:
        row, scores = self.interpreter.row(memory[2], seen), self.program.scores
        if scores is not None and (shares := scores.shares(seen, row, memory[3])):
            return Decision(self._as_option(likeliest(shares), row), shares)
        return self._weigh(self._odds(row), row, seen)

    def reason(self, memory: Memory, seen: Situation) -> str:
        row, scores = self.interpreter.row(memory[2], seen), self.program.scores
        if scores is not None and (reason := scores.reason(seen, row, memory[3])):
            return reason
        action, odds = self.choose(memory, seen).action, self.weigh(memory, seen).probabilities
        meant = [self._name(at, row, seen) for at in range(len(self._named))]
        return self._explainer.reason(row, action, odds or {}, meant)

    def remembered(self, memory: Memory, seen: Situation) -> dict[str, str]:
        row, words = self.interpreter.row(memory[2], seen), self._explainer.words
        columns = (each.column for each in self.program.definitions)
        return {words.names[column]: words.value(column, row[column]) for column in columns}

    def explain(self) -> Explanation:
        return self._explainer.explanation()

    def to_data(self) -> Data:
        return self.program.to_data()

    @cached_property
    def _explainer(self) -> Explainer:
        from brain.learners.auto.explanation import Explainer  # most servers are never asked

        return Explainer(self.schema, self.program)

    def _name(self, label: int, row: Values, seen: Situation) -> str | None:
        """The action that a variant stands for here, or None where its inputs are not observed."""
        variant = self.program.variants[label]
        if not isinstance(variant, PickedOption):
            return variant.name if variant.applies(row) else None
        return dict(enumerate(seen.options or ())).get(row[variant.column])

    def _action(self, label: int | None, name: str, row: Values) -> Action:
        variant = None if label is None else self._named[label]
        # Where options decide, a variant with no formulas only names the action.
        if variant and (variant.formulas or self.program.parameters is None):
            return variant.blind_action(row)
        return self._as_option(name, row)

    def _as_option(self, name: str, row: Values) -> Action:
        parameters = self.program.parameters
        return Action(name) if parameters is None else parameters.action(name, row)

    def _weigh(self, odds: Odds, row: Values, seen: Situation) -> Decision:
        scores = dict.fromkeys(self.schema.actions, 0.0)
        best: dict[str, tuple[float, int | None]] = {}
        for label, (variant, share) in enumerate(zip(self._named, odds[0], strict=True)):
            if (name := self._name(label, row, seen)) is None:
                if variant is None:
                    continue
                name, share = variant.name, share * 1e-12  # such as a kick at an unseen goal
            scores[name] = scores.get(name, 0.0) + share
            if name not in best or share > best[name][0]:
                best[name] = share, label
        probabilities = legal_probabilities(scores, seen)
        name = likeliest(probabilities)
        return Decision(self._action(best.get(name, (0, None))[1], name, row), probabilities)

    def _draw(self, odds: Odds, row: Values, seen: Situation, luck: float) -> Action | None:
        shares, _, choices = odds
        possible = [
            (label, name)
            for label in choices
            if (name := self._name(label, row, seen)) and (seen.legal is None or name in seen.legal)
        ]
        luck *= sum(shares[label] for label, _ in possible)
        for label, name in possible:
            if (luck := luck - shares[label]) < 0:
                return self._action(label, name, row)
        return None
