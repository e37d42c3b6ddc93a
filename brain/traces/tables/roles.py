"""Which column is the action, which are its parameters, and which are features."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from brain.core.errors import SettingError, TraceError
from brain.support.phrases import some_of
from brain.traces.ignoring import NothingToIgnoreError
from brain.traces.spellings import name_key, tidy
from brain.traces.tables import exact
from brain.traces.tables.grid import Cells, Grid, Part, Raw
from brain.traces.tables.meaning import unmarked

log = logging.getLogger(__name__)

_ROW_NUMBERS = ("", "Unnamed: 0", "#")


@dataclass
class Table:
    """A grid's columns by name. Each role takes its own out, and the features are left."""

    grid: Grid
    columns: dict[str, Raw]

    @classmethod
    def of(cls, grid: Grid, names: Sequence[str] | None) -> Table:
        """With the given names, else its header's, else `column1`, `column2` and so on."""
        width = len(grid.columns)
        if names and len(names) != width:
            raise SettingError(
                f"{grid.source} has {width} columns, but columns= names {len(names)}. "
                "Name every column, the action's too."
            )
        header = list(names or grid.header or [])
        header += [""] * (width - len(header))
        columns: dict[str, Raw] = {}
        for place, (cell, raw) in enumerate(zip(header, grid.columns, strict=False)):
            name = cell.removeprefix(exact.TEXT_MARK) if grid.exact else unmarked(tidy(cell))
            if name in _ROW_NUMBERS and any(header) and place == 0 and not grid.exact:
                if not _is_empty(raw):
                    log.info("%s: left out the first column, which numbers the rows.", grid.source)
            elif name in columns:
                raise TraceError(f"{grid.source}: two columns are named {name!r:.60}. Rename one.")
            elif name or not (any(header) and _is_empty(raw)):
                columns[name or f"column{place + 1}"] = raw
        return cls(grid, columns)

    def find(self, wanted: str) -> str | None:
        """The column of this name, in any letter case."""
        if wanted in self.columns:
            return wanted
        return next((name for name in self.columns if name_key(name) == name_key(wanted)), None)

    def take(self, name: str) -> Part:
        return Part(self.grid, self.columns.pop(name))

    def rename(self, changes: dict[str, str]) -> None:
        taken = Counter(changes.get(name, name) for name in self.columns)
        self.columns = {
            changes[name] if taken[changes.get(name, "")] == 1 and name in changes else name: raw
            for name, raw in self.columns.items()
        }


def _is_empty(raw: Raw) -> bool:
    if isinstance(raw, Cells):
        return not "".join(raw.texts).strip()
    return bool((raw != raw).all())


def tables_of(grids: Sequence[Grid], names: Sequence[str]) -> list[Table]:
    """Tables in which one column has one name, however each file spells it."""
    headers = {len(grid.columns): grid.header for grid in reversed(grids) if grid.header}
    tables = []
    for grid in grids:
        borrowed = None if grid.header or names else headers.get(len(grid.columns))
        if borrowed:
            log.info("%s has no header, so it takes that of the other files.", grid.source)
        elif not grid.header and len(grid.columns) != len(grids[0].columns):
            raise TraceError(
                f"{grid.source} has {len(grid.columns)} columns and no header, and "
                f"{grids[0].source} has {len(grids[0].columns)}. Read them apart, or add headers."
            )
        tables.append(Table.of(grid, names or borrowed))
    usual: dict[str, str] = {}
    for table in tables:
        if not table.grid.exact:
            table.rename({n: usual.setdefault(name_key(n), n) for n in table.columns})
    return tables


def require_columns(tables: Sequence[Table], option: str, wanted: Sequence[str]) -> None:
    for name in filter(None, wanted):
        if not any(table.find(name) for table in tables):
            message = (
                f"{tables[0].grid.source} has no column {name!r:.60}, which {option}= names. "
                f"Its columns are {some_of(tables[0].columns, 20)}."
            )
            if option == "ignore":
                raise NothingToIgnoreError(message, name)
            raise SettingError(message)
