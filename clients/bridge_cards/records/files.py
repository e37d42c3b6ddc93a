"""The boards and records of files that a command is given."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import brain
from brain import TraceError

from ..game import Board
from .episodes import SeatSteps
from .lin import LinReader
from .pbn import PbnReader
from .record import Record


def boards_in(path: Path) -> list[Board]:
    """Each deal of one file once, played or not."""
    reader = LinReader() if ".lin" in path.name.lower()[-7:] else PbnReader()
    boards: dict[str, Board] = {}
    for _, _, record in reader.records([path], unplayed=True):
        boards.setdefault(record.board.key, record.board)
    return list(boards.values())


def records_in(paths: Sequence[Path], filters: Mapping[str, object]) -> list[Record]:
    """The boards with card play that pass the reader's filters, in files or folders."""
    records = []
    for episode in brain.read(*paths, options={**filters, "phase": "play", "role": "declarer"}):
        if not isinstance(episode.steps, SeatSteps):
            raise TraceError(f"{episode.source} is not PBN or LIN. Give records of whole deals.")
        records.append(episode.steps.record)
    return records
