"""A model's memory and rules, and the reason for one decision."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from brain.action import Action
from brain.explanation import Explanation
from brain.learners.auto.deciders import Rules
from brain.learners.auto.model import AutoModel
from brain.learners.auto.registers import Variable
from brain.learners.auto.remembering import diagram, sentence
from brain.learners.auto.wording import Words, listed
from brain.learners.rules.condition import Condition, Row
from brain.learners.rules.tree import Tree

_NOTES_AT_MOST = 76  # the column at which the counts of steps start


def explain(model: AutoModel) -> Explanation:
    words, decider = _words(model), model.decider
    memory = [r for r in model.mind.registers if not (isinstance(r, Variable) and r.fresh)]
    lines = [sentence(register, words) for register in memory] or ["It needs no memory."]
    if isinstance(decider, Rules):
        rules = decider
    else:
        lines += [
            f"No short rules fit, so {decider.estimator} decides, "
            f"from {words.columns(sorted(decider.columns()))}.",
            f"It is right on {decider.accuracy:.1%} of held-out steps"
            f"{', and draws its action by the odds' * (decider.floor is not None)}. Roughly:",
        ]
        rules = Rules(decider.sketch, len(model.variants))
    rows = list(_Listing(model, rules, words).rows(rules.tree))
    width = min(_NOTES_AT_MOST, max(len(rule) for rule, _ in rows))
    lines += [f"{rule:{width}}  # {note}" if note else rule for rule, note in rows]
    diagrams = (diagram(register, words) for register in memory)
    return Explanation(tuple(lines), tuple(filter(None, diagrams)))


def _words(model: AutoModel) -> Words:
    derived = model.decider.derived if isinstance(model.decider, Rules) else ()
    return Words(model.schema, model.mind.registers, derived)


class _Listing:
    """A tree as `if` and `else`, each line with a note."""

    def __init__(self, model: AutoModel, rules: Rules, words: Words) -> None:
        self.variants, self.rules, self.words = model.variants, rules, words

    def rows(self, tree: Tree, indent: str = "") -> Iterator[tuple[str, str]]:
        if tree.condition is None:
            yield self.outcome(tree), _support(tree, self.rules)
            return
        keyword = "if"
        while tree.condition is not None:
            test = self.words.condition(tree.condition)
            yield from self._branch(f"{keyword} {test}:", tree.branches[0], indent)
            keyword, tree = "else if", tree.branches[1]
        yield from self._branch("else:", tree, indent)

    def _branch(self, opening: str, tree: Tree, indent: str) -> Iterator[tuple[str, str]]:
        if tree.condition is None:
            yield f"{indent}{opening} {self.outcome(tree)}", _support(tree, self.rules)
        else:
            yield indent + opening, ""
            yield from self.rows(tree, indent + "  ")

    def outcome(self, leaf: Tree) -> str:
        choices = self.rules.choices(leaf)
        if len(choices) == 1:
            return self.words.variant(self.variants[leaf.label])
        total = sum(leaf.counts[at] for at in choices)
        odds = (
            f"{self.words.variant(self.variants[at])} {leaf.counts[at] / total:.0%}"
            for at in choices
        )
        return f"at random, {listed(odds, 'or')}"


def _support(leaf: Tree, rules: Rules) -> str:
    right = sum(leaf.counts[at] for at in rules.choices(leaf))
    steps = f"{leaf.size:,} step{'s' * (leaf.size > 1)}"
    return steps if right == leaf.size else f"{right:,} of {steps}"


def reason(model: AutoModel, row: Row, action: Action, odds: Mapping[str, float]) -> str:
    words, decider = _words(model), model.decider
    if not isinstance(decider, Rules):
        likeliest = sorted(odds, key=lambda name: -odds[name])[:3]
        shares = ", ".join(f"{name} {odds[name]:.0%}" for name in likeliest)
        return f"{shares}, by {decider.estimator} over {words.columns(sorted(decider.columns()))}"
    values = {column: row[column] for column in decider.columns()}
    values |= {each.column: each.value(row) for each in decider.derived}
    path, leaf = decider.tree.path(values)
    tests = [words.condition(_as_met(each, values)) for each in _tightest(path)]
    rule = _Listing(model, decider, words).outcome(leaf)
    rule = f"if {' and '.join(dict.fromkeys(tests))}: {rule}" if tests else f"always {rule}"
    offered = [model.variants[at] for at in decider.choices(leaf)]
    if any(each.name == action.name and each.applies(row) for each in offered):
        return rule
    return f"{rule}; that is not possible now, and {action} is the likeliest that is"


def _tightest(path: Sequence[Condition]) -> list[Condition]:
    """Without the thresholds that a later one on the same side makes idle."""
    return list(
        {(each.column, each.op[0]) if each.is_threshold else each: each for each in path}.values()
    )


def _as_met(condition: Condition, row: Row) -> Condition:
    """`x > 1 or not observed` becomes whichever of the two is so."""
    if row[condition.column] != row[condition.column]:
        return ~Condition.seen(condition.column)
    return replace(condition, unseen=False)
