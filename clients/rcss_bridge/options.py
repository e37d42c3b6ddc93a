"""Options that `brain play soccer`, `brain record soccer` and `brain soccer match` share."""

from typing import Any

import click

from brain import Options

from .habits import PACES, VERSIONS, VIEWS
from .pitch.server import TEAM_SIZE

FULL_MATCH = 6000


def option(flag: str, about: str, **how: Any) -> click.Option:
    return click.Option([flag], help=about, **how)


def count(flag: str, about: str, least: int, most: int, default: int | None = None) -> click.Option:
    return option(flag, about, type=click.IntRange(least, most), metavar="N", default=default)


def team_options() -> list[click.Option]:
    follows = "[default: the model's, else {}]"
    return [
        count("--players", "Players in a team.", 1, TEAM_SIZE, 1),
        count("--goalie", "The shirt number that joins as the goalie.", 1, TEAM_SIZE),
        count("--protocol", f"The version to speak.  {follows.format(9)}", *_ends(VERSIONS)),
        count("--pace", f"Cycles between decisions.  {follows.format(2)}", *_ends(PACES)),
        option("--view", f"How wide.  {follows.format('normal')}", type=click.Choice(VIEWS)),
    ]


def chosen_habits(options: Options) -> dict[str, Any]:
    """The values of `team_options`, under the names that they have in a meta."""
    return {
        "goalie": options["goalie"],
        "version": options["protocol"],
        "cycles_between_decisions": options["pace"],
        "view": options["view"],
    }


def _ends(allowed: range) -> tuple[int, int]:
    return allowed[0], allowed[-1]
