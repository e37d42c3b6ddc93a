"""The two logs of a match: the true state in the .rcg, and the commands in the .rcl."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from brain import TraceError

from ..messages import NUMBER
from ..pitch import vision
from ..pitch.physics import Ball, Figure
from .text import lines_of

type Moment = tuple[int, int]
"""The clock's time, and the cycles for which it has stood there."""

_TEXT_VERSIONS = ("ULG4", "ULG5", "ULG6")
_LONGEST_GAP = 10
_SHOW = re.compile(r"\(show ([0-9]{1,9}) ")
_TEAMS = re.compile(r"\(team [0-9]+ (\S+) (\S+) ")
_BALL = re.compile(rf"\(\(b\) {NUMBER} {NUMBER} {NUMBER} {NUMBER}\)")
# An absent player's state is 0, which the pattern passes over.
_PLAYER = re.compile(
    rf"\(\(([lr]) ([0-9]{{1,2}})\) -?[0-9]+ (?:0x)?0*[1-9a-f][0-9a-f]* {' '.join([NUMBER] * 6)}"
    rf"[^(]*\(v ([hl]) {NUMBER}\)(?: \(fp [^)]*\))? \(s {NUMBER} {NUMBER}"
)
_ENTRY = re.compile(
    r"([0-9]{1,9})(?:,([0-9]{1,9}))?\s+(?:Recv (\S+)_([0-9]{1,2}): (.*)|\(referee (\w+)\))"
)


class Shirt(NamedTuple):
    team: str
    number: int


@dataclass
class Show:
    """The true state at one moment."""

    ball: Ball
    figures: dict[Shirt, Figure] = field(default_factory=dict)
    views: dict[Shirt, tuple[str, float]] = field(default_factory=dict)
    """Each player's quality of view, as h or l, and its angle."""
    _scenes: dict[str, dict[str, Any]] = field(default_factory=dict)

    def scene(self, side: str) -> dict[str, Any]:
        """One for a whole team, since scenes would otherwise take most of a match's memory."""
        if side not in self._scenes:
            self._scenes[side] = vision.scene(side, self.ball, self.figures.values())
        return self._scenes[side]


class MatchLog:
    def __init__(self, game_log: Path, command_log: Path) -> None:
        self.teams = {"l": "", "r": ""}
        self.commands: dict[Shirt, dict[Moment, list[str]]] = defaultdict(lambda: defaultdict(list))
        self._calls: list[tuple[Moment, str]] = []
        self._lines: dict[Moment, str] = {}
        self._shows: dict[Moment, Show | None] = {}
        self._read_states(game_log)
        self._read_commands(command_log)
        self.kicked_off = bool(self._lines)
        heard = (moment for sent in self.commands.values() for moment in sent)
        # A call that ends a stoppage is stamped with a moment that never comes.
        passed = ((time, stood - 1) for (time, stood), _ in self._calls if stood)
        self.moments = list(_without_gaps(sorted({*self._lines, *heard, *passed})))
        self.calls: dict[int, list[str]] = defaultdict(list)
        """What the referee said, by the place in `moments` from which it holds."""
        for moment, call in self._calls:
            self.calls[bisect_left(self.moments, moment)].append(call)

    def _read_states(self, path: Path) -> None:
        lines = lines_of(path)
        if not lines or lines[0] not in _TEXT_VERSIONS:
            raise TraceError(
                f"{path}: this is not a game log in text, version 4 to 6. Convert a binary or "
                "JSON one with rcg2rcg, or record with server::game_log_version=6."
            )
        time, stood = -1, 0
        for line in lines:
            if show := _SHOW.match(line):
                time, stood = int(show[1]), stood + 1 if int(show[1]) == time else 0
                self._lines[time, stood] = line
            elif teams := _TEAMS.match(line):
                self.teams = {"l": teams[1], "r": teams[2]}

    def _read_commands(self, path: Path) -> None:
        last_command = None
        for line in lines_of(path):
            if not line.endswith(": (done)") and (entry := _ENTRY.match(line)):
                time, stood, team, number, message, call = entry.groups()
                moment = int(time), int(stood or 0)
                if call:  # a kick-off by hand comes in mid-cycle, and counts from the next
                    self._calls.append(((moment[0], moment[1] + (moment == last_command)), call))
                else:
                    last_command = moment
                    self.commands[Shirt(team, int(number))][moment].append(message)

    def show(self, moment: Moment) -> Show | None:
        """None where the log has none, as before each kick-off."""
        if moment not in self._shows:
            self._shows[moment] = self._parsed(self._lines.get(moment, ""))
        return self._shows[moment]

    def _parsed(self, line: str) -> Show | None:
        ball = _BALL.search(line)
        if ball is None:
            return None
        x, y, vx, vy = map(float, ball.groups())
        show = Show(Ball(complex(x, y), complex(vx, vy)))
        for side, number, *state, quality, angle, stamina, effort in _PLAYER.findall(line):
            x, y, vx, vy, body, neck = map(float, state)
            shirt = Shirt(self.teams[side], int(number))
            show.figures[shirt] = Figure(
                *(complex(x, y), complex(vx, vy), 0j, shirt.team, side, shirt.number),
                *(body, neck, float(stamina), float(effort)),
            )
            show.views[shirt] = quality, float(angle)
        return show


def _without_gaps(moments: list[Moment]) -> Iterator[Moment]:
    """Before a kick-off, a cycle in which nobody spoke is in neither log, but it did pass."""
    before = -1, 0
    for time, stood in moments:
        first = before[1] + 1 if before[0] == time else 0
        yield from ((time, each) for each in range(max(first, stood - _LONGEST_GAP), stood + 1))
        before = time, stood
