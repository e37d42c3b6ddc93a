"""`brain bridge paper` and `brain bridge double-dummy`."""

import json
import logging
from pathlib import Path
from random import Random

import click
from rich.console import Console
from rich.table import Table

import brain
from brain import LocalAgent, Outcome

from ..records.files import records_in
from . import dds
from . import paper as sibl
from .double_dummy import declarer_losses, recorded_losses

_MADE_3NT = {"contract": "3NT", "made": True}

_records = click.argument("records", nargs=-1, required=True, type=click.Path(path_type=Path))
_seed = click.option("--seed", type=click.IntRange(0), default=0, help="The seed of all chance.")
_as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


@click.command()
@_records
@click.option("--trials", type=click.IntRange(1, 1000), default=10, help="Of three folds each.")
@click.option("--curve", is_flag=True, help="Go on to the learning curve, up to all the deals.")
@click.option(
    "--test",
    multiple=True,
    type=click.Path(path_type=Path),
    help="Records to test the curve on; may be repeated.  [default: a fifth of the deals]",
)
@_seed
@_as_json
def paper(
    records: tuple[Path, ...],
    trials: int,
    curve: bool,
    test: tuple[Path, ...],
    seed: int,
    as_json: bool,
) -> None:
    """Repeat Epstein and Shih's SIBL experiment on the made 3NT deals of PBN or LIN RECORDS.

    \b
    Example:
      brain bridge paper championships --curve
    """
    training = records_in(records, _MADE_3NT)
    testing = records_in(test, _MADE_3NT) if test else sibl.held_out(training, seed)
    # Rare cards are bound to be rare in 16 deals, and each of hundreds of fits would say so.
    logging.getLogger("brain.training").setLevel(logging.ERROR)
    first = sibl.experiment(training, trials, seed)
    points = sibl.curve(training, testing, seed) if curve or test else []
    if as_json:
        click.echo(json.dumps({"experiment": first, "curve": points}, indent=2))
        return
    _show(f"Three folds, {trials} trials", [first])
    if points:
        _show(f"Learning curve, tested on {len(testing):,} other boards", points)


def _show(title: str, points: list[Outcome]) -> None:
    click.echo(f"{title}: agreement on all plays / on unforced plays")
    table = Table("deals", *(f"{point['deals']:,}" for point in points), box=None, pad_edge=False)
    table.add_row("decisions a deal", *(f"{point['decisions_a_deal']:.1f}" for point in points))
    for name in points[0]["selectors"]:
        scores = (point["selectors"][name] for point in points)
        table.add_row(name, *("{all:.3f} / {unforced:.3f}".format(**each) for each in scores))
    Console(width=200).print(table, "")


@click.command("double-dummy")
@_records
@click.option(
    "--model",
    metavar="MODEL",
    help="Let it declare each contract against perfect defence.  [default: judge the record]",
)
@click.option("--contract", metavar="BIDS", default="", help="Only these, such as 3NT or 4H,4S.")
@click.option("--deals", type=click.IntRange(1), default=500, help="The most deals to draw.")
@_seed
@_as_json
def double_dummy(
    records: tuple[Path, ...],
    model: str | None,
    contract: str,
    deals: int,
    seed: int,
    as_json: bool,
) -> None:
    """Count the tricks lost against double-dummy play, in the deals of PBN or LIN RECORDS.

    \b
    Example:
      brain bridge double-dummy played.pbn
      brain bridge double-dummy championships --model clone.brain --contract 3NT
    """
    dds.library()  # if it is missing, say so before a long reading
    agent = None if model is None else LocalAgent(brain.open_policy(model))
    found = records_in(records, {"contract": contract} if contract else {})
    Random(seed).shuffle(found)
    drawn = list({record.board.key: record for record in found}.values())[:deals]
    report = recorded_losses(drawn) if agent is None else declarer_losses(agent, drawn)
    if as_json:
        click.echo(json.dumps(report, indent=2))
        return
    for name, value in report.items():
        shown = "-" if value is None else f"{value:.2f}" if isinstance(value, float) else value
        click.echo(f"{name.replace('_', ' '):22}  {shown}")
