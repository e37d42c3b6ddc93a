"""From the files of tables to their columns.

pandas parses the cells. Where its result shows that not every row is a step, the other rows are
weeded out first, and reported.
"""

import csv
import io
import logging
import re
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from brain.core.errors import TraceError
from brain.support.phrases import counted, some_of
from brain.traces.tables.header import table_columns
from brain.traces.tables.layout import Layout
from brain.traces.tables.numbers import Mark, is_word, plain_number
from brain.traces.tables.rows import SPACES, Row, filled, rows_of
from brain.traces.tables.table import Cells, Raw, Table, is_empty
from brain.traces.text import ASIDES

log = logging.getLogger(__name__)

_NO_NUMBER = ["", "NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "None", "#N/A", "-", "?"]
_TOTAL = re.compile(r"(?:grand )?totals?|sum|average|mean", re.IGNORECASE)
_END = "\0end"
"""A row put after the text. If it does not come back as one, an open quote has swallowed it."""


@dataclass
class File:
    path: Path
    text: bytes
    """As UTF-8."""
    layout: Layout
    is_as_stored: bool
    """Whether the text is just what lies on the disk."""

    def body(self) -> bytes:
        """The text from the first step on, ending in one line end."""
        return self.text[self.start :].rstrip(b"\r\n") + b"\n"

    @property
    def start(self) -> int:
        above = re.match(rb"(?:[^\r\n]*(?:\r\n?|\n)){%d}" % self.lines_above, self.text)
        return above.end() if above else 0

    @property
    def lines_above(self) -> int:
        return self.layout.sample[0].line - 1

    def rows(self) -> Iterator[tuple[Row, str]]:
        """Each row from the first step on, with the reason for leaving it out, if there is one."""
        layout, width = self.layout, self.layout.width
        header = filled(layout.header or ())
        rows = rows_of(f"{self.text.decode()}\n{_END}", layout.separator)
        row = layout.sample[0]
        for row, following in pairwise(each for each in rows if each.line > self.lines_above):
            cells, is_last = row.cells, following.cells == [_END]
            if header and header[-1] in cells and filled(cells) == header:
                yield row, "repeated header"  # where files were joined
            elif layout.is_comment(cells):
                yield row, "comment"
            elif is_last and self._is_total(cells):
                yield row, "total"
            elif len(cells) >= width and not filled(cells[width:]):
                yield Row(row.line, cells[:width]), ""
            elif len(cells) < width and is_last:
                yield row, "cut off"
            else:
                raise TraceError(
                    f"{self.path}, line {row.line}: this row has {len(cells)} cells, and the table "
                    f"has {width} columns. Give each column a cell, empty if it is not observed, "
                    "and quote any cell that holds the separator."
                )
            if is_last:
                return
            row = following
        raise TraceError(f"{self.path}, line {row.line}: a quote opens and never closes. Close it.")

    def _is_total(self, cells: Sequence[str]) -> bool:
        """`average` may also be a step's value, but then it stands in a full row, among words."""
        label = filled(cells)[0]
        if self.layout.exact or not _TOTAL.fullmatch(label.strip(" :")):
            return False
        place = cells.index(label)
        is_odd = place in self.layout.numeric or len(filled(cells)) < self.layout.width
        above = [row.cells[place : place + 1] for row in self.layout.sample if row.cells != cells]
        return (is_odd or "total" in label.lower()) and bool(above) and [label] not in above

    def weeded(self) -> tuple[bytes, int]:
        """The rows that are steps, and their number."""
        steps, skipped = [], defaultdict[str, list[int]](list)
        for row, reason in self.rows():
            if reason:
                skipped[reason].append(row.line)
            else:
                steps.append(row.cells)
        for line in skipped.pop("cut off", ()):
            log.warning("%s, line %d: the last line is cut off, and left out.", self.path, line)
        for reason, lines in skipped.items():
            count = counted(len(lines), reason)
            log.info("%s: left out %s, at line %s.", self.path, count, some_of(lines))
        text = io.StringIO()
        csv.writer(text, delimiter=self.layout.separator, quoting=csv.QUOTE_ALL).writerows(steps)
        return text.getvalue().encode(), len(steps)


def parse(files: Sequence[File], names: Sequence[str], mark: Mark, texts: Collection[str]) -> Table:
    """Files that are laid out alike, in one call. The columns in `texts` stay as written."""
    layout = files[0].layout
    numeric = {place for place in _plain_columns(layout, mark) if names[place] not in texts}
    try:
        columns, lengths = _as_they_are(files, numeric, mark)
    except ValueError:
        bodies, lengths = zip(*(file.weeded() for file in files), strict=True)
        columns = _columns(b"".join(bodies), layout, numeric, mark) if any(lengths) else []
    sources = {
        str(file.path): length for file, length in zip(files, lengths, strict=True) if length
    }
    named = table_columns(names, columns, str(files[0].path))
    return Table(named, sources, partial(_where, files, lengths), mark, layout.exact)


def _plain_columns(layout: Layout, mark: Mark) -> Iterator[int]:
    """Those that pandas can be left to read as numbers, to judge by the first steps."""
    rows = [row.cells for row in layout.sample if len(row.cells) == layout.width]
    for place, cells in enumerate(zip(*rows, strict=True)):
        texts = {cell.strip().replace(mark or ".", ".") for cell in cells}
        if all(plain_number(text) is not None for text in texts.difference(_NO_NUMBER)):
            yield place


def _as_they_are(
    files: Sequence[File], numeric: set[int], mark: Mark
) -> tuple[list[Raw], Sequence[int]]:
    """Raises `ValueError` unless every row is a step."""
    first, layout = files[0], files[0].layout
    last_lines = (file.text[-4000:].strip().rpartition(b"\n")[2] for file in files)
    if any(b"\r" in line or _TOTAL.search(line.decode(errors="ignore")) for line in last_lines):
        raise ValueError("a total, or line ends that pandas miscounts")
    if len(files) == 1 and first.is_as_stored and b'"' not in first.text[: first.start]:
        columns = _columns(first.path, layout, numeric, mark, first.lines_above)
        lengths = [_length(columns[0])]
    else:
        bodies = [file.body() for file in files]
        columns = _columns(b"".join(bodies), layout, numeric, mark)
        lengths = [body.count(b"\n") for body in bodies]
    if len(columns) != layout.width or _length(columns[0]) != sum(lengths):
        raise ValueError("empty lines, or rows of another width")
    if _has_asides(columns, layout):
        raise ValueError("comments, or the header again")
    if is_empty(columns[-1]).any():  # pandas fills up short rows, so only separators can tell
        unquoted = (part for file in files for part in file.body().split(b'"')[::2])
        separators = sum(part.count(layout.separator.encode()) for part in unquoted)
        if layout.separator == SPACES or separators != sum(lengths) * (layout.width - 1):
            raise ValueError("short rows")
        if np.logical_and.reduce(list(map(is_empty, columns))).any():
            raise ValueError("empty rows")
    return columns, lengths


def _length(column: Raw) -> int:
    return len(column.codes if isinstance(column, Cells) else column)


def _has_asides(columns: Sequence[Raw], layout: Layout) -> bool:
    texts = [column.texts if isinstance(column, Cells) else [] for column in columns]
    headings = zip(layout.header or (), texts, strict=False)
    firsts = "\n".join(["", *texts[0]])
    has_comments = any(f"\n{start}" in firsts for start in ASIDES)
    return has_comments or any(name and name in its for name, its in headings)


def _columns(
    source: Path | bytes, layout: Layout, numeric: set[int], mark: Mark, skip: int = 0
) -> list[Raw]:
    """Given a path, pandas reads on several threads."""
    no_number = [""] if layout.exact else _NO_NUMBER
    blanks: Any = {place: no_number if place in numeric else [] for place in range(layout.width)}
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        frame = pd.read_csv(
            source.absolute() if isinstance(source, Path) else io.BytesIO(source),
            sep=r"\s+" if layout.separator == SPACES else layout.separator,
            decimal=mark or ".",
            header=None,
            skiprows=skip,
            skipinitialspace=True,
            compression=None,
            dtype={n: _text_type(layout, n) for n in range(layout.width) if n not in numeric},
            keep_default_na=False,
            na_values=blanks,
        )
    late = {n for n, kind in enumerate(frame.dtypes) if n in numeric and kind.kind not in "if"}
    if late:  # their first text is below the sample
        return _columns(source, layout, numeric - late, mark, skip)
    return [its.to_numpy() if n in numeric else Cells.of(its) for n, its in frame.items()]


def _text_type(layout: Layout, place: int) -> str:
    """Categories are quickest for words that recur. Without a word, pandas would read 007 as 7."""
    cells = [row.cells[place] for row in layout.sample if len(row.cells) == layout.width]
    has_word = any(map(is_word, cells))
    return "category" if has_word and len(set(cells)) < len(cells) else "object"


def _where(files: Sequence[File], lengths: Sequence[int], row: int) -> str:
    place = int(np.searchsorted(np.cumsum(lengths), row, "right"))
    steps = (each for each, reason in files[place].rows() if not reason)
    found = next(islice(steps, row - sum(lengths[:place]), None), None)
    return f"{files[place].path}, line {found.line}" if found else str(files[place].path)
