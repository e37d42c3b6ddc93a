"""The tables that we write, in which every cell means just what it says.

They are known by their last column. It holds, as JSON, whatever has no column of its own.
"""

from functools import lru_cache
from math import isfinite

from brain.core.percept import Value
from brain.traces.spellings import UNOBSERVED
from brain.traces.tables.numbers import FLAGS, Mark, is_value, number, plain_number
from brain.traces.text import ASIDES

KEYS_COLUMN = "trace.keys"
FEATURE_PREFIX = "percept."
PARAMETER_PREFIX = "params."

TEXT_MARK = "'"
"""Spreadsheets' own way to say that a cell is text."""
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def unmarked(text: str) -> str:
    """For other people's tables: without the apostrophe that keeps `=1+1` from being a formula."""
    return text[1:] if text.startswith(TEXT_MARK) and text[1:].startswith(FORMULA_STARTS) else text


def value_of(cell: str, mark: Mark) -> Value:
    """The mark is a comma once a spreadsheet has saved the table again in such a locale."""
    if cell.startswith(TEXT_MARK):
        return cell[1:]
    if (found := number(cell, mark)) is not None:
        return found if isfinite(found) else None
    return None if cell.casefold() in UNOBSERVED else FLAGS.get(cell.casefold(), cell)


@lru_cache(maxsize=4096)
def text_cell(text: str) -> str:
    return TEXT_MARK + text if not text or is_value(text) else name_cell(text)


@lru_cache(maxsize=4096)
def name_cell(name: str) -> str:
    """For a name, which is text even if it looks like a number."""
    risky = name.startswith((*FORMULA_STARTS, TEXT_MARK, *ASIDES)) or name != name.strip()
    if (risky and plain_number(name) is None) or (name and name.casefold() in UNOBSERVED):
        return TEXT_MARK + name
    return name
