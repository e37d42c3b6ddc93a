"""From files and folders, in any format that a reader knows, to episodes."""

import logging
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from brain import plugins
from brain.episode import Episode
from brain.errors import SettingError, TraceError
from brain.settings import configure, fields_of, setting_name
from brain.traces.reader import Reader

log = logging.getLogger(__name__)


def read(
    *paths: str | os.PathLike[str], options: Mapping[str, object] | None = None
) -> list[Episode]:
    """The episodes of these files and folders. `options` are those of `--read`."""
    given = {setting_name(key): value for key, value in (options or {}).items()}
    form = given.pop("format", None)
    files: dict[Path, tuple[Path, type[Reader]]] = {}
    for path in map(Path, paths):
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            name = str(form or Path(file.name.lower().removesuffix(".gz")).suffix[1:])
            if file.is_file() and name in plugins.names("reader"):
                files.setdefault(file.resolve(), (file, plugins.load("reader", name)))
    if not files:
        raise TraceError(f"{paths[0]}: holds no traces.")
    episodes: list[Episode] = []
    for kind in dict.fromkeys(kind for _, kind in files.values()):
        known = {key: value for key, value in given.items() if key in fields_of(kind)}
        reader = configure(kind, known, name="--read")
        episodes += reader.read_all([file for file, its in files.values() if its is kind])
    return episodes
