"""What `auto` learns. Playing and explaining are two readings of this one program."""

from collections.abc import Mapping

from brain.core.episode import Situation
from brain.core.stored import Deferred, Stored
from brain.learners.auto.decision import Decider
from brain.learners.auto.kinds import AnyKind
from brain.learners.auto.layout import ItemList
from brain.learners.parameters import Parameters
from brain.learners.parameters.variant import Variant
from brain.ml.condition import Row


class PickedOption(Stored, frozen=True, tag="option"):
    """In place of a variant: whichever option is at the place that a column holds."""

    column: int

    def columns(self) -> set[int]:
        return {self.column}


class ItemText(Stored, frozen=True):
    """A field of a picked item, as it was given: a target's id, say."""

    items: int
    place: int
    """The column that holds the item's place in the list."""
    field: str


class Head(Stored, frozen=True, eq=False):
    """A decision of its own for one parameter of an action, such as a button or a weapon."""

    action: str
    key: str
    decider: Decider
    values: tuple[bool | float | str | ItemText | None, ...]
    """What the decider chooses among. With None, the parameter is left out."""

    def columns(self) -> set[int]:
        places = {each.place for each in self.values if isinstance(each, ItemText)}
        return self.decider.columns() | places


class OptionScores(Deferred):
    """For described options that no short rule chooses among."""

    __slots__ = ()
    home = "brain.learners.auto.options.scores:Scorers"

    def columns(self) -> set[int]:
        raise NotImplementedError

    def required(self) -> set[str]:
        """The features that every percept must have."""
        raise NotImplementedError

    def shares(self, seen: Situation, row: Row, last: str | None) -> dict[str, float] | None:
        """None where it knows no such options. `last` is the latest action."""
        raise NotImplementedError

    def reason(self, seen: Situation, row: Row, last: str | None) -> str:
        raise NotImplementedError

    def describe(self, names: Mapping[int, str]) -> list[str]:
        raise NotImplementedError


class Program(Stored, frozen=True, eq=False):
    lists: tuple[ItemList, ...]
    definitions: tuple[AnyKind, ...]
    """Derived features and registers, each after those that it reads."""
    decider: Decider
    variants: tuple[Variant | PickedOption, ...]
    """What the decider chooses among."""
    scores: OptionScores | None = None
    """Where it knows the options, this decides instead."""
    parameters: Parameters | None = None
    """For an action that is chosen as an option."""
    heads: tuple[Head, ...] = ()

    def columns(self) -> set[int]:
        """Those that deciding reads."""
        parts = (self.decider, *self.variants, self.scores, self.parameters, *self.heads)
        return {column for part in parts if part is not None for column in part.columns()}
