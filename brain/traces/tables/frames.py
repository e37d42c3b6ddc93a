"""Data frames as tables, from Python or from Parquet files."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from brain.core.episode import Episode
from brain.core.errors import TraceError
from brain.traces.nested import columns_of
from brain.traces.reader import Reader, read_bytes
from brain.traces.tables.header import column_names, table_columns
from brain.traces.tables.options import Options
from brain.traces.tables.steps import episodes_in
from brain.traces.tables.table import Cells, Raw, Table


@dataclass(frozen=True)
class FrameReader(Options, Reader):
    def read(self, path: Path) -> Iterable[Episode]:
        return self.read_all([path])

    def read_all(self, paths: Sequence[Path]) -> Iterable[Episode]:
        return self.episodes({str(path): _load(path) for path in paths})

    def episodes(self, frames: Mapping[str, object]) -> list[Episode]:
        tables = [_table(frame, source, self) for source, frame in frames.items()]
        return list(episodes_in(tables, self))


def _load(path: Path) -> pd.DataFrame:
    try:
        import pyarrow
    except ImportError:
        raise TraceError(f'{path}: Parquet needs pyarrow: pip install ".[parquet]"') from None
    try:
        return pd.read_parquet(io.BytesIO(read_bytes(path)), "pyarrow")
    except (pyarrow.ArrowException, OSError, ValueError, KeyError, TypeError) as error:
        cause = " ".join(str(error).split())
        raise TraceError(f"{path}: this is no whole Parquet file: {cause:.200}") from None


def _table(frame: object, source: str, options: Options) -> Table:
    if not isinstance(frame, pd.DataFrame):
        raise TraceError(
            f"a {type(frame).__name__} cannot be read. Give files, folders, data frames, or maps "
            'like {"observations": ..., "actions": ...}, each as an argument of its own.'
        )
    if frame.empty:
        raise TraceError(f"{source} holds no steps.")
    levels = [name for name in frame.index.names if str(name).casefold() == "episode"]
    whole = frame.reset_index(levels) if levels and levels[0] not in frame else frame
    parts = [part for name, column in whole.items() for part in _parts(name, column, source)]
    header = None if isinstance(whole.columns, pd.RangeIndex) else [name for name, _ in parts]
    names = column_names(header, len(parts), source, options.columns)
    columns = table_columns(names, [raw for _, raw in parts], source)
    return Table(columns, {source: len(frame)}, lambda row: f"{source}, row {frame.index[row]}")


def _parts(label: object, column: pd.Series[Any], source: str) -> Iterator[tuple[str, Raw]]:
    """A column of lists, arrays or maps becomes several, named as a live percept's would be."""
    name = ".".join(filter(None, map(str, label))) if isinstance(label, tuple) else str(label)
    if column.dtype.kind in "iufb" and not (column.dtype.kind == "b" and column.hasnans):
        is_float = column.dtype.kind == "f" or column.hasnans
        numbers = column.to_numpy(np.float64, na_value=np.nan) if is_float else column.to_numpy()
        yield name, numbers.copy()
    elif column.dtype == object and any(map(_is_nested, column)):
        yield from columns_of(name, column.where(column.notna(), None).tolist(), source).items()
    else:
        yield name, Cells.of(column)


def _is_nested(cell: object) -> bool:
    return isinstance(cell, Mapping | list | tuple | np.ndarray)
