"""What each column of a row holds.

Features come first, then a flag for each action that says whether it is legal, then lists and
definitions. Negative columns describe the action taken, and so exist only after the decision.
"""

from dataclasses import dataclass
from functools import cached_property

from brain.core.schema import Feature, Schema
from brain.core.stored import Stored

ACTION = -1


@dataclass(frozen=True)
class Layout:
    schema: Schema

    @cached_property
    def features(self) -> range:
        return range(len(self.schema.features))

    @cached_property
    def legal(self) -> dict[int, str]:
        return dict(enumerate(self.schema.action_names, len(self.features)))

    @cached_property
    def params(self) -> dict[int, str]:
        keys = sorted({key for keys in self.schema.actions.values() for key in keys})
        return {ACTION - place: key for place, key in enumerate(keys, 1)}

    @property
    def first_free(self) -> int:
        return len(self.features) + len(self.legal)


class ItemList(Stored, frozen=True):
    """A list in the situation. The columns after its own hold the fields of one item at a time."""

    column: int
    fields: tuple[Feature, ...]
    name: str = ""
    """The dotted name of a list or a map in the percept. Empty for the described options."""
    is_grid: bool = False
    """Whether it is a list of rows, whose cells are the items."""

    @cached_property
    def by_column(self) -> dict[int, Feature]:
        return dict(enumerate(self.fields, self.column + 1))
