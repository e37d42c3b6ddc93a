"""Where a table is in its file: the separator, the header and the first row of steps."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from brain.core.errors import TraceError
from brain.traces.spellings import is_blank, name_key
from brain.traces.tables.exact import KEYS_COLUMN
from brain.traces.tables.numbers import Mark, is_value, is_word, marks_in
from brain.traces.tables.rows import SPACES, Row, filled, rows_of
from brain.traces.text import ASIDES

_SEPARATORS = ("\t", ";", "|", ",", SPACES)
_SAMPLED_ROWS = 45
_SAMPLED_COLUMNS = 40


@dataclass(frozen=True)
class Layout:
    separator: str
    width: int
    header: list[str] | None
    titles: list[Row]
    """What stands above the steps, besides the header."""
    sample: list[Row]
    """The first steps."""
    numeric: Sequence[int] = ()
    """The places of the columns that hold numbers."""
    units: Sequence[str] = ()

    @property
    def exact(self) -> bool:
        return KEYS_COLUMN in (self.header or ())

    def used_width(self) -> int:
        """Without the empty cells at the end of every row."""
        rows = [self.header or [], *(it.cells for it in self.sample if len(it.cells) == self.width)]
        return next(
            (n for n in range(self.width, 1, -1) if any(filled(r[n - 1 : n]) for r in rows)), 1
        )

    def is_comment(self, cells: Sequence[str]) -> bool:
        """A row that fits the table is a step, though it starts with `#`."""
        return cells[0].startswith(ASIDES) and (
            len(cells) != self.width
            or len(filled(cells)) == 1 < self.width
            or any(is_word(cells[place]) for place in self.numeric)
        )

    def decimal_mark(self) -> Mark:
        rows = (row.cells[:_SAMPLED_COLUMNS] for row in self.sample)
        cells = {cell.strip() for row in rows for cell in row if "," in cell or "." in cell}
        if not any(re.search(r"\d,\d", cell) for cell in cells if "," in cell):
            return "." if any(marks_in([cell]) for cell in cells) else ""
        marks = marks_in(cells)
        if len(marks) > 1 or (self.exact and self.separator == ","):
            return "." if self.separator == "," else ""  # a quoted "3,4" is then a pair
        return marks.pop() if marks else "," if self.separator == ";" else ""


def find_layout(head: str, where: str, *, action: str, named: bool) -> Layout | None:
    """From a file's opening. `named` says that the user gave the columns' names."""
    separators = [mark for mark in _SEPARATORS if mark in head or mark == ","]
    split = max((_Split(head, mark, name_key(action)) for mark in separators), key=_Split.merit)
    if split.is_exact():
        header, *sample = split.rows
        layout = Layout(split.separator, len(header.cells), header.cells, [], sample)
    else:
        layout = split.layout(where, named=named)
    return layout if layout.sample else None


class _Split:
    """The opening rows, as one separator splits them."""

    def __init__(self, head: str, separator: str, action: str) -> None:
        self.separator, self.action = separator, action
        self.rows = list(islice(rows_of(head, separator), _SAMPLED_ROWS))
        lower = [row.cells for row in self.rows[len(self.rows) // 3 :]]
        widths = Counter(map(len, [row for row in lower if not row[0].startswith(ASIDES)] or lower))
        self.width = max(widths, key=lambda width: (widths[width], width), default=0)
        self.full = [row for row in self.rows if len(row.cells) == self.width]
        self.used = min(2, max((len(filled(row.cells)) for row in self.full[-5:]), default=0))
        self.with_action = next(filter(self._names_action, self.rows[:10]), None)

    def is_exact(self) -> bool:
        header = self.rows[0].cells if self.rows else []
        return header[:1] == ["episode"] and header[-1:] == [KEYS_COLUMN]

    def merit(self) -> tuple[float, ...]:
        last = [cell for row in self.full[-3:] for cell in row.cells[:_SAMPLED_COLUMNS]]
        is_even = len(self.full) == len(self.rows)
        return (
            self.is_exact(),
            self.with_action is not None and (self.width > 1 or is_even),
            self.width > 1,
            len(self.full) > 0.5 * len(self.rows),
            is_even,
            sum(map(is_value, last)) / max(len(last), 1),
        )

    def layout(self, where: str, *, named: bool) -> Layout:
        numeric = self._columns_of_numbers()
        start = next((n for n, row in enumerate(self.rows) if self._is_step(row, numeric)), 0)
        header = self.with_action
        if header is None and numeric:
            header = max(reversed(self.rows[:start]), key=self._distinct_names, default=None)
            header = header if header and self._distinct_names(header) >= self.used else None
        elif header is None and self.rows and not named:
            header = self.rows[start]
            if self.width < 2 or self._recurs(header):
                raise TraceError(
                    f"{where}, line {header.line}: this is not a header, which a table of text "
                    "alone needs. Add one, or name the columns with --read columns=a,b,action."
                )
        if header is None:
            titles, sample = self.rows[:start], self.rows[start:]
            return Layout(self.separator, self.width, None, titles, sample, numeric)
        place = self.rows.index(header)
        titles, sample = self.rows[:place], self.rows[place + 1 :]
        units = sample[:1] if sample and self._is_units(sample[0], numeric) else []
        return Layout(
            *(self.separator, self.width, self._names(header, where), titles + units),
            *(sample[len(units) :], numeric, units[0].cells if units else ()),
        )

    def _columns_of_numbers(self) -> list[int]:
        """Judged from the lower rows, so that titles do not count, and without a last total."""
        first = next((n for n, row in enumerate(self.full) if any(map(is_value, row.cells))), 0)
        rows = [row.cells for row in self.full[first:]]
        rows = rows[len(rows) > 1 :] if len(rows) < 4 else rows[len(rows) // 3 : -1][-20:]
        names = list(map(name_key, self._cells(self.with_action))) if self.with_action else []
        return [
            place
            for place, cells in enumerate(islice(zip(*rows, strict=True), _SAMPLED_COLUMNS))
            if names[place : place + 1] != [self.action]  # which may mix `pass` with `1`
            and any(map(is_value, cells))
            and sum(map(is_word, set(cells))) <= len(cells) // 10
        ]

    def _is_step(self, row: Row, numeric: Sequence[int]) -> bool:
        if len(row.cells) != self.width or (self.used > 1 and not filled(row.cells[1:])):
            return not is_word(filled(row.cells)[0])
        has_words = any(is_word(row.cells[place]) for place in numeric)
        return not has_words or self._recurs(row)

    def _is_units(self, row: Row, numeric: Sequence[int]) -> bool:
        if len(row.cells) != self.width or not numeric or any(map(is_value, row.cells)):
            return False
        has_units = any(is_word(row.cells[place]) for place in numeric) and not self._recurs(row)
        return has_units or all(map(is_blank, row.cells))

    def _recurs(self, row: Row) -> bool:
        """Whether a word of it also stands lower in the same column, as no heading does."""
        below = [it.cells for it in self.full if it.line > row.line and it.cells != row.cells]
        return any(
            cell in others and is_word(cell)
            for cell, *others in islice(zip(row.cells, *below, strict=False), _SAMPLED_COLUMNS)
        )

    def _cells(self, heading: Row) -> list[str]:
        """Without the `# ` that numpy puts before a header."""
        first, *others = heading.cells
        if first == "#" and self.separator == SPACES and len(others) >= self.width:
            return others
        return [first.removeprefix("# "), *others]

    def _names_action(self, row: Row) -> bool:
        cells = self._cells(row)
        if self.action not in map(name_key, cells) or len(filled(cells)) < self.used:
            return False
        place = list(map(name_key, cells)).index(self.action)
        alike = (it for it in self.rows if it.cells[place : place + 1] == [cells[place]])
        is_value_of_a_column = any(is_value(cell) for cell in cells) and len(list(alike)) > 1
        is_title = row.cells[0].startswith(ASIDES) or self.separator == SPACES
        fits = len(cells) == self.width or (not is_title and 2 * len(cells) > self.width)
        return fits and not is_value_of_a_column

    def _distinct_names(self, row: Row) -> float:
        """How good a header it is. A row of units has fewer names, or has them in brackets."""
        cells = self._cells(row)
        is_loose = self.separator == SPACES or row.cells[0].startswith(ASIDES)
        if len(cells) != self.width and (is_loose or 2 * len(cells) <= self.width + 1):
            return 0
        names = {cell for cell in filled(cells) if cell[0] not in "(["}
        return len(names) + 0.5 * (len(cells) == self.width and not row.cells[0].startswith(ASIDES))

    def _names(self, header: Row, where: str) -> list[str]:
        """One for each column. Either the header or the rows may end in empty cells."""
        names, rows = self._cells(header), [row.cells for row in self.full[-5:]]
        if not any(filled(cells[len(names) :]) for cells in rows) and not filled(
            names[self.width :]
        ):
            return [*names, *[""] * self.width][: self.width]
        numbers = [int(row[0]) for row in rows if re.fullmatch(r"\d{1,9}", row[0], re.ASCII)]
        counts_rows = numbers and numbers == list(range(numbers[0], numbers[0] + len(rows)))
        if len(names) == self.width - 1 and counts_rows:  # R gives that column no name
            return ["", *names]
        raise TraceError(
            f"{where}, line {header.line}: the header has {len(names)} names, but the rows have "
            f"{self.width} cells. Name each column, and quote any cell that holds the separator."
        )
