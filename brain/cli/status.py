from contextlib import closing
from datetime import timedelta
from pathlib import Path

import click

from brain.cli import options
from brain.serving.addresses import DEFAULT_ADDRESS
from brain.serving.link import FINDING_SECONDS, Link
from brain.serving.protocol import Message


@click.command("status")
@click.option("--connect", "address", default=DEFAULT_ADDRESS, help="The server's address.")
@click.option("--keys", type=Path, metavar="DIR", help="A client's folder from `brain keys`.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    default=FINDING_SECONDS,
    help="Seconds to wait for an answer.",
)
@options.as_json
def command(address: str, keys: Path | None, timeout: float, as_json: bool) -> None:
    """Show a running server's rate, latency, episodes and errors.

    \b
    Example:
      brain status --connect tcp://127.0.0.1:5555
    """
    with closing(Link(address, keys)) as link:
        stats = link.call({"op": "stats"}, timeout)
    if "latency_ms" not in stats:
        raise link.stranger()
    if as_json:
        options.print_json(stats)
    else:
        for label, text in _rows(link.address, stats).items():
            click.echo(f"{label:<10}{text}")


def _rows(address: str, stats: Message) -> dict[str, str]:
    uptime = timedelta(seconds=round(stats["uptime_seconds"]))
    models = [
        f"{name} ({about['learner'] or 'Python code'}, {about['checksum']:.12})"
        for name, about in stats["models"].items()
    ]
    return {
        "Server": f"{address}, up {uptime}{', recording' if stats['recording'] else ''}",
        "Models": ", ".join(models) or "none",
        "Rate": f"{stats['requests_per_second']:,.1f} requests and "
        f"{stats['steps_per_second']:,.1f} steps a second",
        "Latency": ", ".join(f"{name} {ms:.3f} ms" for name, ms in stats["latency_ms"].items()),
        "Totals": _counts({k: stats[k] for k in ("requests", "steps", "repeats", "undelivered")}),
        "Episodes": _counts(stats["episodes"]),
        "Errors": _counts(stats["errors"]) or "none",
        "Unseen": _counts(stats.get("unseen", {})) or "none",
    }


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())
