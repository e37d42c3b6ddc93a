"""`brain soccer match`."""

import json
import logging
import signal
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

import brain
from brain import Agent, Client, LocalAgent, Options, SettingError

from ..options import FULL_MATCH, chosen_habits, team_options
from ..pitch.server import Pitch
from ..player import SILENCE_SECONDS
from ..team import Team
from .match import Contender, OutsideTeam, Venue
from .rcssserver import Rcssserver
from .series import play_series, summary

log = logging.getLogger(__name__)


def match_command(client: Client) -> click.Command:
    @click.command("match", params=list(team_options()))
    @click.argument("home")
    @click.argument("away", required=False)
    @click.option("--matches", type=click.IntRange(1, 10**4), default=10, help="How many.")
    @click.option("--cycles", type=click.IntRange(2, 10**6), default=FULL_MATCH, help="In each.")
    @click.option(
        "--on",
        type=click.Choice(["pitch", "rcssserver"]),
        default="pitch",
        help="The built-in pitch, or an rcssserver from PATH, which listens on all interfaces.",
    )
    @click.option("--real-time", is_flag=True, help="For a team that cannot play in synch mode.")
    @click.option(
        "--logs",
        metavar="DIR",
        type=click.Path(path_type=Path, file_okay=False),
        help="Keep rcssserver's .rcg and .rcl logs here.",
    )
    @click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=1, help="For the pitch.")
    @click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
    def match(home: str, away: str | None, as_json: bool, **options: Any) -> None:
        """Play a series of matches, swapping sides each time. Without AWAY, HOME plays alone.

        \b
        HOME and AWAY are each one of:
          an expert's name, a model file, or package.module:object
          tcp://HOST:PORT   a running `brain serve`
          team:COMMAND      a command that starts a whole team
          player:COMMAND    a command to run once for each player
        A command may hold {host}, {port}, {coach_port}, {team} and {number}.

        \b
        Example:
          brain soccer match krislet.pkl krislet --players 5 --matches 40 --on rcssserver
          brain soccer match krislet.pkl 'player:java Krislet -port {port}' --real-time
        """
        report = _series(client, [home] if away is None else [home, away], options)
        click.echo(json.dumps(report, indent=2) if as_json else _as_text(report))

    return match


def _series(client: Client, sources: list[str], options: Options) -> dict[str, Any]:
    if options["logs"] is not None and options["on"] != "rcssserver":
        raise SettingError("only rcssserver writes match logs. Add --on rcssserver.")
    cycles, real_time = options["cycles"], options["real_time"]
    if options["on"] == "rcssserver":
        log.info("While a match runs, rcssserver has UDP ports open on every network interface.")
    with ExitStack() as held:
        # Left to its default, SIGTERM would leave the server and the outside teams running.
        before = signal.signal(signal.SIGTERM, signal.default_int_handler)
        held.callback(signal.signal, signal.SIGTERM, before)
        teams = [
            _contender(held, client, source, name, options)
            for source, name in zip(sources, ("Home", "Away"), strict=False)
        ]
        outsiders = any(isinstance(team, OutsideTeam) for team in teams)

        def venue(seed: int) -> Venue:
            if options["on"] == "rcssserver":
                return Rcssserver(cycles, real_time=real_time, logs=options["logs"])
            patience = SILENCE_SECONDS if outsiders else None
            return Pitch(cycles, seed, real_time=real_time, patience=patience)

        opponent = teams[1] if len(teams) > 1 else None
        results = play_series(
            venue, teams[0], opponent, matches=options["matches"], seed=options["seed"]
        )
    report: dict[str, Any] = {"matches": [asdict(home) for home, _ in results]}
    for place, (key, source) in enumerate(zip(("home", "away"), sources, strict=False)):
        report[key] = {"name": source} | summary([pair[place] for pair in results])
        if isinstance(teams[place], OutsideTeam):  # we cannot see into another program
            report[key] |= {"decisions": None, "late_cycles": None}
    return report


def _contender(
    held: ExitStack, client: Client, source: str, name: str, options: Options
) -> Contender:
    kind, _, command = source.partition(":")
    if kind in ("team", "player") and command.strip():
        if "{port}" not in command:
            raise SettingError(
                f"{source!r:.200} cannot find the server, whose port changes with each match. "
                "Write {port} where its command takes the port."
            )
        return OutsideTeam(name, command, options["players"], per_player=kind == "player")
    agent: Agent
    if "://" in source:
        agent = brain.connect(source)
    elif Path(source).exists() and source not in client.experts:
        agent = LocalAgent(brain.load(source))
    elif source in client.experts or command:
        agent = brain.open_expert(client, source)
    else:
        raise SettingError(
            f"{source!r:.80} is neither a model file nor an expert ({', '.join(client.experts)}). "
            "See `brain soccer match --help` for the other kinds of team."
        )
    return Team.of(name, held.enter_context(agent), options["players"], **chosen_habits(options))


def _as_text(report: dict[str, Any]) -> str:
    scores = " ".join(f"{m['goals_for']}-{m['goals_against']}" for m in report["matches"])
    lines = [f"Scores: {scores}"]
    for key, team in ((key, report[key]) for key in ("home", "away") if key in report):
        lines += ["", f"{key.title()}: {team['name']}", f"  goals          {team['goals']}"]
        lines += [f"  a match        {_with_interval(team, 'goals_per_match', '.1f')}"]
        if "away" in report:
            lines += [f"  share of all   {_with_interval(team, 'goal_share', '.1%')}"]
            lines += [f"  wins           {team['wins']} of {len(report['matches'])}"]
        if team["decisions"] is not None:
            lines += [
                f"  late cycles    {team['late_cycles']:,} in {team['decisions']:,} decisions"
            ]
    return "\n".join(lines)


def _with_interval(team: dict[str, Any], key: str, form: str) -> str:
    if team[key] is None:
        return "-"
    if team[f"{key}_95"] is None:
        return f"{team[key]:{form}}"
    low, high = team[f"{key}_95"]
    return f"{team[key]:{form}}  (95% interval {low:{form}} to {high:{form}})"
