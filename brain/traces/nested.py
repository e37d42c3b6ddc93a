"""A value for each step, nested in any way, as columns with the dotted names of a percept."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from math import prod
from typing import Any

import numpy as np

from brain.core.columns import Column, column_of
from brain.core.errors import SchemaError, TraceError
from brain.core.percept import MAX_FEATURES, flatten

log = logging.getLogger(__name__)


def columns_of(name: str, values: Any, source: str) -> dict[str, Column]:
    """From an array or a list whose first axis is the step, or a map of those."""
    if isinstance(values, Mapping):
        parts = (columns_of(f"{name}.{key}", part, source) for key, part in values.items())
        return {key: column for part in parts for key, column in part.items()}
    if isinstance(values, np.ndarray) and values.dtype.kind in "SU" and values.ndim == 1:
        return {name: values.astype(str).astype(object)}
    with suppress(ValueError):  # lists of several lengths
        array = np.asarray(values)
        if array.ndim and array.dtype.kind in "biuf" and prod(array.shape[1:]) <= MAX_FEATURES:
            array = finite(name, array)
            places = np.ndindex(array.shape[1:])
            return {".".join(map(str, (name, *at))): array[:, *at] for at in places}
    try:
        rows = [{} if value is None else flatten({name: value}) for value in values]
    except (SchemaError, TypeError) as error:
        raise TraceError(f"{source}: {name!r:.60} cannot be read: {error}") from None
    keys = dict.fromkeys(key for row in rows for key, value in row.items() if value is not None)
    return {key: column_of([row.get(key) for row in rows]) for key in keys}


def finite(name: str, column: Column) -> Column:
    if column.dtype.kind != "f" or not np.isinf(column).any():
        return column
    log.info("Read infinity among the numbers of %.60r as not observed.", name)
    return np.where(np.isinf(column), np.nan, column)
