"""The thesis's scripted cleaners. Where its text and its traces differ, they follow the traces.

Memory follows the move that was really made, so each can also correct a clone that strays.
"""

from typing import NamedTuple

from brain import Action, AnyPolicy, Decision, Percept, Reactive, Situation, chance

from .world import MOVES, NEAR, SEES_DIRT, SEES_WALL, SENSORS

_GO = {move: Decision(Action(move)) for move in MOVES}
_OPPOSITE = {"up": "down", "down": "up", "left": "right", "right": "left"}
_CLOCKWISE = tuple(SENSORS)


def _blocked(percept: Percept, move: str) -> bool:
    thing, distance = SENSORS[move]
    return percept[distance] == NEAR and percept[thing] == SEES_WALL


def _sees_dirt(percept: Percept, move: str) -> bool:
    return percept[SENSORS[move][0]] == SEES_DIRT


_ALONG_WALLS = {
    **dict.fromkeys(["", "N", "NS", "NW"], "right"),
    **dict.fromkeys(["E", "NE", "EW", "NEW"], "down"),
    **dict.fromkeys(["S", "ES", "NES", "NSW"], "left"),  # NSW is a trap, as in the original
    **dict.fromkeys(["W", "SW", "ESW"], "up"),
    "NESW": "stand",
}


def follow_wall(percept: Percept) -> Action:
    """Go clockwise round the room, and right where no wall is near."""
    sides = zip("NESW", _CLOCKWISE, strict=True)
    walls = "".join([side for side, move in sides if _blocked(percept, move)])
    return _GO[_ALONG_WALLS[walls]].action


def follow_wall_or_dirt(percept: Percept) -> Action:
    for move in _CLOCKWISE:
        if _sees_dirt(percept, move):
            return _GO[move].action
    return follow_wall(percept)


class Headings(NamedTuple):
    across: str
    along: str


class Zigzag:
    """Sweeps from wall to wall, a row at a time, and sweeps back when it runs out of rows."""

    def begin(self, seed: int) -> Headings:
        return Headings("left", "down")

    def choose(self, memory: Headings, seen: Situation) -> Decision:
        across, along = memory
        for move in (across, along, _OPPOSITE[across]):
            if not _blocked(seen.percept, move):
                return _GO[move]
        return _GO[_OPPOSITE[along]]

    def advance(self, memory: Headings, seen: Situation, taken: Action | None) -> Headings:
        across, along = memory
        if taken is None or taken.name in ("stand", across):
            return memory
        at_wall = _blocked(seen.percept, across)
        if taken.name in ("up", "down"):
            return Headings(_OPPOSITE[across] if at_wall else across, taken.name)
        cornered = at_wall and _blocked(seen.percept, along)
        return Headings(taken.name, _OPPOSITE[along] if cornered else along)


class FixedSequence:
    """Walks a square of side two and then one of side three, whatever it senses."""

    SEQUENCE = tuple(move for side in (2, 3) for move in _CLOCKWISE for _ in range(side))

    def begin(self, seed: int) -> int:
        return 0

    def choose(self, memory: int, seen: Situation) -> Decision:
        return _GO[self.SEQUENCE[memory]]

    def advance(self, memory: int, seen: Situation, taken: Action | None) -> int:
        return memory if taken is None else (memory + 1) % len(self.SEQUENCE)


class Tally(NamedTuple):
    heading: str
    lead: int
    """Sightings of dirt to the west, less steps beside a wall to the east or the west."""


class DirtCount:
    """Algorithm 6: goes down and up, and at each end steps left if dirt leads the tally."""

    def begin(self, seed: int) -> Tally:
        return Tally("down", 0)

    def choose(self, memory: Tally, seen: Situation) -> Decision:
        if not _blocked(seen.percept, memory.heading):
            return _GO[memory.heading]
        return _GO["left" if self._lead(memory, seen.percept) > 0 else "right"]

    def advance(self, memory: Tally, seen: Situation, taken: Action | None) -> Tally:
        heading, move = memory.heading, taken and taken.name
        if move == "up" or move == "down":
            heading = move
        elif move in ("left", "right") and _blocked(seen.percept, heading):
            heading = _OPPOSITE[heading]
        return Tally(heading, self._lead(memory, seen.percept))

    def _lead(self, memory: Tally, percept: Percept) -> int:
        beside_wall = _blocked(percept, "left") or _blocked(percept, "right")
        return memory.lead + _sees_dirt(percept, "left") - beside_wall


class Course(NamedTuple):
    seed: int
    step: int
    heading: str | None


class StraightLine:
    """Keeps its heading until it is blocked, and then draws a free one at random."""

    def begin(self, seed: int) -> Course:
        return Course(seed, 0, None)

    def choose(self, memory: Course, seen: Situation) -> Decision:
        free = [move for move in _CLOCKWISE if not _blocked(seen.percept, move)] or ["stand"]
        if memory.heading in free:
            return _GO[memory.heading]
        return _GO[free[int(chance(memory.seed, memory.step) * len(free))]]

    def advance(self, memory: Course, seen: Situation, taken: Action | None) -> Course:
        return Course(memory.seed, memory.step + 1, taken.name if taken else memory.heading)


EXPERTS: dict[str, AnyPolicy] = {
    "zigzag": Zigzag(),
    "wall-follower": Reactive(follow_wall),
    "smart-wall-follower": Reactive(follow_wall_or_dirt),
    "fixed-sequence": FixedSequence(),
    "dirt-count": DirtCount(),
    "straight-line": StraightLine(),
}
