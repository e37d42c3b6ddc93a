"""The two logs of a match: the true state in the .rcg, and the commands in the .rcl."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ..pitch import vision
from ..pitch.physics import Ball, Figure
from .states import notation_of
from .text import lines_of

type Moment = tuple[int, int]
"""The clock's time, and the cycles for which it has stood there."""

_LONGEST_GAP = 10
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
        lines = lines_of(game_log)
        self._notation = notation_of(lines, game_log)
        self._read_states(lines)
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

    def _read_states(self, lines: list[str]) -> None:
        time, stood = -1, 0
        for line in lines:
            if show := self._notation.show.match(line):
                time, stood = int(show[1]), stood + 1 if int(show[1]) == time else 0
                self._lines[time, stood] = line
            elif teams := self._notation.teams.match(line):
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
        state = self._notation.state(line)
        if state is None:
            return None
        ball = state.ball
        show = Show(Ball(complex(ball.x, ball.y), complex(ball.vx, ball.vy)))
        for player in state.players:
            shirt = Shirt(self.teams[player.side], player.unum)
            show.figures[shirt] = Figure(
                *(complex(player.x, player.y), complex(player.vx, player.vy), 0j),
                *(shirt.team, player.side, shirt.number),
                *(player.body, player.neck, player.stamina, player.effort),
            )
            show.views[shirt] = player.vq, player.vw
        return show


def _without_gaps(moments: list[Moment]) -> Iterator[Moment]:
    """Before a kick-off, a cycle in which nobody spoke is in neither log, but it did pass."""
    before = -1, 0
    for time, stood in moments:
        first = before[1] + 1 if before[0] == time else 0
        yield from ((time, each) for each in range(max(first, stood - _LONGEST_GAP), stood + 1))
        before = time, stood
