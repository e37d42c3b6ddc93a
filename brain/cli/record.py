import logging
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from brain.cli import games, options
from brain.playing.keyboard import play_until_quit
from brain.runtime.agent import Agent
from brain.runtime.client import Client
from brain.runtime.listening import ListenedAgent
from brain.runtime.local import LocalAgent
from brain.traces.writer import TraceWriter

log = logging.getLogger(__name__)


def recorded(held: ExitStack, agent: Agent, folder: Path) -> Agent:
    """The agent, with its steps written to a new trace that is named however play ends."""
    writer = TraceWriter(folder)
    held.callback(_close_and_tell, writer)
    return ListenedAgent(agent, writer)


def _close_and_tell(writer: TraceWriter) -> None:
    writer.close()
    if writer.path.exists():
        log.info("Recorded %s", writer.path)


def _command_for(name: str, client: Client) -> click.Command:
    @click.command(name)
    @games.expert_option(client, "--expert", "Who plays")
    @click.option(
        "-o",
        "--output",
        required=True,
        metavar="DIR",
        type=click.Path(path_type=Path),
        help="The folder in which to make a new trace.",
    )
    @click.option(
        "--seed",
        type=click.IntRange(0, 2**31 - 1),
        help="The seed of all chance.  [default: 0, and a new one for each further trace in DIR]",
    )
    @options.as_json
    def record(
        expert: str | None, output: Path, seed: int | None, as_json: bool, **own: Any
    ) -> None:
        if seed is None:  # even, so that it is never the seed with which `play` tries the clone
            seed = 2 * len(list(output.glob("*.jsonl")))
        with ExitStack() as held:
            if expert is None:
                agent = recorded(held, LocalAgent(by="expert"), output)
                outcome = client.overhear(agent, own, seed=seed)
            else:
                agent = recorded(held, games.hold_expert(held, client, expert), output)
                outcome = play_until_quit(client, agent, own, seed)
        games.print_outcome(outcome, as_json)

    example = f"brain record {name} --expert {games.some_expert(client)} -o traces"
    return games.finished(record, client, client.options("record"), [example])


command = games.ClientCommands(
    "record",
    _command_for,
    """Record an expert's traces.

    \b
    Example:
      brain record soccer --expert krislet -o traces
      brain record vacuum --expert keyboard -o mine
    """,
)
