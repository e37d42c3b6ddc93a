"""`brain play soccer` and `brain record soccer`."""

from collections.abc import Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any, Literal

import click

from brain import Action, Agent, Client, Meta, Options, Outcome, SettingError, open_expert

from . import network
from .experts import EXPERTS
from .matches.match import visit
from .matches.series import play_series, totals
from .options import FULL_MATCH, chosen_habits, count, option, team_options
from .picture import picture
from .pitch.server import Pitch
from .team import Team

_MATCHES_TO_RECORD = 2
"""One on each side: over a hundred kicks of Krislet's."""


class SoccerClient(Client):
    summary = "RoboCup 2D soccer, on the built-in pitch or on a real rcssserver."
    experts = EXPERTS
    drawing = Path(__file__).with_name("drawing.js")
    keys = MappingProxyType(
        {
            "up": Action("dash", {"power": 100}),
            "left": Action("turn", {"moment": -30}),
            "right": Action("turn", {"moment": 30}),
            "space": Action("kick", {"power": 100, "direction": 0}),
        }
    )

    def options(self, command: Literal["play", "record"]) -> Sequence[click.Option]:
        server = "A running rcssserver to join. Without it, the built-in pitch is used."
        cycles = f"Stop when the clock shows this.  [default: {FULL_MATCH} on the pitch]"
        matches = _MATCHES_TO_RECORD if command == "record" else 1
        options = [
            option("--server", server, metavar="HOST:PORT"),
            option("--team", "The team's name.  [default: Brain]", metavar="NAME"),
            *team_options(),
            count("--cycles", cycles, 2, 10**6),
            option("--opponent", "On the pitch: the expert to play against.", metavar="EXPERT"),
            count("--matches", f"On the pitch: how many to play.  [default: {matches}]", 1, 10**4),
            option(
                "--side",
                "On the pitch: the side for the first match.  [default: left]",
                type=click.Choice(["left", "right"]),
            ),
            option("--real-time", "On the pitch: take 100 ms for a cycle.", is_flag=True),
        ]
        if command == "record":
            listen = (
                "Instead of an expert, record the players that connect to this port, and pass "
                "them on to --server. --team then records only that team, and --matches stops "
                "after so many."
            )
            options.append(option("--listen", listen, metavar="[HOST:]PORT"))
        return options

    def picture(self, scene: Any, meta: Meta) -> str:
        return picture(scene, meta)

    def commands(self) -> Sequence[click.Command]:
        from .matches.command import match_command

        return [match_command(self)]

    def play(self, agent: Agent, options: Options, *, seed: int) -> Outcome:
        recording = "listen" in options
        options = self.with_defaults(options, "record")
        if options["listen"] is not None:
            raise SettingError("--listen records outside players, so it takes no --expert.")
        size, habits = options["players"], chosen_habits(options)
        name = "Brain" if options["team"] is None else options["team"]
        team = Team.of(name, agent, size, **habits)
        if options["server"] is not None:
            for key in ("opponent", "matches", "side", "real_time"):
                if options[key]:
                    raise SettingError(
                        f"--{key.replace('_', '-')} is for the built-in pitch, not for --server. "
                        "`brain soccer match --on rcssserver` stages matches on a real server."
                    )
            server = network.address_of(options["server"])
            return totals([visit(server, team, cycles=options["cycles"], seed=seed)])

        opponent = None
        if options["opponent"] is not None:
            expert = open_expert(self, options["opponent"])
            opponent = Team.of("Expert" if name != "Expert" else "Rival", expert, size, **habits)
        cycles = options["cycles"] or FULL_MATCH
        results = play_series(
            lambda match_seed: Pitch(cycles, match_seed, real_time=options["real_time"]),
            team,
            opponent,
            matches=options["matches"] or (_MATCHES_TO_RECORD if recording else 1),
            seed=seed,
            side=(options["side"] or "left")[0],
        )
        return totals([ours for ours, _ in results])

    def overhear(self, agent: Agent, options: Options, *, seed: int) -> Outcome:
        from .proxy.relay import overhear

        options = self.with_defaults(options, "record")
        if options["listen"] is None or options["server"] is None:
            raise SettingError(
                f"name an expert with --expert ({', '.join(self.experts)}), or record outside "
                "players with --listen PORT --server HOST:PORT."
            )
        return overhear(
            network.address_of(options["listen"]),
            network.address_of(options["server"]),
            agent,
            team=options["team"],
            matches=options["matches"],
        )
