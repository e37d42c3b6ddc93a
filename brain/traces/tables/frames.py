"""Data frames as tables, from Python or from Parquet files."""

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
        import pyarrow.parquet
    except ImportError:
        raise TraceError(f'{path}: Parquet needs pyarrow: pip install ".[parquet]"') from None
    try:
        stored = pyarrow.py_buffer(read_bytes(path))
        texts = pyarrow.parquet.read_schema(stored).names  # it passes over those of other kinds
        table = pyarrow.parquet.read_table(stored, read_dictionary=texts)
        frame: pd.DataFrame = _with_vectors_spread(table).to_pandas(split_blocks=True)
        return frame
    except (pyarrow.ArrowException, OSError, ValueError, KeyError, TypeError) as error:
        cause = " ".join(str(error).split())
        raise TraceError(f"{path}: this is no whole Parquet file: {cause:.200}") from None


def _with_vectors_spread(table: Any) -> Any:
    """Lists of one length become columns here, since pandas would make an object of each."""
    from pyarrow import compute, types

    for place in reversed(range(table.num_columns)):
        name, lists = table.column_names[place], table.column(place)
        is_list = types.is_list(lists.type) or types.is_fixed_size_list(lists.type)
        if not is_list or lists.null_count or not types.is_floating(lists.type.value_type):
            continue
        if len(compute.unique(compute.list_value_length(lists))) == 1:
            table = table.remove_column(place)
            vectors = compute.list_flatten(lists).to_numpy().reshape(len(lists), -1)
            for n, part in enumerate(vectors.T):
                table = table.add_column(place + n, f"{name}.{n}", [part])
    return table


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
        yield name, column.to_numpy()  # which gives floats with NaN where numbers are missing
    elif column.dtype == object and any(map(_is_nested, column)):
        cells = np.where(column.isna(), np.array(None), column).tolist()
        yield from columns_of(name, cells, source).items()
    else:
        yield name, Cells.of(column)


def _is_nested(cell: object) -> bool:
    return isinstance(cell, Mapping | list | tuple | np.ndarray)
