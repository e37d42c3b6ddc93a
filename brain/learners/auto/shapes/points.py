"""Points and headings among named columns."""

import re
from collections.abc import Mapping
from math import pi

import numpy as np

from brain.learners.auto.features.geometry import Point
from brain.ml.table import Column, Table

_COORDINATE = re.compile(r"(.*[._#]|[a-z]?|.*[a-z](?=[XYZ]))([xyzXYZ]|\d+|row|col|column)")
_AXES = (("x", "y", "z"), ("x", "y"), ("x", "z"), ("row", "col"), ("row", "column"))
_NUMBERED = ({"0", "1"}, {"0", "1", "2"})


def find_points(names: Mapping[int, str], table: Table) -> list[Point]:
    """Siblings such as `pos.x` and `pos.y`, `vx` and `vy`, or a list of two or three numbers."""
    siblings: dict[str, dict[str, int]] = {}
    for column, name in names.items():
        if found := _COORDINATE.fullmatch(name):
            siblings.setdefault(found[1], {})[found[2].lower()] = column
    points = []
    for stem, axes in siblings.items():
        listed = [sorted(axes)] if axes.keys() in _NUMBERED and stem[-1:] in ("", ".") else []
        if own := next((each for each in (*_AXES, *listed) if axes.keys() >= set(each)), None):
            points.append(tuple(axes[axis] for axis in own))
    return [point for point in points if all(_is_coordinate(table.get(at)) for at in point)]


def _is_coordinate(column: Column | None) -> bool:
    """Squares of the largest numbers would be infinite."""
    if column is None or column.categorical or not len(column.levels):
        return False
    return bool(abs(column.levels).max() < 1e100)


def share_a_frame(one: Point, other: Point, table: Table) -> bool:
    """Whether two points range over much the same ground, as a position and a velocity do not."""
    if len(one) != len(other):
        return False
    ends = np.array([[table[at].levels[[0, -1]] for at in point] for point in (one, other)])
    with np.errstate(all="ignore"):
        whole = (ends[..., 1].max(axis=0) - ends[..., 0].min(axis=0)).sum()
        shared = (ends[..., 1].min(axis=0) - ends[..., 0].max(axis=0)).clip(0).sum()
    return bool(shared > 0.15 * whole)


def is_relative(point: Point, table: Table) -> bool:
    """Whether it lies on both sides of zero, as an offset from the agent does."""
    return any(table[at].levels[0] < 0 < table[at].levels[-1] for at in point)


def find_headings(table: Table, columns: set[int]) -> list[tuple[int, bool]]:
    """The columns that go round a whole turn, each with whether it is in degrees."""
    found = []
    for column in sorted(columns):
        levels = table[column].levels
        for turn in (2 * pi, 360.0) if len(levels) > 3 and not table[column].categorical else ():
            starts = min(abs(levels[0]), abs(levels[0] + turn / 2)) < 0.13 * turn
            wraps = starts and 0.74 * turn < levels[-1] - levels[0] <= 1.001 * turn
            # One that is never wrapped goes on turning, a little at a time.
            steps = abs(np.diff(table[column].values))
            drifts = levels[-1] - levels[0] > turn and 0.005 < np.median(steps) / turn < 0.08
            if wraps or drifts:
                found.append((column, turn > 2 * pi))
    return found
