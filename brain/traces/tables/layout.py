"""Where a table is in its file: the separator, the header and the first row of steps."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import NamedTuple

from brain.core.errors import TraceError
from brain.traces.spellings import is_blank, name_key
from brain.traces.tables.exact import KEYS_COLUMN
from brain.traces.tables.numbers import FLAGS, Mark, is_number, marks_in
from brain.traces.text import ASIDES

SPACES = " "
_SEPARATORS = ("\t", ";", "|", ",", SPACES)
_SAMPLED_ROWS = 60
_SAMPLED_COLUMNS = 40
_SUMMARY = re.compile(r"(grand )?totals?|sum|average|mean", re.IGNORECASE)

csv.field_size_limit(2**31 - 1)  # a cell may hold a whole scene


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Layout:
    separator: str
    header: list[str] | None
    width: int
    mark: Mark
    titles: list[Row]
    """What stands above the steps, besides the header."""
    sample: list[Row]
    """The first steps."""

    @property
    def first_line(self) -> int:
        return self.sample[0].line


def rows_of(text: str, separator: str) -> Iterator[Row]:
    """The rows that are not empty, each with the line on which it starts."""
    lines: Iterator[str] = io.StringIO(text, newline="")
    if separator == SPACES:
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    for cells in reader:
        if separator == SPACES and cells[:1] == ["#"] and cells[1:] and is_word(cells[1]):
            cells[:2] = [f"# {cells[1]}"]
        if any(cells) and not "".join(cells).isspace():
            yield Row(line, cells)
        line = reader.line_num + 1


def is_aside(row: Row, width: int) -> bool:
    """A comment, as opposed to a step that starts with `#N/A` or `#ff0000`."""
    first = row.cells[0]
    return first.startswith(ASIDES) and (len(row.cells) != width or first[1:2] == " ")


def is_summary_label(cell: str) -> bool:
    return bool(_SUMMARY.fullmatch(cell.strip(" :")))


def is_word(cell: str) -> bool:
    cell = cell.strip()
    return not (is_blank(cell) or _is_value(cell))


def _is_value(cell: str) -> bool:
    return is_number(cell.strip()) or cell.strip().casefold() in FLAGS


def filled_width(cells: Sequence[str]) -> int:
    width = len(cells)
    while width and not cells[width - 1].strip():
        width -= 1
    return width


def find_layout(head: str, where: str, *, action: str, named: bool) -> Layout | None:
    """From a file's opening. `named` says that the user gave the columns' names."""
    separators = [mark for mark in _SEPARATORS if mark in head or mark == ","]
    splits = [_Split(head, separator, name_key(action)) for separator in separators]
    if ours := next((split for split in splits if split.is_ours()), None):
        return _our_layout(ours)
    split = max(splits, key=_Split.merit)
    if not split.rows:
        return None
    header, start = split.header_and_start(where, named=named)
    sample = [row for row in split.rows[start:] if not is_aside(row, split.width)]
    if not sample:
        return None
    names = None if header is None else _names(header.cells, sample, split.width)
    fitting = [row.cells for row in sample if len(row.cells) == split.width]
    width = max(filled_width(cells) for cells in [*fitting, names or []])
    titles = [row for row in split.rows[:start] if row is not header]
    return Layout(split.separator, names, width, _mark(fitting, split.separator), titles, sample)


def _our_layout(split: _Split) -> Layout | None:
    header, *sample = split.rows
    rows = [row.cells for row in sample]
    mark = "." if split.separator == "," else _mark(rows, split.separator)
    width = filled_width(header.cells)
    return Layout(split.separator, header.cells, width, mark, [], sample) if sample else None


def _names(header: list[str], sample: Sequence[Row], width: int) -> list[str]:
    return ["", *header] if _lacks_row_names(header, sample, width) else header


def _lacks_row_names(header: Sequence[str], rows: Sequence[Row], width: int) -> bool:
    """R leaves the column of row numbers out of the header."""
    firsts = [row.cells[0] for row in rows[-5:]]
    return (
        len(header) == width - 1 < filled_width(rows[-1].cells)
        and all(first.isascii() and first.isdigit() and len(first) < 10 for first in firsts)
        and all(int(b) == int(a) + 1 for a, b in pairwise(firsts))
    )


def _mark(rows: Sequence[Sequence[str]], separator: str) -> Mark:
    cells = [cell.strip() for row in rows for cell in row[:_SAMPLED_COLUMNS]]
    marks = marks_in(cells)
    if len(marks) == 1:
        return marks.pop()
    if marks:
        return "." if separator == "," else ""  # a quoted "3,4" is then a pair
    return "," if separator == ";" and any(re.search(r"\d,\d", cell) for cell in cells) else ""


class _Split:
    """The opening rows, as one separator splits them."""

    def __init__(self, head: str, separator: str, action: str) -> None:
        self.separator, self.action = separator, action
        self.rows = list(islice(rows_of(head, separator), _SAMPLED_ROWS))
        widths = Counter(
            len(row.cells)
            for row in self.rows[len(self.rows) // 3 :]
            if not row.cells[0].startswith(("# ", "//", "```"))
        )
        self.width = max(widths, key=lambda width: (widths[width], width), default=0)
        self.full = [row for row in self.rows if len(row.cells) == self.width]

    def is_ours(self) -> bool:
        header = self.rows[0].cells if self.rows else []
        return header[:1] == ["episode"] and header[-1:] == [KEYS_COLUMN]

    def merit(self) -> tuple[bool, bool, bool, bool, float]:
        last = [cell for row in self.full[-5:] for cell in row.cells[:_SAMPLED_COLUMNS]]
        names_action = self.width > 0 and any(map(self._names_action, self.rows[:10]))
        return (
            names_action and (self.width > 1 or len(self.full) == len(self.rows)),
            self.width > 1,
            len(self.full) > 0.5 * len(self.rows),
            len(self.full) == len(self.rows),
            sum(map(_is_value, last)) / max(len(last), 1),
        )

    def _names_action(self, row: Row) -> bool:
        return self._fits(row) and any(name_key(cell) == self.action for cell in _bare(row).cells)

    def _fits(self, row: Row) -> bool:
        """Whether it has a cell for each column, and fills most of them."""
        cells = _bare(row).cells
        used = max((filled_width(each.cells) for each in self.full[-10:]), default=0)
        return sum(bool(cell.strip()) for cell in cells) >= min(2, used) and (
            used <= len(cells) <= self.width
            or used <= filled_width(cells) <= self.width
            or (len(self.full) > 1 and _lacks_row_names(cells, self.full, self.width))
        )

    def header_and_start(self, where: str, *, named: bool) -> tuple[Row | None, int]:
        numeric = self._columns_of_numbers()
        if not numeric:
            return self._header_of_text(where, named=named)
        headings = 0
        while headings < len(self.rows) and self._is_heading(self.rows[headings], numeric):
            headings += 1
        fitting = [place for place in range(headings) if self._fits(self.rows[place])]
        if not fitting:
            above = self.rows[headings - 1] if headings else None
            if above and not named and self._is_misfit_header(above):
                raise TraceError(
                    f"{where}, line {above.line}: the header has {len(above.cells)} names, but "
                    f"the rows have {self.width} cells. Name each column, and quote any cell "
                    "that holds the separator."
                )
            return None, headings
        place = max(fitting, key=lambda place: (*self._header_merit(self.rows[place]), place))
        below = self.rows[place + 1 : place + 2]
        units = place + 1 < headings and self._is_units(below[0])
        return _bare(self.rows[place]), place + 1 + units

    def _columns_of_numbers(self) -> list[int]:
        """Judged from the first row with a number on, so that titles do not count."""
        first = next((n for n, row in enumerate(self.full) if any(map(_is_value, row.cells))), 0)
        rows = [row.cells for row in self.full[first:]]
        rows = rows[len(rows) > 1 :] if len(rows) < 4 else rows[len(rows) // 3 : -1]
        # Actions may mix words with numbers, as `pass` and `1` do.
        headers = filter(self._names_action, self.rows[:10])
        actions = {
            n for row in headers for n, c in enumerate(row.cells) if name_key(c) == self.action
        }
        numeric = []
        for place, cells in enumerate(islice(zip(*rows, strict=True), _SAMPLED_COLUMNS)):
            words = set(filter(is_word, cells))
            if len(words) <= len(cells) // 10 and any(map(_is_value, cells)):
                numeric.append(place)
        return [place for place in numeric if place not in actions]

    def _is_heading(self, row: Row, numeric: Sequence[int]) -> bool:
        if len(row.cells) != self.width:
            return is_word(next(cell for cell in row.cells if cell.strip()))
        if all(map(is_blank, row.cells)):  # dashes for no unit, or a rule under the header
            return True
        recurring = self._recurring(row)
        if any(is_word(row.cells[place]) and place not in recurring for place in numeric):
            return True
        is_title = filled_width(row.cells) == 1 < self.width and is_word(row.cells[0])
        return not recurring and (is_title or self._names_action(row))

    def _recurring(self, row: Row) -> list[int]:
        """The places of its words that also stand lower in the same column."""
        below = [
            each.cells for each in self.full if each.line > row.line and each.cells != row.cells
        ]
        return [
            place
            for place, cell in enumerate(row.cells[: min(self.width, _SAMPLED_COLUMNS)])
            if is_word(cell) and any(cells[place] == cell for cells in below)
        ]

    def _header_merit(self, row: Row) -> tuple[bool, bool, int]:
        names = {cell for cell in _bare(row).cells if cell.strip() and cell[0] not in "(["}
        return self._names_action(row), not row.cells[0].startswith(ASIDES), len(names)

    def _is_units(self, row: Row) -> bool:
        return not any(map(_is_value, row.cells)) and not self._recurring(row)

    def _is_misfit_header(self, row: Row) -> bool:
        if any(name_key(cell) == self.action for cell in row.cells):
            return True
        return self.separator != SPACES and filled_width(row.cells) > max(1, self.width // 2)

    def _header_of_text(self, where: str, *, named: bool) -> tuple[Row | None, int]:
        top = self.rows[:10]
        first = next(filter(self._fits, top), top[0])
        header = next(filter(self._names_action, top), first)
        if header is not first and self._recurring(header):
            header = first  # `action` is merely one of a column's values
        if not self._names_action(header):
            if named:
                return None, top.index(first)
            if self.width < 2 or self._recurring(header):
                raise TraceError(
                    f"{where}, line {header.line}: this is not a header, which a table of text "
                    "alone needs. Add one, or name the columns with --read columns=a,b,action."
                )
        return _bare(header), top.index(header) + 1


def _bare(row: Row) -> Row:
    """Without the `# ` that numpy puts before a header."""
    first, *others = row.cells
    return Row(row.line, [first[2:], *others]) if first.startswith("# ") else row
