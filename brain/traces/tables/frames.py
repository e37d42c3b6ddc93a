"""A pandas data frame as a grid."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from brain.core.errors import SchemaError, TraceError
from brain.core.percept import flatten
from brain.traces.tables.grid import Cells, Grid, Raw


def grid_of_frame(frame: object, number: int) -> Grid:
    source = f"data frame {number}"
    if not isinstance(frame, pd.DataFrame):
        raise TraceError(
            f"a {type(frame).__name__} cannot be read. Give files, folders or pandas data frames, "
            "each as an argument of its own."
        )
    if frame.empty:
        raise TraceError(f"{source} holds no steps.")
    levels = [name for name in frame.index.names if str(name).casefold() == "episode"]
    whole = frame.reset_index(levels) if levels and levels[0] not in frame else frame
    try:
        named = [part for name, column in whole.items() for part in _parts(_dotted(name), column)]
    except SchemaError as error:
        raise TraceError(f"{source}: {error}") from None
    header = None if isinstance(whole.columns, pd.RangeIndex) else [name for name, _ in named]
    columns = [raw for _, raw in named]
    return Grid(source, header, columns, ".", lambda row: f"{source}, row {frame.index[row]}")


def _dotted(name: object) -> str:
    return ".".join(filter(None, map(str, name))) if isinstance(name, tuple) else str(name)


def _parts(name: str, column: pd.Series[Any]) -> Iterator[tuple[str, Raw]]:
    """A column of lists, arrays or maps becomes several, named as a live percept's would be."""
    if column.dtype.kind in "iufb" and not (column.dtype.kind == "b" and column.hasnans):
        is_float = column.dtype.kind == "f" or column.hasnans
        numbers = column.to_numpy(np.float64, na_value=np.nan) if is_float else column.to_numpy()
        yield name, numbers.copy()
    elif column.dtype == object and any(map(_is_nested, column)):
        rows = [flatten({name: cell}) if _is_nested(cell) else {} for cell in column]
        for key, part in pd.DataFrame(rows).items():
            yield from _parts(str(key), part)
    else:
        yield name, Cells.of(column.to_numpy(object))


def _is_nested(cell: object) -> bool:
    return isinstance(cell, Mapping | list | tuple | np.ndarray)
