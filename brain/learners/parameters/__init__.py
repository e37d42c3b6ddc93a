"""Action parameters for any learner: it chooses the name, and `Parameters` aims it."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from brain.core.action import Action
from brain.core.schema import Schema
from brain.core.stored import Stored, require
from brain.learners.parameters.variant import Variant
from brain.learners.words import Words
from brain.ml.condition import Row
from brain.ml.tree import Tree

if TYPE_CHECKING:
    from brain.ml.dataset import Dataset


class Parameters(Stored, frozen=True, eq=False):
    variants: tuple[Variant, ...]
    trees: dict[str, Tree]
    """For each action with parameters, which of `variants` to use where."""

    @classmethod
    def fit(cls, dataset: Dataset) -> Parameters:
        if not dataset.lessons.params:
            return cls((), {})
        from brain.learners.parameters.trees import fit_trees  # serving needs no numpy

        return cls(*fit_trees(dataset))

    @classmethod
    def from_data(cls, schema: Schema, data: object) -> Parameters:
        parameters = cls.of_data(data)
        parameters.check(schema)
        return parameters

    def action(self, name: str, row: Row) -> Action:
        """The named action with finite parameters. `row` is `schema.encode(percept)`."""
        if name not in self.trees:
            return Action(name)
        ranked = self._rankings[name](row)
        for variant in ranked:
            if (action := variant.action(row)) is not None:
                return action
        return ranked[0].blind_action(row)

    def columns(self) -> set[int]:
        """The places in the schema of the features that it reads."""
        parts: list[Variant | Tree] = [*self.variants, *self.trees.values()]
        return {column for part in parts for column in part.columns()}

    def describe(self, schema: Schema) -> list[str]:
        """Lines for a model's explanation; none if no action has parameters."""
        words, lines = Words(schema), []

        def outcome(leaf: Tree) -> tuple[str, int]:
            return self.variants[leaf.label].describe(words), leaf.counts[leaf.label]

        for name, tree in self.trees.items():
            lines += [f"Parameters of {name}:", *(f"  {x}" for x in words.rules(tree, outcome))]
        return lines

    @cached_property
    def _rankings(self) -> dict[str, Callable[[Row], list[Variant]]]:
        return {name: tree.lookup(self._ranked(tree)) for name, tree in self.trees.items()}

    def _ranked(self, tree: Tree) -> dict[Tree, list[Variant]]:
        return {
            leaf: [self.variants[at] for at in sorted(tree.counts, key=lambda at: -shares[at])]
            for leaf, shares in tree.shares(len(self.variants)).items()
        }

    def check(self, schema: Schema) -> None:
        for variant in self.variants:
            variant.check(schema)
        for name, tree in self.trees.items():
            tree.check(len(self.variants))
            own = all(self.variants[at].name == name for n in tree.nodes() for at in n.counts)
            require(own, "an action's tree leads to another action")
        known = self.columns() <= set(range(len(schema.features)))
        require(known, "a parameter depends on a feature that the schema lacks")
