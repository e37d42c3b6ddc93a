from pathlib import Path

import click

from brain.export.source import export_source
from brain.storage import modelfile


@click.command("export")
@click.argument("path", metavar="MODEL", type=click.Path(path_type=Path))
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(path_type=Path),
    help="A .py, .js, .mjs or .cs file.",
)
def command(path: Path, output: Path) -> None:
    """Write MODEL as Python, JavaScript or C# that needs no library.

    \b
    Example:
      brain export krislet.brain -o krislet.py
      brain export guard.brain -o Assets/Clone.cs
    """
    export_source(modelfile.load(path), output)
    click.echo(f"Wrote {output}.")
