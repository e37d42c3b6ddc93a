"""Arguments and options that several commands share."""

import json
from pathlib import Path

import click


def _pairs(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    pairs = {}
    for text in given:
        key, equals, value = text.partition("=")
        if not equals or not key.strip():
            raise click.BadParameter(f"{text!r} is not KEY=VALUE.")
        if key.strip() in pairs:
            raise click.BadParameter(f"{key!r} is given twice. Separate its values with commas.")
        pairs[key.strip()] = value
    return pairs


traces = click.argument("traces", nargs=-1, required=True, type=click.Path(path_type=Path))
reading = click.option(
    "--read",
    "reading",
    multiple=True,
    metavar="KEY=VALUE",
    callback=_pairs,
    help="An option of the traces' reader, such as action=move.",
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
