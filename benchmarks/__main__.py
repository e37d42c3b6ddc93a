"""Every speed benchmark, each in a process of its own, on fresh seeds.

    python -m benchmarks [PART]...

Set BRAIN_DATA to include the readers of soccer logs and bridge records. Run nothing else meanwhile.
"""

import subprocess
import sys

import click

PARTS = (
    "serving.speed",
    "serving.pace",
    "serving.launch",
    "commands",
    "reading",
    "learners",
    "cases",
    "scaling",
    "worlds",
)


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
def main(parts: tuple[str, ...]) -> None:
    failed = []
    for part in parts or PARTS:
        click.secho(f"\n{part}", bold=True)
        if subprocess.run([sys.executable, "-m", f"benchmarks.{part}"]).returncode:
            failed.append(part)
    if failed:
        raise click.ClickException(f"{', '.join(failed)} failed, or missed a target.")


if __name__ == "__main__":
    main()
