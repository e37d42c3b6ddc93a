"""One match, at a venue that we control or on somebody's running server."""

import logging
import os
import shlex
import signal
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from math import inf
from time import monotonic
from typing import Any, Protocol

from brain import LocalAgent, SettingError, track

from .. import network
from ..field import SIDES, other
from ..network import Address, Party, ServerError
from ..player import Player
from ..senses import Senses
from ..team import Team, join, play_out

OUTSIDE_JOIN_SECONDS = 60.0

_SECONDS_TO_TAKE_PLACES = 1.0
_CYCLES_PER_TICK = 50

log = logging.getLogger(__name__)


class Venue(Party, Protocol):
    """The built-in pitch, or an rcssserver of our own."""

    address: Address
    coach_port: int | None
    cycles: int
    real_time: bool

    @property
    def time(self) -> int: ...

    @property
    def goals(self) -> Mapping[str, int]: ...

    def present(self, side: str) -> int: ...

    def kick_off(self) -> None: ...

    def truth(self, side: str) -> dict[str, Any] | None: ...

    def close(self) -> None: ...


@dataclass(frozen=True)
class OutsideTeam:
    """Another program's players. Its command has places such as {port}."""

    name: str
    command: str
    size: int
    per_player: bool

    def launch(self, venue: Venue, number: int) -> subprocess.Popen[bytes]:
        if venue.coach_port is None and "{coach_port}" in self.command:
            raise SettingError("the built-in pitch takes no coach. Add --on rcssserver.")
        values: dict[str, object] = {
            "host": venue.address[0],
            "port": venue.address[1],
            "team": self.name,
        }
        values |= {"number": number, "coach_port": venue.coach_port}
        try:
            words = shlex.split(self.command)
            for key, value in values.items():
                words = [word.replace(f"{{{key}}}", str(value)) for word in words]
            # A session of its own, so that a start script's children can be ended with it.
            return subprocess.Popen(
                words, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, start_new_session=True
            )
        except (OSError, ValueError) as error:
            raise SettingError(f"cannot run {self.command!r:.200}: {error}.") from error


type Contender = Team | OutsideTeam


@dataclass(frozen=True)
class Result:
    """A match, as one team saw it."""

    side: str
    goals_for: int
    goals_against: int
    cycles: int
    decisions: int
    late_cycles: int

    @classmethod
    def of(cls, side: str, goals: tuple[int, int], cycles: int, ours: Sequence[Player]) -> Result:
        decisions, late = sum(p.decisions for p in ours), sum(p.late_cycles for p in ours)
        return cls(SIDES[side], *goals, cycles, decisions, late)


def stage(
    venue: Venue, team: Contender, opponent: Contender | None, *, side: str, seed: int
) -> tuple[Result, Result]:
    """Play a match with `team` on `side`, and give its result and then its opponent's."""
    contenders = {side: team, other(side): opponent}
    players: dict[str, list[Player]] = {"l": [], "r": []}
    parties: list[Party] = [venue]
    with ExitStack() as held:
        for each in "lr":  # the first team to join takes the left
            contender = contenders[each]
            if isinstance(contender, OutsideTeam):
                _admit_outsiders(held, venue, parties, contender, each)
            elif contender is not None:
                for number in range(1, contender.size + 1):
                    player = contender.player(venue.address, number, 2 * seed + (each == "r"))
                    held.callback(player.close)
                    player.patience, player.truth = inf, venue.truth
                    join(player, parties)
                    parties.append(player)
                    players[each].append(player)
            elif each == "l":
                held.enter_context(left_claimed(venue, team.name))
        venue.kick_off()
        show = held.enter_context(_progress(venue.cycles))
        play_out(parties, venue.real_time, until=lambda: show(venue.time) or venue.done)
    ours, theirs = (
        Result.of(each, (venue.goals[each], venue.goals[other(each)]), venue.time, players[each])
        for each in contenders
    )
    return ours, theirs


def visit(server: Address, team: Team, *, cycles: int | None, seed: int) -> Result:
    """Play on a running server until time is over, it falls silent, or its clock shows `cycles`."""
    players: list[Player] = []
    with ExitStack() as held:
        for number in range(1, team.size + 1):
            player = held.enter_context(closing(team.player(server, number, seed)))
            join(player, players)
            players.append(player)
        senses = players[0].senses
        assert senses is not None
        log.info("%s has joined on the %s.", team.name, SIDES[senses.side])
        if senses.mode == "before_kick_off":
            log.info("Play starts when a monitor or the server's auto_mode kicks off.")
        show = held.enter_context(_progress(cycles))
        # By now the first player has been told the mode, unless it is alone and it does not matter.
        real_time = not players[0].synch_mode
        team_senses = [player.senses for player in players if player.senses]

        def latest() -> Senses:
            """Of whoever has heard the most: a player that is sent off hears no more."""
            return max(team_senses, key=lambda each: (not each.sent_off, each.time))

        def is_over() -> bool:
            return show(time := latest().time) or time >= (cycles or inf)

        play_out(players, real_time, until=is_over)
    senses = latest()
    if senses.sent_off:
        log.warning("all our players were sent off, so this is the score at cycle %d.", senses.time)
    elif all(each.mode != "time_over" for each in team_senses) and senses.time < (cycles or inf):
        log.warning("the server fell silent at cycle %d, before time was over.", senses.time)
    goals = max((each.goals_for, each.goals_against) for each in team_senses)
    return Result.of(senses.side, goals, senses.time, players)


@contextmanager
def left_claimed(venue: Venue, team: str) -> Iterator[None]:
    """A player joins and leaves, so that a team that plays alone gets the right side.

    Its socket stays open: rcssserver 19 can crash if that closes before it has read the (bye).
    """
    nobody = Team.of("Nobody" if team != "Nobody" else "Empty", LocalAgent(), 1)
    with closing(nobody.player(venue.address, 1, 0)) as player:
        join(player, [venue])
        player.leave()
        yield


def _admit_outsiders(
    held: ExitStack, venue: Venue, parties: Sequence[Party], team: OutsideTeam, side: str
) -> None:
    processes = [
        held.enter_context(_ended_after(team.launch(venue, number)))
        for number in range(1, (team.size if team.per_player else 1) + 1)
    ]
    deadline = monotonic() + OUTSIDE_JOIN_SECONDS

    def failed() -> bool:
        return monotonic() > deadline or any(process.poll() for process in processes)

    network.run(parties, until=lambda: venue.present(side) >= team.size or failed())
    if venue.present(side) < team.size:
        raise ServerError(
            f"only {venue.present(side)} of {team.size} players joined from {team.command!r:.200}. "
            "Check that it runs, that it uses {port}, that --players is its number of players, "
            "and that the two teams' names differ."
        )
    placed = monotonic() + _SECONDS_TO_TAKE_PLACES
    network.run(parties, until=lambda: monotonic() > placed)


@contextmanager
def _ended_after(process: subprocess.Popen[bytes]) -> Iterator[subprocess.Popen[bytes]]:
    try:
        yield process
    finally:
        if hasattr(os, "killpg"):
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        process.wait()


@contextmanager
def _progress(cycles: int | None) -> Iterator[Callable[[int], bool]]:
    """Gives a function that moves a bar to the clock's time, and returns False."""
    ticks = iter(track(iter(range(2**31)), "Playing", cycles and cycles // _CYCLES_PER_TICK))
    shown = -1

    def show(time: int) -> bool:
        nonlocal shown
        if shown < time // _CYCLES_PER_TICK:
            shown = next(ticks)
        return False

    try:
        yield show
    finally:
        getattr(ticks, "close", bool)()
