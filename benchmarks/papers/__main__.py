import logging
from collections.abc import Iterable
from pathlib import Path

import click

from benchmarks.papers.measuring import TOLERANCE, Bench, Cell
from benchmarks.papers.tables import TABLES, Row, Table
from benchmarks.papers.traces import SOURCES
from brain import BrainError, plugins
from brain.cli.console import report_to_stderr


@click.command()
@click.argument(
    "folder", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option(
    "--table", "numbers", multiple=True, type=click.Choice(list(TABLES)), help="Only this table."
)
@click.option("--also", multiple=True, metavar="LEARNER", help="Add this learner to every table.")
@click.option("--jobs", type=click.IntRange(1), help="Processes for the folds; by default, all.")
def main(
    folder: Path | None, numbers: tuple[str, ...], also: tuple[str, ...], jobs: int | None
) -> None:
    """Reproduce the tables of Gunaratne 2018, as Markdown.

    FOLDER holds the authors' data, laid out as docs/papers.md says. Without it, or for whatever
    it lacks, our own experts play our own worlds.

    \b
    Example:
      python -m benchmarks.papers --table 6.6 --table 6.7 --also auto
    """
    if folder and not any(source.path(folder) for source in SOURCES.values()):
        raise click.ClickException(
            f"{folder} holds none of the authors' data, such as vacuum/zigzag. "
            "Lay it out as docs/papers.md says, or name no folder."
        )
    bench = Bench(folder, jobs)
    try:
        extra = [Row(name) for name in also if plugins.learner(name)]
        click.echo(f"Ours ±deviation (the thesis). Bold is more than {TOLERANCE} below the thesis.")
        cells = [cell for n in numbers or TABLES for cell in _show(n, TABLES[n], extra, bench)]
    except BrainError as error:
        raise click.ClickException(str(error)) from error
    met = [not cell.falls_short for cell in cells if cell.thesis is not None]
    click.echo(f"\n{sum(met)} of {len(met)} figures are within {TOLERANCE} of the thesis or above.")
    click.echo("For the experiment of Epstein and Shih, run `brain bridge paper`.")


def _show(number: str, table: Table, extra: list[Row], bench: Bench) -> list[Cell]:
    sources = [SOURCES[name] for name in dict.fromkeys(column.traces for column in table.columns)]
    origins = (source.folder if source.path(bench.data) else "generated" for source in sources)
    click.echo(f"\n### Table {number}: {table.title}\n")
    click.echo(f"Traces: {', '.join(dict.fromkeys(origins))}.\n")
    click.echo(_line(["learner", *(column.title for column in table.columns)]))
    click.echo(_line(["---"] * (1 + len(table.columns))))
    cells = []
    for row in [*table.rows, *extra]:
        own = bench.cells(row, table.columns)
        click.echo(_line([f"`{row.title}`", *own]))
        cells += own
    return cells


def _line(cells: Iterable[object]) -> str:
    return f"| {' | '.join(map(str, cells))} |"


if __name__ == "__main__":
    report_to_stderr()
    logging.getLogger("brain").setLevel(logging.ERROR)  # advice on recording is of no use here
    main()
