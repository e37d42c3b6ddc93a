"""Whole episodes, written to a new file."""

import gzip
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import islice
from pathlib import Path

import msgspec

from brain.core.episode import Episode
from brain.core.errors import TraceError
from brain.support.progress import track
from brain.support.whole_file import whole_file
from brain.traces.episode_lines import episode_fields, lines_of
from brain.traces.files import suffix_of
from brain.traces.line import FORMAT_VERSION
from brain.traces.tables.writer import as_table

_LINES_AT_ONCE = 1000


def write(episodes: Iterable[Episode], path: str | os.PathLike[str]) -> None:
    """Write a `.jsonl` or `.csv` trace, gzipped if it ends in `.gz`, whole or not at all."""
    path = Path(path)
    check_destination(path)
    named = _named_apart([episode for episode in episodes if len(episode.steps)])
    is_packed = path.suffix.lower() == ".gz"
    try:
        with (
            whole_file(path, replace=False) as plain,
            gzip.GzipFile("", "wb", 6, plain) if is_packed else nullcontext(plain) as file,
        ):
            file.writelines([as_table(named)] if suffix_of(path) == "csv" else _as_lines(named))
    except OSError as error:
        raise TraceError(f"{path}: cannot write the trace: {error.strerror}.") from error
    except (TypeError, UnicodeError) as error:
        raise TraceError(f"{path}: a step cannot be written as JSON: {error}.") from error


def check_destination(path: Path) -> None:
    if suffix_of(path) not in ("jsonl", "ndjson", "csv"):
        raise TraceError(f"{path}: end the name in .jsonl or .csv, and .gz after that to compress.")
    if path.exists():
        raise TraceError(f"{path} exists, and no trace is ever overwritten. Name another file.")


def _named_apart(episodes: Sequence[Episode]) -> list[Episode]:
    """Names are local to a file, so those that meet here get their file's name in front."""
    uses = Counter(episode.name for episode in episodes)
    runs = Counter(episode.run for episode in episodes)
    taken, numbers = {name for name, count in uses.items() if count == 1}, Counter[str]()
    named = []
    for episode in episodes:
        name = episode.name
        if uses[name] > 1 or (not name and len(episodes) > 1):
            stem = Path(episode.source).name.partition(".")[0]
            name = wanted = "/".join(filter(None, [stem, name])) or "episode"
            while name in taken:
                numbers[wanted] += 1
                name = f"{wanted}-{numbers[wanted] + 1}"
            taken.add(name)
        named.append(replace(episode, name=name, run=episode.run if runs[episode.run] == 1 else ""))
    return named


def _as_lines(episodes: Sequence[Episode]) -> Iterator[bytes]:
    encode = msgspec.json.Encoder().encode_lines
    for episode in track(episodes, "Writing"):
        heading = {"version": FORMAT_VERSION, "episode": episode.name}
        heading |= {"run": episode.run} if episode.run else {}
        lines = ({**heading, "step": n, **line} for n, line in enumerate(lines_of(episode)))
        yield encode([next(lines) | episode_fields(episode)])
        while some := list(islice(lines, _LINES_AT_ONCE)):
            yield encode(some)
