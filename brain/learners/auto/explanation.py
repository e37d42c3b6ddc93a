"""A program in words, and the reason for one decision."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from brain.core.action import Action, shown
from brain.core.explanation import Explanation
from brain.core.schema import Schema
from brain.learners.auto.decision import Decider
from brain.learners.auto.memory.delay import Delay
from brain.learners.auto.program import Head, ItemText, PickedOption, Program
from brain.learners.auto.words import ProgramWords
from brain.learners.parameters.variant import Estimate, Variant
from brain.ml.condition import Condition, Row
from brain.ml.tree import Tree
from brain.support.phrases import counted, listed

_MOST_LISTED_DELAYS = 6


class Explainer:
    def __init__(self, schema: Schema, program: Program) -> None:
        self.schema, self.program, self.decider = schema, program, program.decider
        self.words = ProgramWords(schema, program.lists, program.definitions)
        delays = [each for each in program.definitions if isinstance(each, Delay) and not each.when]
        self.window = delays if len(delays) > _MOST_LISTED_DELAYS else []

    def explanation(self) -> Explanation:
        program, words, decider = self.program, self.words, self.decider
        lines = self._definitions()
        if program.scores is not None:
            lines += program.scores.describe(words.names)
            lines += ["", "Where no such options are described:"]
        lines += self._decision(decider, self._variant)
        for head in program.heads:
            whose = f", in {head.action}" * (len(self.schema.actions) > 1)
            lines.append(f"{head.key}{whose}:")
            lines += [
                f"  {line}" for line in self._decision(head.decider, partial(self._value, head))
            ]
        lines += program.parameters.describe(self.schema) if program.parameters else []
        diagrams = (each.diagram(words) for each in program.definitions)
        return Explanation(tuple(lines), tuple(filter(None, diagrams)))

    def reason(
        self, row: Row, action: Action, odds: Mapping[str, float], meant: Sequence[str | None]
    ) -> str:
        """`meant` has the name that each variant stands for here."""
        if self.decider.estimator is not None:
            likeliest = sorted(odds, key=lambda name: -odds[name])[:3]
            shares = ", ".join(f"{name} {odds[name]:.0%}" for name in likeliest)
            return f"{shares}, by {self.decider.estimator} over {self._inputs(self.decider)}"
        path, leaf = self.decider.tree.path(row)
        tests = self.words.all_of(_as_met(each, row) for each in _tightest(path))
        outcome = _outcome(self.decider, self._variant, leaf)[0]
        rule = f"if {tests}: {outcome}" if tests else f"always {outcome}"
        if any(meant[label] == action.name for label in self.decider.choices(leaf)):
            return rule
        return f"{rule}; here {action} instead, the likeliest action that is possible"

    def _decision(self, decider: Decider, said: Callable[[int], str]) -> list[str]:
        rules = self.words.rules(decider.tree, partial(_outcome, decider, said))
        if decider.estimator is None:
            steps = counted(decider.tree.errors, "step")
            note = f"That leaves {steps} unexplained. The clone plays the likeliest action."
            return rules + [note] * bool(decider.floor is None and decider.tree.errors)
        draws = ", and draws its action by the odds" * (decider.floor is not None)
        return [
            f"No short rules fit, so {decider.estimator} decides, from {self._inputs(decider)}.",
            f"It is right on {decider.accuracy:.1%} of held-out steps{draws}. Roughly:",
            *rules,
        ]

    def _value(self, head: Head, label: int) -> str:
        value = head.values[label]
        if isinstance(value, ItemText):
            return self.words.field_of(self.words.names[value.place], value.field)
        return "none" if value is None else shown(value)

    def _definitions(self) -> list[str]:
        words, definitions = self.words, self.program.definitions
        forgetful = "It needs no memory." if self._is_exact() else "No memory was found."
        lines = [] if any(each.remembers for each in definitions) else [forgetful]
        for each in definitions:
            if each not in self.window and (meaning := each.meaning(words)):
                opening = "Remember {}:" if each.remembers else "{} ="
                lines.append(f"{opening.format(words.names[each.column])} {meaning}.")
        lines = _with_points_whole(lines)
        if self.window:
            sources = words.columns({each.source for each in self.window})
            steps = max(each.steps for each in self.window)
            lines.append(f"Remember {sources} as they were at each of the last {steps} steps.")
        return lines

    def _is_exact(self) -> bool:
        program = self.program
        formulas = (
            f for v in program.variants if isinstance(v, Variant) for f in v.formulas.values()
        )
        deciders = [self.decider, *(head.decider for head in program.heads)]
        inexact = program.scores or any(each.estimator or each.tree.errors for each in deciders)
        return not (inexact or any(isinstance(each, Estimate) for each in formulas))

    def _inputs(self, decider: Decider) -> str:
        named = self.words.columns(decider.columns() - {each.column for each in self.window})
        return f"{named}, with the last steps" if self.window else named

    def _variant(self, label: int) -> str:
        variant = self.program.variants[label]
        if isinstance(variant, PickedOption):
            return self.words.names[variant.column]
        return variant.describe(self.words)


def _outcome(decider: Decider, said: Callable[[int], str], leaf: Tree) -> tuple[str, int]:
    """What it does at a leaf, and at how many steps the expert did so."""
    counts = {label: leaf.counts[label] for label in decider.choices(leaf)}
    total = sum(counts.values())
    named = [(said(label), n) for label, n in counts.items()]
    odds = listed((f"{name} {n / total:.0%}" for name, n in named), "or")
    return f"at random, {odds}" if named[1:] else named[0][0], total


def _with_points_whole(lines: list[str]) -> list[str]:
    """Lines that say the same of a point's x and of its y become one."""
    for line in [each for each in lines if ".x" in each]:
        if (twin := line.replace(".x", ".y")) in lines:
            same = (twin, line.replace(".x", ".z"))
            lines = [x.replace(".x", "") if x == line else x for x in lines if x not in same]
    return lines


def _tightest(path: Sequence[Condition]) -> list[Condition]:
    """Without the conditions that others imply."""
    latest = {(each.column, each.op[0]) if each.is_threshold else each: each for each in path}
    compared = {each.column for each in path if not each.is_presence}
    return [c for c in latest.values() if not c.is_presence or c.column not in compared]


def _as_met(condition: Condition, row: Row) -> Condition:
    """`x > 1, or is not observed` becomes whichever of the two is so."""
    if row[condition.column] != row[condition.column]:
        return ~Condition.seen(condition.column)
    return condition.but(unseen=False)
