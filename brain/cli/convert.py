from pathlib import Path

import click

from brain.cli import options
from brain.cli.reading import read_traces
from brain.support.phrases import counted
from brain.traces import saving


@click.command("convert")
@options.traces
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(path_type=Path),
    help="A new .jsonl or .csv file; add .gz to compress it.",
)
@options.reading
def command(traces: tuple[Path, ...], output: Path, reading: dict[str, str]) -> None:
    """Write TRACES as one JSON Lines or CSV file, with nothing lost.

    \b
    Example:
      brain convert logs -o logs.jsonl
      brain convert traces -o steps.csv
    """
    saving.check_destination(output)
    episodes = read_traces(traces, reading)
    saving.write(episodes, output)
    steps = sum(len(episode.steps) for episode in episodes)
    click.echo(f"Wrote {output}: {counted(steps, 'step')} in {counted(len(episodes), 'episode')}.")
