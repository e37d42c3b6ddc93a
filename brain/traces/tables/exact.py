"""The tables that we write, in which every cell means just what it says.

They are known by their last column. It holds, as JSON, whatever has no column of its own.
"""

from math import isfinite

from brain.percept import Value
from brain.traces.spellings import UNOBSERVED
from brain.traces.tables.numbers import FLAGS, plain_number

KEYS_COLUMN = "trace.keys"
FEATURE_PREFIX = "percept."
PARAMETER_PREFIX = "params."

TEXT_MARK = "'"
"""Spreadsheets' own way to say that a cell is text."""
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def value_of(cell: str) -> Value:
    if cell.startswith(TEXT_MARK):
        return cell[1:]
    if (number := plain_number(cell)) is not None:
        return number if isfinite(number) else None
    return None if cell.casefold() in UNOBSERVED else FLAGS.get(cell.casefold(), cell)


def cell_of(value: Value) -> str:
    if isinstance(value, str):
        return TEXT_MARK + value if value_of(value) is not value else name_cell(value)
    return "" if value is None else str(value).lower()


def name_cell(name: str) -> str:
    """For a name, which is text even if it looks like a number."""
    risky = name.startswith((*FORMULA_STARTS, TEXT_MARK, "#", "//", "`")) or name != name.strip()
    if (risky and plain_number(name) is None) or (name and name.casefold() in UNOBSERVED):
        return TEXT_MARK + name
    return name
