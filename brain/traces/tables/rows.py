"""A table's text as rows, each with the line on which it starts."""

import csv
import io
from collections.abc import Iterator, Sequence
from typing import NamedTuple

SPACES = " "

csv.field_size_limit(2**31 - 1)  # a cell may hold a whole scene


class Row(NamedTuple):
    line: int
    cells: list[str]


def rows_of(text: str, separator: str) -> Iterator[Row]:
    """Those that are not empty."""
    lines: Iterator[str] = io.StringIO(text, newline="")
    if separator == SPACES:
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    for cells in reader:
        if "".join(cells).strip():
            yield Row(line, cells)
        line = reader.line_num + 1


def filled(cells: Sequence[str]) -> list[str]:
    return [cell for cell in cells if cell.strip()]
