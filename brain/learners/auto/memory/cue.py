"""A cue that is seen once and matched much later, as in "take the door that bears the same sign".

Neither the cue nor what it is matched with tells anything alone, so the two are sought together.
"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from brain.learners.auto.definition import Register
from brain.learners.auto.language import Call, Kept, Push, Set, Statement
from brain.ml.condition import Condition, Event

if TYPE_CHECKING:
    from brain.learners.auto.search.survey import Survey
    from brain.learners.auto.words import ProgramWords
    from brain.ml.table import Table


class Cue(Register, frozen=True):
    """Whether `sign`, as it was at the last step with `when`, agrees with `match` now."""

    sign: Condition
    when: Event
    match: Condition

    def before(self) -> Sequence[Statement]:
        held = Call("==", Kept(self.column), 1.0)
        return (
            Push(self.column, self.sign, self.when),
            Set(self.column, Call("==", held, self.match)),
        )

    @property
    def capacity(self) -> int:
        return 1

    def is_categorical(self, table: Table) -> bool:
        return True

    @classmethod
    def solutions(cls, survey: Survey) -> Iterator[Sequence[Cue]]:
        from brain.learners.auto.search.matches import find_matches

        return ([cls(survey.column, *parts)] for parts in find_matches(survey))

    def events(self) -> list[Event]:
        return [(self.sign, self.match), self.when]

    def stem(self, words: ProgramWords) -> str:
        return "matches"

    def meaning(self, words: ProgramWords) -> str:
        then = f"at the last step with {words.event(self.when)}"
        if self.when == (self.sign,):
            then = "at any step so far"
        elif self.when == (~Condition.seen(self.column),):
            then = "at the first step"
        sign, match = words.condition(self.sign), words.condition(self.match)
        return f"1 if both or neither of these hold, else 0: {sign} {then}; {match} now"
