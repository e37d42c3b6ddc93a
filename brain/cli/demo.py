"""The demo runs the very commands that a user would, each as a process of its own."""

import json
import shlex
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import click

from brain.core.errors import BrainError


@click.command("demo")
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path, file_okay=False),
    default="brain-demo",
    help="The folder to work in. If it is in use, a number is added.",
)
def command(output: Path) -> None:
    """Record a soccer expert, train a clone, serve it, and let the two play.

    \b
    Example:
      brain demo
    """
    folder = _new_folder(output)
    click.echo(f"Working in {folder}.")

    _heading("Watch Krislet play soccer")
    _run("record soccer --expert krislet -o traces", folder)

    _heading("Learn to act like it")
    _run("train traces -o krislet.pkl", folder)
    _run("explain krislet.pkl", folder)

    _heading("Serve the clone over ZeroMQ, and let it meet its teacher")
    with _serving(
        "serve --model krislet.pkl --record match --bind tcp://127.0.0.1:0", folder
    ) as at:
        match = f"play soccer --connect {at} --opponent krislet --matches 4 --json"
        printed = _run(match, folder, echo=False)
    score = json.loads(printed)
    click.secho(f"Clone {score['goals_for']} - {score['goals_against']} Krislet", bold=True)

    _heading("Watch the match")
    _run("view match -o replay.html", folder)


def _new_folder(wanted: Path) -> Path:
    numbered = (Path(f"{wanted.resolve()}-{number}") for number in count(2))
    folder = wanted
    while folder.exists() and any(folder.iterdir()):
        folder = next(numbered)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _heading(text: str) -> None:
    click.secho(f"\n{text}", bold=True)


def _start(arguments: str, folder: Path) -> subprocess.Popen[str]:
    click.secho(f"$ brain {arguments}", fg="cyan")
    program = [sys.executable, "-m", "brain", *shlex.split(arguments)]
    return subprocess.Popen(program, cwd=folder, stdout=subprocess.PIPE, text=True)


def _run(arguments: str, folder: Path, *, echo: bool = True) -> str:
    with _start(arguments, folder) as process:
        printed, _ = process.communicate()
    if process.returncode:
        raise BrainError(f"the demo stopped, since `brain {arguments}` failed.")
    if echo:
        click.echo(printed, nl=False)
    return printed


@contextmanager
def _serving(arguments: str, folder: Path) -> Iterator[str]:
    """The address of a server, which is stopped afterwards."""
    with _start(arguments, folder) as server:
        try:
            listening = next(iter(server.stdout or ()), "")
            if not listening:
                raise BrainError("the demo stopped, since the server did not start.")
            click.echo(listening, nl=False)
            yield listening.split()[-1]
        finally:
            server.terminate()
