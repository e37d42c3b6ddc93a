"""A model's memory and rules, and the reason for one decision."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from brain.core.action import Action
from brain.core.explanation import Explanation
from brain.core.schema import Schema
from brain.learners.auto.deciders import Decider, Rules
from brain.learners.auto.registers import Delay, Register
from brain.learners.auto.remembering import diagram, sentence
from brain.learners.auto.wording import AutoWords
from brain.learners.parameters.variant import Variant
from brain.learners.rules.condition import Condition, Row
from brain.learners.rules.tree import Tree
from brain.support.phrases import listed

_MOST_LISTED_DELAYS = 6


class Explainer:
    def __init__(
        self,
        schema: Schema,
        variants: Sequence[Variant],
        registers: Sequence[Register],
        decider: Decider,
    ) -> None:
        self.variants, self.registers, self.decider = variants, registers, decider
        self.rules = decider if isinstance(decider, Rules) else Rules(decider.sketch, len(variants))
        self.words = AutoWords(schema, registers, self.rules.derived)
        self.columns = decider.columns()
        delays = [each for each in registers if isinstance(each, Delay) and not each.when]
        self.window = delays if len(delays) > _MOST_LISTED_DELAYS else []

    def explanation(self) -> Explanation:
        words, decider = self.words, self.decider
        lines = [sentence(each, words) for each in self.registers if each not in self.window]
        if self.window:
            sources = words.columns({each.source for each in self.window})
            steps = max(each.steps for each in self.window)
            lines.append(f"Remember {sources} as they were at each of the last {steps} steps.")
        lines = lines or ["It needs no memory."]
        if not isinstance(decider, Rules):
            draws = ", and draws its action by the odds" * (decider.floor is not None)
            lines += [
                f"No short rules fit, so {decider.estimator} decides, from {self._inputs()}.",
                f"It is right on {decider.accuracy:.1%} of held-out steps{draws}. Roughly:",
            ]
        lines += words.rules(self.rules.tree, self._outcome)
        diagrams = (diagram(register, words) for register in self.registers)
        return Explanation(tuple(lines), tuple(filter(None, diagrams)))

    def reason(self, row: Row, action: Action, odds: Mapping[str, float]) -> str:
        if not isinstance(self.decider, Rules):
            likeliest = sorted(odds, key=lambda name: -odds[name])[:3]
            shares = ", ".join(f"{name} {odds[name]:.0%}" for name in likeliest)
            return f"{shares}, by {self.decider.estimator} over {self._inputs()}"
        values = {column: row[column] for column in self.columns}
        values |= {each.column: each.value(row) for each in self.rules.derived}
        path, leaf = self.rules.tree.path(values)
        tests = self.words.all_of(_as_met(each, values) for each in _tightest(path))
        rule = f"{f'if {tests}:' if tests else 'always'} {self._outcome(leaf)[0]}"
        offered = [self.variants[at] for at in self.rules.choices(leaf)]
        if any(each.name == action.name and each.applies(row) for each in offered):
            return rule
        return f"{rule}; here {action} instead, the likeliest action that is possible"

    def _inputs(self) -> str:
        named = self.words.columns(self.columns - {each.column for each in self.window})
        return f"{named}, with the last steps" if self.window else named

    def _outcome(self, leaf: Tree) -> tuple[str, int]:
        """What it does at a leaf, and at how many steps the expert did so."""
        counts = {label: leaf.counts[label] for label in self.rules.choices(leaf)}
        total = sum(counts.values())
        named = [(self.variants[label].describe(self.words), n) for label, n in counts.items()]
        odds = listed((f"{name} {n / total:.0%}" for name, n in named), "or")
        return f"at random, {odds}" if named[1:] else named[0][0], total


def _tightest(path: Sequence[Condition]) -> list[Condition]:
    """Without the conditions that others imply."""
    latest = {(each.column, each.op[0]) if each.is_threshold else each: each for each in path}
    compared = {each.column for each in path if each.operand != ()}
    return [each for each in latest.values() if each.operand != () or each.column not in compared]


def _as_met(condition: Condition, row: Row) -> Condition:
    """`x > 1, or is not observed` becomes whichever of the two is so."""
    if row[condition.column] != row[condition.column]:
        return ~Condition.seen(condition.column)
    return replace(condition, unseen=False)
