"""Playing a program."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from brain.core.action import Action, Param
from brain.core.episode import Situation
from brain.core.explanation import Explanation
from brain.core.model import Model, legal_probabilities, likeliest
from brain.core.policy import Decision, chance
from brain.core.schema import Schema
from brain.core.stored import Data, require
from brain.learners.auto.decision import Odds
from brain.learners.auto.interpreter import Interpreter, Values
from brain.learners.auto.layout import Layout
from brain.learners.auto.program import Head, ItemText, PickedOption, Program
from brain.learners.parameters.variant import Variant

if TYPE_CHECKING:
    from brain.learners.auto.explanation import Explainer

type Memory = tuple[int, int, Values, str | None]
"""The episode's seed, the step, the registers, and the name of the latest action."""

_OTHER_SEED = 2**32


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
        self._heads: dict[str, list[tuple[Head, Callable[[Values], Odds]]]] = {}
        for head in program.heads:
            head.decider.check(len(head.values))
            picked = {each.items for each in head.values if isinstance(each, ItemText)}
            known = picked <= {each.column for each in program.lists}
            require(known and head.key in schema.actions[head.action], "a parameter is unknown")
            self._heads.setdefault(head.action, []).append(
                (head, head.decider.odds(len(head.values)))
            )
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
        decision = self._choose(memory, seen, row)
        return self._completed(decision, row, memory) if self._heads else decision

    def _choose(self, memory: Memory, seen: Situation, row: Values) -> Decision:
        odds = _, sure, choices = self._odds(row)
        if choices and (drawn := self._draw(odds, row, seen, chance(memory[0], memory[1]))):
            return Decision(drawn)
        variant = None if sure is None or self.program.parameters else self._named[sure]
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
        return self._completed(self._weigh(self._odds(row), row, seen), row, None)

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

    def _completed(self, decision: Decision, row: Values, memory: Memory | None) -> Decision:
        """With the parameters that have decisions of their own. Without a memory, the likeliest."""
        action = decision.action
        params = {**action.params}
        for number, (head, odds) in enumerate(self._heads.get(action.name, ()), 1):
            shares, _, choices = odds(row)
            values = [_given(each, row) for each in head.values]
            possible = [
                at for at, x in enumerate(values) if x is not None or head.values[at] is None
            ]
            label = max(possible, key=shares.__getitem__, default=0)
            if memory and (drawn := [at for at in choices if at in possible]):
                label = _drawn(drawn, shares, chance(memory[0] + number * _OTHER_SEED, memory[1]))
            if (value := values[label]) is not None:
                params[head.key] = value
        return Decision(Action.trusted(action.name, params), decision.probabilities)

    def _name(self, label: int, row: Values, seen: Situation) -> str | None:
        """The action that a variant stands for here, or None where its inputs are not observed."""
        variant = self.program.variants[label]
        if not isinstance(variant, PickedOption):
            return variant.name if variant.applies(row) else None
        return dict(enumerate(seen.options or ())).get(row[variant.column])

    def _action(self, label: int | None, name: str, row: Values) -> Action:
        variant = None if label is None else self._named[label]
        # Where options decide, a variant with no formulas only names the action.
        if variant and (variant.formulas or variant.fixed or self.program.parameters is None):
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
        names = {label: self._name(label, row, seen) or "" for label in choices}
        possible = [at for at, name in names.items() if name and name in (seen.legal or (name,))]
        if not possible:
            return None
        label = _drawn(possible, shares, luck)
        return self._action(label, names[label], row)


def _drawn(labels: Sequence[int], shares: Sequence[float], luck: float) -> int:
    luck *= sum(shares[label] for label in labels)
    for label in labels:
        if (luck := luck - shares[label]) < 0:
            break
    return label


def _given(value: Param | ItemText | None, row: Values) -> Param | None:
    if not isinstance(value, ItemText):
        return value
    item = dict(enumerate(row[value.items])).get(row[value.place])
    text: Param | None = item and item[None].get(value.field)
    return text
