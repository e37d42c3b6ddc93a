"""A record as episodes: one for each seat, so that no memory holds another seat's cards."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import overload

from brain import Action, Episode, Step

from ..auction import CALLS
from ..cards import SEATS
from ..describing.turns import Style, meta_of
from .record import Record


@dataclass(frozen=True, slots=True)
class SeatSteps(Sequence[Step]):
    """Steps made on demand by replaying the board: described, a step takes kilobytes."""

    record: Record
    places: Sequence[int]
    """Which of the board's moves these are."""
    style: Style

    def __len__(self) -> int:
        return len(self.places)

    @overload
    def __getitem__(self, index: int) -> Step: ...
    @overload
    def __getitem__(self, index: slice) -> SeatSteps: ...
    def __getitem__(self, index: int | slice) -> Step | SeatSteps:
        if isinstance(index, slice):
            return replace(self, places=self.places[index])
        return next(iter(replace(self, places=[self.places[index]])))

    def __iter__(self) -> Iterator[Step]:
        moves = self.record.calls + self.record.cards
        game, done = self.record.start(), 0
        for place, name in zip(self.places, self.lessons(), strict=True):
            if place < done:
                game, done = self.record.start(), 0
            for move in moves[done:place]:
                game.move(move)
            done = place
            turn = self.style.turn(game, name)
            yield Step(turn.seen, Action(name), tags=turn.tags, scene=turn.scene)

    def lessons(self) -> list[str]:
        calls, cards, names = self.record.calls, self.record.cards, self.style.card_names
        return [
            CALLS[calls[at]] if at < len(calls) else names[cards[at - len(calls)]]
            for at in self.places
        ]


def episodes_of(
    record: Record, style: Style, seats: Sequence[int], moves: range, name: str, source: str = ""
) -> Iterator[Episode]:
    """The episode of each of these seats that decided any of these moves."""
    places: list[list[int]] = [[], [], [], []]
    for place in moves:
        places[record.actors[place]].append(place)
    group = record.board.key
    for seat in seats:
        if places[seat]:
            steps, meta = SeatSteps(record, places[seat], style), meta_of(record.board, seat, style)
            yield Episode(steps, f"{name}-{SEATS[seat][0]}", meta, group, source)
