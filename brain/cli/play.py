from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import click

from brain.cli import games, options
from brain.cli.record import recorded
from brain.playing.comparison import compare
from brain.playing.corrections import CorrectedAgent
from brain.playing.experts import KEYBOARD, open_model
from brain.playing.keyboard import play_until_quit
from brain.runtime.client import Client
from brain.runtime.listening import ListenedAgent
from brain.serving.addresses import DEFAULT_ADDRESS


def _command_for(name: str, client: Client) -> click.Command:
    @click.command(name)
    @click.option(
        "--connect",
        metavar="ADDRESS",
        help=f"Ask a running `brain serve`.  [default: {DEFAULT_ADDRESS}]",
    )
    @click.option("--name", "served", metavar="NAME", help="Which of the server's models to ask.")
    @click.option("--keys", type=Path, metavar="DIR", help="A client's folder from `brain keys`.")
    @click.option("--model", metavar="MODEL", help="Play a model file or package.module:object.")
    @games.expert_option(client, "--expert", "Let an expert play")
    @click.option(
        "--compare",
        "rival",
        metavar="EXPERT",
        help="Show where play first differs from this expert's, and how both do.",
    )
    @click.option(
        "--correct-with",
        "teacher",
        metavar="EXPERT",
        help="Record what this expert would have done at each step, to train on.",
    )
    @click.option(
        "--record",
        metavar="DIR",
        type=click.Path(path_type=Path),
        help="Keep the steps in a new trace in this folder.",
    )
    @click.option("--watch", is_flag=True, help="Show the game live in a browser.")
    @click.option(
        "--seed",
        type=click.IntRange(0, 2**31 - 1),
        default=1,
        help="The seed of all chance. Recording defaults to 0, so a clone meets new games here.",
    )
    @options.as_json
    def play(
        connect: str | None,
        served: str | None,
        keys: Path | None,
        model: str | None,
        expert: str | None,
        rival: str | None,
        teacher: str | None,
        record: Path | None,
        watch: bool,
        seed: int,
        as_json: bool,
        **own: Any,
    ) -> None:
        if sum(source is not None for source in (connect or served or keys, model, expert)) > 1:
            raise click.UsageError(
                "Give only one of --connect (with its --name and --keys), --model and --expert."
            )
        if teacher is not None and record is None:
            raise click.UsageError("--correct-with needs --record DIR to keep the corrections.")
        if rival is not None and KEYBOARD in (rival, expert, teacher):
            raise click.UsageError("--compare plays twice, so it cannot go with the keyboard.")
        with ExitStack() as held:
            if expert is not None:
                agent = games.hold_expert(held, client, expert)
            elif model is not None:
                agent = open_model(model)
            else:
                from brain.serving import caller

                address = connect or DEFAULT_ADDRESS
                agent = held.enter_context(caller.connect(address, model=served, keys=keys))
            if record is not None:
                agent = recorded(held, agent, record)
            view = None
            if watch:
                from brain.reports import live_view

                view = held.enter_context(closing(live_view.watch(name)))
                if rival is None:
                    agent = ListenedAgent(agent, view)
            if teacher is not None:
                agent = CorrectedAgent(agent, games.hold_expert(held, client, teacher))
            if rival is None:
                outcome = play_until_quit(client, agent, own, seed)
            else:
                judge = games.hold_expert(held, client, rival)
                outcome = compare(client, agent, judge, own, seed=seed, listener=view)
            if view is not None:
                view.show_outcome(outcome)
            games.print_outcome(outcome, as_json)  # before the live view waits for its browser

    examples = [
        f"brain play {name} --connect {DEFAULT_ADDRESS}",
        f"brain play {name} --model clone.brain --compare {games.some_expert(client)}",
    ]
    return games.finished(play, client, client.options("play"), examples)


command = games.ClientCommands(
    "play",
    _command_for,
    """Play a game with a served model, a model file or an expert.

    A game of your own needs no client here: it can ask `brain serve` directly, through
    brain.connect() in Python or a ZeroMQ socket in any language.

    \b
    Example:
      brain play soccer --server 127.0.0.1:6000
      brain play vacuum --model zigzag.brain --compare zigzag
    """,
)
