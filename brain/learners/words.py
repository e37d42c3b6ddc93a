"""Columns, conditions and trees in the user's own names."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from math import inf, nan

from brain.core.schema import Feature, Schema
from brain.ml.condition import Condition
from brain.ml.linear import Linear
from brain.ml.tree import Tree
from brain.support.phrases import listed

_NOTES_AT_MOST = 76  # the column at which notes start


class Words:
    def __init__(self, schema: Schema) -> None:
        self.names: dict[int, str] = {}
        self.levels: dict[int, Sequence[str]] = {}
        self.add(enumerate(schema.features))

    def add(self, features: Iterable[tuple[int, Feature]]) -> None:
        for column, feature in features:
            self.names[column] = feature.name
            if feature.kind != "number":
                self.levels[column] = feature.values or ("false", "true")

    def value(self, column: int, value: float) -> str:
        if value != value:
            return "not observed"
        levels = self.levels.get(column)
        if levels is None:
            return number(value)
        return levels[int(value)] if 0 <= value < len(levels) else "something new"

    def condition(self, condition: Condition) -> str:
        column = condition.column
        name, unseen = self.names[column], self.value(column, nan)
        if condition.is_presence:
            return f"{name} is {unseen if condition.unseen else unseen.removeprefix('not ')}"
        if condition.is_threshold:
            words = f"{name} {condition.op} {number(condition.threshold)}"
        elif (
            len(self.levels.get(column, ())) == 2
            and condition.values in ((0,), (1,))
            and self.levels[column][0] == "false"
        ):
            words = f"{name} is {'true' if condition.test()(1) else 'false'}"
        else:
            values = listed((self.value(column, each) for each in condition.values), "or")
            words = f"{name} is {'not ' * (condition.op == 'not in')}{values}"
        return f"{words}, or is {unseen}" if condition.unseen else words

    def all_of(self, conditions: Iterable[Condition]) -> str:
        parts = list(dict.fromkeys(map(self.condition, conditions)))
        return " and ".join(f"({p})" if ", or is" in p and parts[1:] else p for p in parts)

    def columns(self, columns: Iterable[int]) -> str:
        names = [self.names[at] for at in sorted(columns)]
        return listed(names if len(names) <= 9 else [*names[:8], f"{len(names) - 8} more"], "and")

    def sum(self, terms: Iterable[tuple[int | None, float]]) -> str:
        """A term without a column is a constant."""
        parts = []
        for column, weight in terms:
            size = number(abs(weight))
            if column is not None:
                name = self.names[column]
                name = f"({name})" if weight != 1 and (" - " in name or " + " in name) else name
                size = name if abs(weight) == 1 else f"{size} * {name}"
            if weight:
                parts.append(f"{'-' if weight < 0 else '+'} {size}")
        words = " ".join(parts) or "+ 0"
        return words[2:] if words[0] == "+" else f"-{words[2:]}"

    def linear(self, line: Linear) -> str:
        text, low, high = self.sum([*line.terms, (None, line.offset)]), line.low, line.high
        if not line.terms or (low, high) == (-inf, inf):
            return text
        if -inf < low and high < inf:
            return f"clip({text}, {number(low)}, {number(high)})"
        return f"min({text}, {number(high)})" if high < inf else f"max({text}, {number(low)})"

    def rules(self, tree: Tree, outcome: Callable[[Tree], tuple[str, int]]) -> list[str]:
        """A tree as `if` and `else`. `outcome` gives a leaf's words, and the steps that agree."""
        rows = []
        for opening, leaf in self._branches(tree, ""):
            if leaf.condition is not None:
                rows.append((opening, ""))
                continue
            words, right = outcome(leaf)
            share = f"{right:,} of " * (right < leaf.size)
            note = f"  # {share}{leaf.size:,} step{'s' * (leaf.size > 1)}"
            rows.append((f"{opening} {words}", note))
        width = min(_NOTES_AT_MOST, max(len(rule) for rule, _ in rows))
        return [f"{rule:{width}}{note}".rstrip() for rule, note in rows]

    def _branches(self, tree: Tree, indent: str) -> Iterator[tuple[str, Tree]]:
        keyword, last = "if", "always"
        while tree.condition is not None:
            condition, (yes, no) = tree.condition, tree.branches
            if condition.is_threshold and len(yes.leaves()) > 2 and no.condition is None:
                condition, yes, no = ~condition, no, yes  # a chain reads better than a nest
            yield f"{indent}{keyword} {self.condition(condition)}:", yes
            if yes.condition is not None:
                yield from self._branches(yes, indent + "  ")
            keyword, last, tree = "else if", "else:", no
        yield indent + last, tree


def number(value: float) -> str:
    return f"{value + 0.0:.10g}"
