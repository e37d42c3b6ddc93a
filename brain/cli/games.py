"""What `play`, `record` and `correct` share: a subcommand for each registered client."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any

import click

from brain import plugins
from brain.cli import options
from brain.playing.experts import KEYBOARD, expert_choices, open_expert
from brain.reports.outcome import outcome_text
from brain.runtime.agent import Agent
from brain.runtime.client import Client, Outcome
from brain.support import progress


class ClientCommands(click.Group):
    """Loads a client only when it is named, and has `build` make its command."""

    def __init__(self, name: str, build: Callable[[str, Client], click.Command], about: str):
        super().__init__(
            name, help=about, options_metavar="", subcommand_metavar="CLIENT [OPTIONS]"
        )
        self._build = build

    def list_commands(self, ctx: click.Context) -> list[str]:
        return plugins.names("client")

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Clients"):
            formatter.write_text(", ".join(self.list_commands(ctx)))
            formatter.write_text(f"Each has its own options: {ctx.command_path} CLIENT --help")

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        return self._build(cmd_name, plugins.load("client", cmd_name)())

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0].startswith("-") and args[0] not in ctx.help_option_names:
            ctx.fail(f"Name the client before its options: {', '.join(self.list_commands(ctx))}.")
        return super().parse_args(ctx, args)


def finished(
    command: click.Command, client: Client, own: Sequence[click.Option], examples: Sequence[str]
) -> click.Command:
    """The command with the client's own options, its summary and examples."""
    command.params.extend(own)
    listed = "\n".join(f"  {example}" for example in examples)
    command.help = f"{client.summary}\n\n\b\nExample:\n{listed}"
    return command


def some_expert(client: Client) -> str:
    return next(iter(client.experts), "package.module:object")


def expert_option(client: Client, flag: str, about: str, **how: Any) -> Callable[[Any], Any]:
    return click.option(flag, metavar="EXPERT", help=f"{about}: {expert_choices(client)}.", **how)


def hold_expert(held: ExitStack, client: Client, name: str) -> Agent:
    if name == KEYBOARD:
        progress.display.set(None)  # a bar would draw over the game
    return held.enter_context(open_expert(client, name))


def print_outcome(outcome: Outcome, as_json: bool) -> None:
    if as_json:
        options.print_json(outcome)
    else:
        click.echo(outcome_text(outcome))
