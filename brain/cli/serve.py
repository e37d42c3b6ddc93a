import logging
from pathlib import Path

import click

from brain.server import serve
from brain.serving.addresses import DEFAULT_ADDRESS
from brain.serving.models import default_name
from brain.serving.protocol import Limits


def _named(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    models = {}
    for text in given:
        name, equals, source = text.partition("=")
        if not (equals and name and Path(name).name == name) or Path(text).exists():
            name, source = default_name(text), text
        if name in models:
            raise click.BadParameter(f"two models are named {name!r}. Name each as NAME=MODEL.")
        models[name] = source
    return models


class _Timestamps(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        return f"{self.formatTime(record, '%Y-%m-%d %H:%M:%S')} {prefix}{record.getMessage()}"


@click.command("serve")
@click.option(
    "--model",
    "models",
    multiple=True,
    metavar="[NAME=]MODEL",
    callback=_named,
    help="A model file, or your own package.module:object. Of several, the first is the default.",
)
@click.option("--bind", default=DEFAULT_ADDRESS, help="Where to listen. Port 0 is any free port.")
@click.option("--record", type=Path, metavar="DIR", help="Write every step to a trace here.")
@click.option("--keys", type=Path, metavar="DIR", help="The server's folder from `brain keys`.")
@click.option("--insecure", is_flag=True, help="Listen beyond this computer without keys.")
@click.option(
    "--max-message-mb",
    type=click.IntRange(1, 1024),
    default=Limits.message_bytes // 2**20,
    help="The largest request.",
)
@click.option(
    "--max-episodes",
    type=click.IntRange(1, 10**9),
    default=Limits.episodes,
    help="The most episodes at once.",
)
@click.option(
    "--idle-seconds",
    type=click.FloatRange(0, min_open=True),
    default=Limits.idle_seconds,
    help="How long a silent episode is kept.",
)
def command(
    models: dict[str, str],
    bind: str,
    record: Path | None,
    keys: Path | None,
    insecure: bool,
    max_message_mb: int,
    max_episodes: int,
    idle_seconds: float,
) -> None:
    """Serve models over ZeroMQ, until Ctrl-C.

    Replace a model's file, and new episodes use the new model. Without a model, only record.

    \b
    Example:
      brain serve --model krislet.pkl --record out
      brain serve --model red=a.brain --model blue=b.brain
      brain serve --model my_game.experts:cautious
    """
    handler = logging.StreamHandler()
    handler.setFormatter(_Timestamps())
    logging.getLogger("brain").handlers = [handler]
    serve(
        models,
        bind=bind,
        record=record,
        keys=keys,
        insecure=insecure,
        limits=Limits(max_message_mb * 2**20, max_episodes, idle_seconds),
        ready=lambda address: click.echo(f"Listening on {address}"),
    )
