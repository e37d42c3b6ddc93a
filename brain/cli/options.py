"""Arguments and options that several commands share."""

import json
from pathlib import Path

import click


def _pairs(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    """A key that is given again adds to its list, as a comma would."""
    pairs: dict[str, list[str]] = {}
    for text in given:
        key, equals, value = text.partition("=")
        if not equals or not key.strip():
            raise click.BadParameter(f"{text!r} is not KEY=VALUE.")
        pairs.setdefault(key.strip(), []).append(value)
    return {key: ",".join(values) for key, values in pairs.items()}


traces = click.argument("traces", nargs=-1, required=True, type=click.Path(path_type=Path))
reading = click.option(
    "--read",
    "reading",
    multiple=True,
    metavar="KEY=VALUE",
    callback=_pairs,
    help="An option of the traces' reader. For a table: action=COLUMN, episode=COLUMN, "
    "params=A,B, ignore=A,B, columns=A,B,C, codes=1:up,2:down.",
)
settings = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="KEY=VALUE",
    callback=_pairs,
    help="A setting of the learner; `brain learners` lists them.",
)
seed = click.option(
    "--seed", type=click.IntRange(0, 2**31 - 1), default=0, help="The seed of all chance."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def print_json(result: object) -> None:
    click.echo(json.dumps(result, indent=2, allow_nan=False))
