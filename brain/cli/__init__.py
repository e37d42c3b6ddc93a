"""The `brain` command. Commands parse, call the API and print."""

import io
import sys
from importlib import import_module

import click

from brain import __version__
from brain.core.errors import BrainError

# Each is `command` in the module of its name. Listing them here keeps --help from importing any.
COMMANDS = {
    "demo": "See the whole story: record, train, serve and play.",
    "record": "Record an expert's traces.",
    "inspect": "Describe what traces hold.",
    "convert": "Write traces as JSON Lines or CSV.",
    "train": "Train a model on traces.",
    "evaluate": "Measure learners, or a model, on traces.",
    "learners": "List the learners and their settings.",
    "explain": "Show what a model has learned.",
    "export": "Write a model as Python, JavaScript or C#.",
    "view": "Replay an episode in a web page.",
    "serve": "Serve a model over ZeroMQ.",
    "status": "Show how a running server is doing.",
    "keys": "Make keys for serving beyond this computer.",
    "play": "Play a game with a model or an expert.",
    "correct": "Improve a clone in rounds of an expert's corrections.",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(COMMANDS.items())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in COMMANDS:
            command: click.Command = import_module(f"brain.cli.{cmd_name}").command
            return command
        from brain import plugins

        if cmd_name not in plugins.names("client"):
            return None
        client = plugins.load("client", cmd_name)()
        return click.Group(cmd_name, client.commands(), help=client.summary)


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
    epilog="A game may have commands of its own: brain CLIENT --help",
)
@click.version_option(__version__, prog_name="brain")
def brain() -> None:
    """Watch an expert, learn to act like it, and play in its place.

    \b
    Example:
      brain record vacuum --expert zigzag -o traces
      brain train traces -o zigzag.brain
      brain play vacuum --model zigzag.brain
    """
    from brain.cli.console import report_to_stderr

    report_to_stderr()


def main() -> None:
    """Run a command. A user's mistake ends in one line, never a traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # names may hold what the terminal cannot show
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        sys.exit(brain.main(prog_name="brain", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        _stop(error.format_message(), 2)
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "brain"
        message = error.format_message()
        stop = "" if message.endswith((".", "?", "?)")) else "."
        _fail(f"{message}{stop} See `{command} --help`.", 2)
    except click.ClickException as error:
        _fail(error.format_message())
    except BrainError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}." if error.filename else str(error))
    except click.Abort:
        _stop("Stopped.", 130)


def _fail(message: str, code: int = 1) -> None:
    _stop(f"Error: {' '.join(message.split())}", code)


def _stop(message: str, code: int) -> None:
    click.echo(message, err=True)
    sys.exit(code)
