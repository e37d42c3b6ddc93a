"""Names for the kinds of array that learners pass around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Singles = NDArray[np.float32]
type Reals = NDArray[np.floating[Any]]
type Codes = NDArray[np.int32]
"""A label, a category or another small whole number for each step."""
type Longs = NDArray[np.int64]
type Mask = NDArray[np.bool_]
type Rows = NDArray[np.intp]
"""Places in a table."""


def starts_of(sizes: Rows) -> Rows:
    """Where each group begins, for groups of these sizes that lie end to end."""
    return np.cumsum(sizes) - sizes


def members_of(sizes: Rows, groups: Rows, starts: Rows | None = None) -> Rows:
    """The places of all that belong to some of those groups."""
    chosen, starts = sizes[groups], starts_of(sizes) if starts is None else starts
    return np.arange(chosen.sum()) + (starts[groups] - starts_of(chosen)).repeat(chosen)


def thinned(rows: Rows, most: int) -> Rows:
    """At most so many, evenly spread."""
    return rows[:: 1 + len(rows) // most]
