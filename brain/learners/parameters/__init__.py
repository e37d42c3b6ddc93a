"""Action parameters for any learner: it chooses the name, and `Parameters` aims it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from brain.core.action import Action
from brain.core.schema import Schema
from brain.learners.parameters.variant import Variant
from brain.learners.rules.condition import Row
from brain.learners.rules.tree import Tree
from brain.learners.rules.wording import Words

if TYPE_CHECKING:
    from brain.learners.dataset import Dataset


@dataclass(frozen=True)
class Parameters:
    variants: tuple[Variant, ...]
    trees: Mapping[str, Tree]
    """For each action with parameters, which of `variants` to use where."""

    @classmethod
    def fit(cls, dataset: Dataset) -> Parameters:
        if not dataset.lessons.params:
            return cls((), {})
        from brain.learners.parameters.fitting import fit_trees  # serving needs no numpy

        return cls(*fit_trees(dataset))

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

    def to_data(self) -> dict[str, Any]:
        return {
            "variants": [variant.to_data() for variant in self.variants],
            "trees": {name: tree.to_data() for name, tree in self.trees.items()},
        }

    @classmethod
    def from_data(cls, schema: Schema, data: Any) -> Parameters:
        variants = tuple(Variant.from_data(schema, each) for each in data["variants"])
        trees = {name: Tree.from_data(each, len(variants)) for name, each in data["trees"].items()}
        if any(variants[at].name != name for name, tree in trees.items() for at in tree.counts):
            raise ValueError("an action's tree leads to another action")
        parameters = cls(variants, trees)
        if not parameters.columns() <= set(range(len(schema.features))):
            raise ValueError("a parameter depends on a feature that the schema lacks")
        return parameters
