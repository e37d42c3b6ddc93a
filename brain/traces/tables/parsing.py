"""From a table's file to its grid of cells."""

import logging
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from brain.core.errors import TraceError
from brain.traces.spellings import name_key
from brain.traces.tables.exact import is_ours
from brain.traces.tables.grid import Cells, Grid
from brain.traces.tables.layout import (
    Layout,
    Row,
    filled_width,
    is_aside,
    is_summary_label,
    rows_of,
)
from brain.traces.tables.options import Options
from brain.traces.text import read_text

log = logging.getLogger(__name__)

_END = "\0end"
"""A row put after the text. If it does not come back as one, an open quote has swallowed it."""


def grid_of_file(path: Path, layout: Layout, options: Options, *, large: bool) -> Grid:
    def steps() -> Iterator[Row]:
        return _steps(read_text(path, options.encoding), path, layout)

    def where(row: int) -> str:
        return f"{path}, line {next(islice(steps(), row, None)).line}"

    columns = None
    if large:
        from brain.traces.tables.large import columns_by_pandas

        columns = columns_by_pandas(
            path, layout, options.encoding, _places_of_text(layout, options)
        )
    if columns is None:
        rows = [row.cells for row in steps()]
        if len(rows) > 2 and not is_ours(layout.header) and _is_summary(rows):
            log.info("%s: left out the last row, which sums up the others.", path)
            rows.pop()
        by_column = zip(*rows, strict=True) if rows else [()] * layout.width
        columns = [Cells.of(cells) for cells in by_column]
    return Grid(str(path), layout.header, columns, layout.mark, where)


def _places_of_text(layout: Layout, options: Options) -> list[int]:
    wanted = [*options.text, *["episode", "action"] * is_ours(layout.header)]
    keys, names = set(map(name_key, wanted)), options.columns or layout.header or ()
    return [place for place, name in enumerate(names) if name_key(name) in keys]


def _steps(text: str, path: Path, layout: Layout) -> Iterator[Row]:
    """The rows that hold steps, each as wide as the table."""
    width, first_line = layout.width, layout.first_line
    header = layout.header and layout.header[:width]
    rows = rows_of(f"{text}\n{_END}", layout.separator)
    row = next(rows)
    for following in rows:
        cells = row.cells
        if (
            row.line < first_line
            or cells[:width] == header
            or is_aside(row, len(layout.sample[0].cells))
        ):
            pass  # a header comes again where files were joined
        elif len(cells) == width:
            yield row
        elif filled_width(cells) <= width < len(cells):
            yield Row(row.line, cells[:width])
        elif len(cells) < width and _is_end(following):
            log.warning("%s, line %d: the last line is cut off, and left out.", path, row.line)
        else:
            raise TraceError(
                f"{path}, line {row.line}: this row has {len(cells)} cells, and the table has "
                f"{width} columns. Give each column a cell, empty if it is not observed, and "
                "quote any cell that holds the separator."
            )
        row = following
    if not _is_end(row):
        raise TraceError(f"{path}, line {row.line}: a quote opens here and never closes. Close it.")


def _is_end(row: Row) -> bool:
    return row.cells == [_END]


def _is_summary(rows: Sequence[Sequence[str]]) -> bool:
    place, label = next((place, cell) for place, cell in enumerate(rows[-1]) if cell.strip())
    return is_summary_label(label) and all(cells[place] != label for cells in rows[:-1])
