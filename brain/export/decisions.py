"""A program's decisions, as code: which action, and with what parameters."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import groupby
from operator import itemgetter

from brain.core.action import Param
from brain.core.schema import Schema
from brain.export.estimators import outputs
from brain.export.expressions import Code, Expressions
from brain.export.printer import Branch, Lines
from brain.export.ranking import Observed, by_share, ranking
from brain.export.ways import Ways
from brain.learners.auto.decision import Decider
from brain.learners.auto.program import Head, ItemText, Program
from brain.learners.parameters import Parameters
from brain.learners.parameters.variant import Variant
from brain.ml.condition import Condition, Event
from brain.ml.estimator import Estimator
from brain.ml.tree import Tree

_MOST_ALTERNATIVES = 2  # for a flag to be one expression, and not rules


class Decisions:
    """Follows `AutoModel.choose`."""

    def __init__(self, schema: Schema, program: Program, code: Expressions) -> None:
        self.schema, self.program, self.code, self.out = schema, program, code, code.out
        self.draws = False
        """Whether the code so far leaves anything to chance."""

    def action(self) -> Lines:
        """Statements that set `action`."""
        out, decider, variants = self.out, self.program.decider, self.program.variants
        ways = Ways(variants, self.code)
        if decider.estimator is not None:
            names = [ways[at] for at in range(len(variants))]
            odds = out.declare("odds", self._estimated(decider.estimator, "action", names))
            action = self._drawn(
                self._above_floor(decider, "odds"), out.call("best", "legal", "odds")
            )
            return ways.lines + odds + out.assign("action", action)
        leaves = decider.tree.shares(len(variants))
        named = [each for each in variants if isinstance(each, Variant)]

        def outcome(leaf: Tree, observed: Observed) -> Lines:
            shares, choices = leaves[leaf], decider.choices(leaf)
            # A picked option may add its share to any action's.
            if len(named) == len(variants) and (order := ranking(named, shares, observed)):
                action = out.call("first", "legal", *(ways[at] for at in order))
            else:
                odds = self._odds((ways[at], shares[at]) for at in by_share(shares))
                action = out.call("best", "legal", odds)
            if choices[1:]:
                action = self._drawn(self._odds((ways[at], shares[at]) for at in choices), action)
            return out.assign("action", action)

        rules = self._rules(decider.tree, outcome, {})
        return ways.lines + rules

    def aims(self) -> Lines:
        """Statements that give parameters to an action that was chosen as an option."""
        return self._for_each_action(partial(self._aimed, self.program.parameters))

    def heads(self) -> Lines:
        """Statements for the parameters that have decisions of their own."""

        def decided(name: str) -> Lines:
            heads = (head for head in self.program.heads if head.action == name)
            return [line for at, head in enumerate(heads, 1) for line in self._head(head, at)]

        return self._for_each_action(decided)

    def _for_each_action(self, statements: Callable[[str], Lines]) -> Lines:
        out = self.out
        bodies = ((out.text(name), statements(name)) for name in self.schema.actions)
        branches = [(f"{out.action_name} {out.equal} {name}", x) for name, x in bodies if x]
        return out.branches(branches) if branches else []

    def _aimed(self, parameters: Parameters | None, name: str) -> Lines:
        if parameters is None or name not in parameters.trees:
            return []
        tree, ways = parameters.trees[name], Ways(parameters.variants, self.code)
        leaves = tree.shares(len(parameters.variants))

        def outcome(leaf: Tree, _: Observed) -> Lines:
            order = sorted(tree.counts, key=lambda at: -leaves[leaf][at])
            return self.out.do(self.out.call("aim", "action", *(ways[at] for at in order)))

        rules = self._rules(tree, outcome, {})
        return ways.lines + rules

    def _head(self, head: Head, stream: int) -> Lines:
        out, decider, values = self.out, head.decider, list(map(self._given, head.values))

        def give(value: str) -> Lines:
            may_be_null = any(each is None or isinstance(each, ItemText) for each in head.values)
            return out.set_param(head.key, value, may_be_null)

        if decider.estimator is not None:
            odds = out.name(f"{head.key} odds")
            value = out.call("likeliest", odds)
            if choices := self._above_floor(decider, odds):
                value = self._draw(stream, choices, value)
            estimated = self._estimated(decider.estimator, head.key, values)
            return out.declare(odds, estimated) + give(value)
        leaves = decider.tree.shares(len(values))
        answers = {leaf: head.values[by_share(shares)[0]] for leaf, shares in leaves.items()}
        is_flag = all(isinstance(answer, bool) for answer in answers.values())
        if is_flag and not any(decider.choices(leaf)[1:] for leaf in leaves):
            paths = [path for path, leaf in decider.tree.paths() if answers[leaf]]
            if len(paths) <= _MOST_ALTERNATIVES:
                return give(self.code.any_of(list(map(self._all_hold, paths))).text)

        def outcome(leaf: Tree, _: Observed) -> Lines:
            shares, choices = leaves[leaf], decider.choices(leaf)
            ranked = by_share(shares)
            value = values[ranked[0]]
            if isinstance(head.values[ranked[0]], ItemText):  # which may not be there
                odds = ((values[at], len(ranked) - rank) for rank, at in enumerate(ranked))
                value = out.call("likeliest", self._odds(odds))
            if choices[1:]:
                value = self._draw(
                    stream, self._odds((values[x], shares[x]) for x in choices), value
                )
            return give(value)

        return self._rules(decider.tree, outcome, {})

    def _all_hold(self, path: Event) -> Code:
        tests, observed = [], dict[int, bool]()
        for condition in path:
            tests.append(self.code.condition(condition, observed.get(condition.column, False)))
            observed |= _knowing(observed, condition)
        return self.code.all_of(tests)

    def _given(self, value: Param | ItemText | None) -> str:
        if not isinstance(value, ItemText):
            return self.out.literal(value)
        items, place = self.code.columns[value.items], self.code.columns[value.place]
        return self.out.call("field_at", items, place, self.out.text(value.field))

    def _rules(
        self, tree: Tree, outcome: Callable[[Tree, Observed], Lines], observed: Observed
    ) -> Lines:
        chain: list[tuple[Code, Lines]] = []
        while (condition := tree.condition) is not None:
            yes, no = tree.branches
            if len(yes.leaves()) > len(no.leaves()):  # a chain reads better than a nest
                condition, yes, no = ~condition, no, yes
            test = self.code.condition(condition, observed.get(condition.column, False))
            chain.append((test, self._rules(yes, outcome, _knowing(observed, condition))))
            tree, observed = no, _knowing(observed, ~condition)
        last = outcome(tree, observed)
        branches: list[Branch] = [
            (self.code.any_of([test for test, _ in alike]).text, body)
            for body, alike in groupby(chain, key=itemgetter(1))
        ]
        if branches and branches[-1][1] == last:
            branches.pop()
        return self.out.branches([*branches, (None, last)]) if branches else last

    def _estimated(self, estimator: Estimator, name: str, choices: Sequence[str]) -> str:
        shares = outputs(estimator, name, len(choices), self.code)
        return self.out.call("paired", shares, *choices)

    def _drawn(self, choices: str, action: str) -> str:
        if not choices:
            return action
        drawn = self._draw(0, self.out.call("playable", "legal", choices), action)
        return self.out.as_action.format(drawn)

    def _above_floor(self, decider: Decider, odds: str) -> str:
        return self.out.call("above", self.out.number(decider.floor), odds) if decider.floor else ""

    def _draw(self, stream: int, choices: str, otherwise: str) -> str:
        self.draws = True
        seed, step = map(self.out.member.format, ("seed", "step"))
        luck = self.out.call("chance", seed, step, str(stream))
        return self.out.call("draw", luck, choices, otherwise)

    def _odds(self, shares: Iterable[tuple[str, float]]) -> str:
        out = self.out
        pairs = (out.group.format(f"{choice}, {out.brief(share)}") for choice, share in shares)
        return out.listed(out.odds, pairs)


def _knowing(observed: Observed, held: Condition) -> Observed:
    if not held.unseen:
        return {**observed, held.column: True}
    return {held.column: False, **observed} if held.op == "in" and not held.values else observed
