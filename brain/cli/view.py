from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from brain import plugins
from brain.cli import options
from brain.cli.reading import read_traces
from brain.core.episode import Episode
from brain.core.errors import SettingError
from brain.reports import saving
from brain.reports.replay_page import replay_page
from brain.runtime.sources import open_policy
from brain.support.phrases import counted, some_of


@click.command("view")
@options.traces
@click.option("--model", help="Mark where this model, or package.module:object, disagrees.")
@click.option(
    "--episode",
    "wanted",
    multiple=True,
    metavar="NAME",
    help="Only this episode, by its name or else its place from 0; may be repeated.",
)
@click.option("--client", help="Draw with this client, if the trace does not name its own.")
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    help="The page.  [default: the trace's name with .html, here]",
)
@options.reading
def command(
    traces: tuple[Path, ...],
    model: str | None,
    wanted: tuple[str, ...],
    client: str | None,
    output: Path | None,
    reading: dict[str, str],
) -> None:
    """Write one self-contained web page that replays TRACES.

    \b
    Example:
      brain view traces
      brain view match.jsonl --model krislet.pkl -o replay.html
    """
    name = traces[0].resolve().name
    output = output or Path(f"{name.partition('.')[0] or 'replay'}.html")
    saving.check_page_destination(output, "-o")
    policy = open_policy(model) if model else None
    episodes = read_traces(traces, reading)
    chosen = [episode for each in wanted for episode in _called(each, episodes)]
    page = replay_page(_drawn_by(client, chosen or episodes), policy, title=name)
    saving.save(page, output)
    click.echo(f"Wrote {output}. Open {output.resolve().as_uri()}")


def _drawn_by(client: str | None, episodes: list[Episode]) -> list[Episode]:
    if client is None:
        return episodes
    plugins.load("client", client)  # a misspelt name is an error
    return [replace(episode, meta={**episode.meta, "client": client}) for episode in episodes]


def _called(name: str, episodes: Sequence[Episode]) -> list[Episode]:
    if named := [episode for episode in episodes if episode.name == name]:
        return named
    if name.isdecimal() and int(name) < len(episodes):
        return [episodes[int(name)]]
    names = some_of(episode.name or place for place, episode in enumerate(episodes))
    raise SettingError(
        f"there is no episode {name!r} among {counted(len(episodes), 'episode')}: {names}."
    )
