"""The bridge client, and the options of `brain play bridge` and `brain record bridge`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import click

from brain import Agent, Client, Meta, Options, Outcome, SettingError

from .cards import SEATS, BridgeError, parse_seat
from .protocol.line import USUAL_PORT
from .table.match import BOTS, BRAIN, PERSON, ROBOT, USUAL_BOARDS, play_match
from .table.picture import picture

_SEAT_OPTIONS = tuple(name.lower() for name in SEATS)
_SOUTH = 2


class BridgeClient(Client):
    summary = "Contract bridge, at a local table or by the Blue Chip table-manager protocol."
    experts = BOTS
    drawing = Path(__file__).with_name("drawing.js")

    def picture(self, scene: Any, meta: Meta) -> str:
        return picture(scene, meta)

    def options(self, command: Literal["play", "record"]) -> Sequence[click.Option]:
        who = (
            f"{BRAIN} (the default: the model or expert), {PERSON} (you), {ROBOT} (an outside "
            f"program), {', '.join(BOTS)}, a model file or a tcp:// address."
        )
        seconds = {"metavar": "SECONDS", "type": click.FloatRange(0, 10**6)}
        file = {"metavar": "FILE", "type": click.Path(path_type=Path)}
        return [
            _option("--north", f"Who sits North: {who}", metavar="PLAYER"),
            *(_option(f"--{seat}", "Likewise.", metavar="PLAYER") for seat in _SEAT_OPTIONS[1:]),
            _option(
                "--boards",
                f"How many to play.  [default: {USUAL_BOARDS}, or all of --deals]",
                type=click.IntRange(1, 10**6),
                metavar="N",
            ),
            _option("--deals", "Play the deals of this PBN or LIN file, not random ones.", **file),
            _option("--pbn", "Write the boards as played to this new file.", **file),
            _option("--server", "Sit at this table manager.", metavar="HOST:PORT"),
            _option("--seat", "Our seat there, or several: north,south.", metavar="SEAT"),
            _option("--team", "Our name, which a partner there must share.", metavar="NAME"),
            _option(
                "--listen",
                "Where robots connect to our table.",
                metavar="HOST:PORT",
                default=f"127.0.0.1:{USUAL_PORT}",
            ),
            _option("--timing/--no-timing", "Tell robots the time after each board.", default=True),
            _option("--delay", "Pause before each line that we send.", default=0.0, **seconds),
            _option(
                "--timeout",
                "The longest wait for the other end.",
                default=600.0,
                **seconds | {"type": click.FloatRange(0, 10**6, min_open=True)},
            ),
        ]

    def commands(self) -> Sequence[click.Command]:
        from .studies.commands import double_dummy, paper

        return [paper, double_dummy]

    def play(self, agent: Agent, options: Options, *, seed: int) -> Outcome:
        options = self._checked(options)
        return play_match(agent, [options[seat] or BRAIN for seat in _SEAT_OPTIONS], options, seed)

    def overhear(self, agent: Agent, options: Options, *, seed: int) -> Outcome:
        """People and robots are recorded, among simple bots. With neither, a person sits South."""
        options = self._checked(options)
        kinds = [options[seat] for seat in _SEAT_OPTIONS]
        if BRAIN in kinds:
            raise SettingError(f"a seat for the {BRAIN} needs --expert, or `brain play bridge`.")
        if PERSON not in kinds and ROBOT not in kinds:
            seat = options["seat"][0] if options["server"] else _SOUTH
            if kinds[seat]:
                raise SettingError(f"there is nobody to record. Seat a {PERSON} or a {ROBOT}.")
            kinds[seat] = PERSON
        return play_match(agent, [kind or "simple" for kind in kinds], options, seed)

    def _checked(self, given: Options) -> Options:
        options = self.with_defaults(given)
        team = options["team"] or ""
        if '"' in team or not (team.isascii() and team.isprintable()):
            raise SettingError(
                "--team takes plain ASCII letters without quotes, as the protocol does."
            )
        if bool(options["server"]) != bool(options["seat"]):
            raise SettingError("--server and --seat go together: --server HOST:PORT --seat north.")
        return {**options, "seat": _our_seats(options)} if options["server"] else options


def _our_seats(options: Options) -> list[int]:
    try:
        seats = sorted({parse_seat(name) for name in options["seat"].split(",")})
    except BridgeError as error:
        raise SettingError(f"--seat: {error}. Write north, east, south or west.") from None
    theirs = [
        name
        for seat, name in enumerate(_SEAT_OPTIONS)
        if seat not in seats or options[name] == ROBOT
    ]
    if idle := [name for name in ("boards", "deals", *theirs) if options[name]]:
        raise SettingError(f"with --server, --{idle[0]} is for the table manager to decide.")
    return seats


def _option(flag: str, about: str, **how: Any) -> click.Option:
    return click.Option([flag], help=about, **how)
