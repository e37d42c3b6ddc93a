"""The built-in pitch's side of the protocol."""

from dataclasses import dataclass
from math import inf
from random import Random
from time import monotonic
from typing import Any

from brain import SettingError

from .. import commands, network
from ..commands import BODY_COMMANDS
from ..field import forward, other
from ..habits import SYNCH_SEE_VERSION, VERSIONS, VIEWS
from ..messages import text_of
from ..network import Address, ServerError
from . import vision
from .game import Game
from .physics import Figure

CYCLE_SECONDS = 0.1
TEAM_SIZE = 11

_PASSED_OVER = {"say", "pointto", "attentionto", "ear", "clang", "change_focus"}


@dataclass(slots=True)
class _Guest:
    address: Address
    figure: Figure
    eyes: vision.Eyes
    next_see: float = 0.0
    body_used: bool = False
    neck_used: bool = False


class Pitch:
    """Nothing moves until `kick_off`, so that a seed gives one match however long joining takes.

    In synch mode it waits for each player's `(done)`: for ever, or for `patience` seconds,
    after which it gives the match up.
    """

    coach_port: int | None = None

    def __init__(
        self, cycles: int, seed: int, *, real_time: bool = False, patience: float | None = None
    ) -> None:
        self.game = Game(cycles, seed)
        self.cycles, self.real_time = cycles, real_time
        self._cycle_seconds = CYCLE_SECONDS if real_time else patience or inf
        self._eye_rng = Random(seed + 1)
        # As on rcssserver, the answer to init comes from another port, which takes the commands.
        self._door, self._line = self.sockets = (network.bound(), network.bound())
        self.address: Address = self._door.getsockname()
        self.wake_at = inf
        self._sides: dict[str, str] = {}
        self._guests: dict[Address, _Guest] = {}
        self._thinking: set[Address] = set()
        self._steps = 0
        self._scenes: dict[str, dict[str, Any]] = {}

    @property
    def done(self) -> bool:
        return self.game.over

    @property
    def time(self) -> int:
        return self.game.time

    @property
    def goals(self) -> dict[str, int]:
        return self.game.goals

    def present(self, side: str) -> int:
        return sum(figure.side == side for figure in self.game.figures)

    def kick_off(self) -> None:
        self.game.started = True
        self.wake_at = monotonic()

    def truth(self, side: str) -> dict[str, Any]:
        scenes = self._scenes  # in real time, the pitch's thread may replace it meanwhile
        if side not in scenes:
            scenes[side] = vision.scene(side, self.game.ball, self.game.figures)
        return scenes[side]

    def attend(self) -> None:
        for datagram, source in network.arrivals(self._door):
            self._admit(text_of(datagram), source)
        for datagram, source in network.arrivals(self._line):
            if guest := self._guests.get(source):
                self._obey(guest, text_of(datagram))
        all_done = self.game.started and not self.real_time and not self._thinking
        if self.done or not (all_done or monotonic() >= self.wake_at):
            return
        if self._thinking and not self.real_time:
            raise ServerError(
                f"a player did not answer (think) with (done) at cycle {self.time}. "
                "If its team cannot play in synch mode, add --real-time."
            )
        self._step()

    def close(self) -> None:
        self._door.close()
        self._line.close()

    def _admit(self, message: str, source: Address) -> None:
        hello = commands.hello(message)
        if source in self._guests:
            return None
        if hello is None or not message.startswith("(init"):
            return self._refuse("unknown_command", source)
        try:
            commands.checked_team(hello.team)
        except SettingError:
            return self._refuse("illegal_teamname", source)
        if hello.team not in self._sides and len(self._sides) == 2:
            return self._refuse("no_more_team", source)
        side = self._sides.get(hello.team) or "lr"[len(self._sides)]
        number = 1 + max((f.number for f in self.game.figures if f.side == side), default=0)
        if hello.version is None or hello.version not in VERSIONS or number > TEAM_SIZE:
            return self._refuse("no_more_player_or_goalie_or_illegal_client_version", source)
        self._sides[hello.team] = side
        bench = complex(-3 * number * forward(side), -37)
        figure = Figure(bench, team=hello.team, side=side, number=number)
        eyes = vision.Eyes(synch_see=hello.version >= SYNCH_SEE_VERSION)
        guest = self._guests[source] = _Guest(source, figure, eyes, self._steps)
        self.game.figures.append(figure)
        self._tell(guest, f"(init {side} {number} {self.game.mode})")
        return self._tell(guest, f"(server_param (synch_mode {int(not self.real_time)}))")

    def _refuse(self, reason: str, source: Address) -> None:
        network.say(self._door, f"(error {reason})", source)

    def _tell(self, guest: _Guest, message: str) -> None:
        network.say(self._line, message, guest.address)

    def _obey(self, guest: _Guest, message: str) -> None:
        for name, arguments in commands.split(message):
            if name == "done":
                self._thinking.discard(guest.address)
            elif name == "bye":
                del self._guests[guest.address]
                self._thinking.discard(guest.address)
                self.game.figures.remove(guest.figure)
                return
            elif not self._carry_out(guest, name, arguments):
                self._tell(guest, "(error illegal_command_form)")

    def _carry_out(self, guest: _Guest, name: str, arguments: list[str]) -> bool:
        """Whether the command is well formed."""
        figure, eyes = guest.figure, guest.eyes
        if name in BODY_COMMANDS:
            params = commands.parameters(name, arguments)
            if params is not None and not guest.body_used:
                guest.body_used = self.game.obey(figure, name, params)
            return params is not None
        if name == "turn_neck" and (moments := commands.numbers(arguments)):
            figure.turn_neck(0 if guest.neck_used else moments[0])
            guest.neck_used = True
        elif name == "change_view" and arguments and arguments[0] in VIEWS:
            eyes.width = arguments[0]
            eyes.quality = "low" if "low" in arguments and not eyes.synch_see else "high"
        elif name == "synch_see":
            eyes.synch_see, eyes.quality = True, "high"
            self._tell(guest, "(ok synch_see)")
        elif name == "sense_body":
            self._tell(guest, vision.sense_body(self.time, figure, eyes))
        elif name == "score":
            ours, theirs = self.goals[figure.side], self.goals[other(figure.side)]
            self._tell(guest, f"(score {self.time} {ours} {theirs})")
        else:
            return name in _PASSED_OVER
        return True

    def _step(self) -> None:
        game = self.game
        game.step()
        self._steps += 1
        self._scenes = {}
        for guest in self._guests.values():
            guest.body_used = guest.neck_used = False
            for call in game.calls:
                self._tell(guest, f"(hear {game.time} referee {call})")
            self._tell(guest, vision.sense_body(game.time, guest.figure, guest.eyes))
            if guest.next_see <= self._steps:
                guest.next_see = max(guest.next_see + guest.eyes.period, self._steps)
                scenery = game.ball, game.figures, self._eye_rng
                self._tell(guest, vision.see(game.time, guest.figure, guest.eyes, *scenery))
            if not self.real_time:
                self._tell(guest, "(think)")
        game.calls.clear()
        self._thinking = set(self._guests)
        self.wake_at = monotonic() + (self._cycle_seconds if self._guests else 0)
