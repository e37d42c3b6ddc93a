"""The true states in a game log (.rcg), which is in text or, from rcssserver 19, in JSON."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import ClassVar

import msgspec

from brain import TraceError

from ..messages import NUMBER


class BallState(msgspec.Struct):
    x: float
    y: float
    vx: float
    vy: float


class PlayerState(msgspec.Struct):
    """Under the names that JSON logs use."""

    side: str
    unum: int
    x: float
    y: float
    vx: float
    vy: float
    body: float
    neck: float
    vq: str
    """The view's quality: h or l."""
    vw: float
    """The view's angle."""
    stamina: float
    effort: float
    state: int = 1
    """0 for a player that is absent."""


class State(msgspec.Struct):
    ball: BallState
    players: list[PlayerState]


class Notation(ABC):
    """How a log writes each moment, on a line of its own. A damaged line tells nothing."""

    show: ClassVar[re.Pattern[str]]
    """Matches a line that holds a state, and gives its time."""
    teams: ClassVar[re.Pattern[str]]
    """Matches a line that names the teams, and gives the left's name and the right's."""

    @abstractmethod
    def state(self, line: str) -> State | None: ...


class _Text(Notation):
    show = re.compile(r"\(show ([0-9]{1,9}) ")
    teams = re.compile(r"\(team [0-9]+ (\S+) (\S+) ")
    _ball = re.compile(rf"\(\(b\) {NUMBER} {NUMBER} {NUMBER} {NUMBER}\)")
    # An absent player's state is 0, which the pattern passes over.
    _player = re.compile(
        rf"\(\(([lr]) ([0-9]{{1,2}})\) -?[0-9]+ (?:0x)?0*[1-9a-f][0-9a-f]* {' '.join([NUMBER] * 6)}"
        rf"[^(]*\(v ([hl]) {NUMBER}\)(?: \(fp [^)]*\))? \(s {NUMBER} {NUMBER}"
    )

    def state(self, line: str) -> State | None:
        ball = self._ball.search(line)
        return ball and State(BallState(*map(float, ball.groups())), list(self._players(line)))

    def _players(self, line: str) -> Iterator[PlayerState]:
        for side, number, *motion, quality, angle, stamina, effort in self._player.findall(line):
            x, y, vx, vy, body, neck = map(float, motion)
            view_and_strength = quality, float(angle), float(stamina), float(effort)
            yield PlayerState(side, int(number), x, y, vx, vy, body, neck, *view_and_strength)


class _Json(Notation):
    show = re.compile(r'\{"show":\{"time":([0-9]{1,9})')
    teams = re.compile(r'\{"team":.*?"l":\{"name":"?([^",]*).*?"r":\{"name":"?([^",]*)')

    def state(self, line: str) -> State | None:
        with suppress(msgspec.DecodeError):
            state = msgspec.json.decode(line.removesuffix(","), type=dict[str, State])["show"]
            return State(state.ball, [p for p in state.players if p.state and p.side in ("l", "r")])
        return None


def notation_of(lines: list[str], path: Path) -> Notation:
    first, second = [*lines[:2], "", ""][:2]
    if first == "[" and second.startswith('{"version":'):
        return _Json()
    if first.startswith(("[", "{")) or second.startswith(("[", "{")):
        found = "is in JSON, but not as rcssserver 19 writes it"
    elif first in ("ULG4", "ULG5", "ULG6"):
        return _Text()
    elif first.startswith("ULG"):
        found = "is binary, not a game log in text"
    else:
        found = "is not a game log in text or JSON"
    raise TraceError(
        f"{path}: this {found}, so it cannot be read. "
        "Record the match with server::game_log_version=5."
    )
