from pathlib import Path

import click

from brain.cli import options
from brain.cli.console import show
from brain.cli.reading import read_traces
from brain.reports import inspection


@click.command("inspect")
@options.traces
@options.reading
@options.as_json
def command(traces: tuple[Path, ...], reading: dict[str, str], as_json: bool) -> None:
    """Describe TRACES: episodes, features, actions, and whether the expert needs memory.

    \b
    Example:
      brain inspect traces
      brain inspect moves.csv --read action=move --read ignore=time --json
    """
    found = inspection.inspect(read_traces(traces, reading))
    if as_json:
        options.print_json(found)
    else:
        show(*inspection.tables(found))
