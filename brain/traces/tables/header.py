"""The names of a table's columns."""

import logging
from collections.abc import Sequence

from brain.core.errors import SettingError, TraceError
from brain.core.percept import MAX_FEATURES
from brain.traces.spellings import tidy
from brain.traces.tables.exact import KEYS_COLUMN, TEXT_MARK, unmarked
from brain.traces.tables.table import Raw, is_empty

log = logging.getLogger(__name__)

_ROW_NUMBERS = ("", "Unnamed: 0", "#")


def column_names(
    header: Sequence[str] | None, width: int, source: str, given: Sequence[str]
) -> tuple[str, ...]:
    """Those given, else the header's, else `column1` and so on. A nameless column's is empty."""
    if width > MAX_FEATURES:
        raise TraceError(f"{source}: a table may have {MAX_FEATURES:,} columns, and this has more.")
    if given and len(given) != width:
        raise SettingError(
            f"{source} has {width} columns, but columns= names {len(given)}. "
            "Name every column, the action's too."
        )
    if header and KEYS_COLUMN in header:
        return tuple(cell.removeprefix(TEXT_MARK) for cell in header)
    numbered = (f"column{place + 1}" for place in range(width))
    return tuple(unmarked(tidy(cell)) for cell in given or header or numbered)


def table_columns(names: Sequence[str], columns: Sequence[Raw], source: str) -> dict[str, Raw]:
    """Without a first column that numbers the rows, and without those that hold nothing at all."""
    named: dict[str, Raw] = {}
    for place, (name, raw) in enumerate(zip(names, columns, strict=False)):
        if not name and is_empty(raw).all():
            continue
        if name in named:
            raise TraceError(f"{source}: two columns are named {name!r:.60}. Rename one.")
        if place == 0 and name in _ROW_NUMBERS:
            log.info("%s: left out the first column, which numbers the rows.", source)
        else:
            named[name or f"column{place + 1}"] = raw
    return named
