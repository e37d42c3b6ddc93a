"""Large tables, through pandas' parser. Its import alone takes longer than a small table does."""

import io
import re
import warnings
from collections.abc import Collection
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from brain.traces.spellings import UNOBSERVED, is_blank
from brain.traces.tables.exact import is_ours
from brain.traces.tables.grid import Cells, Raw
from brain.traces.tables.layout import SPACES, Layout, is_summary_label
from brain.traces.tables.numbers import is_number, plain_number, split_unit
from brain.traces.text import read_text

_BREAK = re.compile(r'[\r\n"]')
_NO_NUMBER = ["", "NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "None", "#N/A", "-", "?"]

# The types that pandas is asked for. It turns categories such as 007 into numbers where it can.
_WORDS, _AS_WRITTEN, _ALL_DIFFERENT = "category", "str", "object"
_TO_UNDERSTAND = (_WORDS, _AS_WRITTEN)

# Before 3.1, pandas' default can miss a number's last digit.
_IS_PRECISE = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)
_PRECISION: dict[str, Any] = {} if _IS_PRECISE else {"float_precision": "round_trip"}


def columns_by_pandas(
    path: Path, layout: Layout, encoding: str, texts: Collection[int]
) -> list[Raw] | None:
    """None for an irregular table, which is then read and checked row by row.

    The columns at the places in `texts` are kept as they are written.
    """
    kinds = _text_kinds(layout) | dict.fromkeys(texts, _AS_WRITTEN)
    try:
        frame = _parse(path, layout, encoding, kinds)
        late = [n for n, its in enumerate(frame.dtypes) if n not in kinds and its.kind not in "if"]
        if late:  # these have their first text below the sample
            kinds |= dict.fromkeys(late, _AS_WRITTEN)
            frame = _parse(path, layout, encoding, kinds)
    except ValueError, OverflowError:
        return None
    if not _is_regular(frame, layout, kinds):
        return None
    if frame.iloc[:, -1].hasnans:
        if _has_short_rows(frame, _body(path, layout, encoding), layout.separator):
            return None
        frame = frame.dropna(how="all")
    return [_raw(frame[place], kinds.get(place)) for place in range(layout.width)]


def _body(path: Path, layout: Layout, encoding: str) -> bytes:
    """The rows of steps alone, as UTF-8."""
    rows = io.TextIOWrapper(io.BytesIO(read_text(path, encoding).encode()), "utf-8", newline="")
    for _ in range(layout.first_line - 1):
        rows.readline()
    return rows.read().encode()


def _text_kinds(layout: Layout) -> dict[int, str]:
    kinds = {}
    rows = [row.cells[: layout.width] for row in layout.sample if len(row.cells) >= layout.width]
    for place, cells in enumerate(zip(*rows, strict=True)):
        filled = {cell.strip().replace(layout.mark or ".", ".") for cell in cells}
        words = [cell for cell in filled if not _is_plain(cell)]
        if len(words) < len(filled):
            words = [word for word in words if not is_blank(word)]  # a ? among numbers
        if any(word.casefold() not in UNOBSERVED for word in words):
            labels = [word for word in words if _is_label(word) and not is_blank(word)]
            unique = len(labels) == len(cells) > 20 and not is_ours(layout.header)
            kinds[place] = _ALL_DIFFERENT if unique else _WORDS if labels else _AS_WRITTEN
    return kinds


def _is_plain(cell: str) -> bool:
    has_leading_zero = len(cell) > 1 and cell[0] == "0" and cell.isdigit()
    return plain_number(cell) is not None and not has_leading_zero


def _is_label(cell: str) -> bool:
    """An id or a time stamp, and not a number in some other dress."""
    return not is_number(cell) and split_unit(cell) is None


def _parse(path: Path, layout: Layout, encoding: str, kinds: dict[int, str]) -> pd.DataFrame:
    # pandas reads a named file on several threads, but it skips rows and not lines.
    above = "".join(chain(layout.header or (), *(title.cells for title in layout.titles)))
    is_simple = encoding == "utf-8" and path.suffix.lower() != ".gz" and not _BREAK.search(above)
    with path.open("rb") as file:  # it also miscounts rows that end in a bare carriage return
        is_simple &= b"\n" in file.read(2**16)
    no_number = [""] if is_ours(layout.header) else _NO_NUMBER
    places = range(len(layout.sample[0].cells))
    blanks: Any = {n: [""] if kinds.get(n) in _TO_UNDERSTAND else no_number for n in places}
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        frame: pd.DataFrame = pd.read_csv(
            path.absolute() if is_simple else io.BytesIO(_body(path, layout, encoding)),
            sep=r"\s+" if layout.separator == SPACES else layout.separator,
            decimal=layout.mark or ".",
            header=None,
            skiprows=layout.first_line - 1 if is_simple else 0,
            skipinitialspace=True,
            compression=None,
            dtype=dict(kinds),
            keep_default_na=False,
            na_values=blanks,
            **_PRECISION,
        )
    return frame


def _is_regular(frame: pd.DataFrame, layout: Layout, kinds: dict[int, str]) -> bool:
    """Whether every row is a step: no comment, no second header and no total."""
    if frame.shape[1] < layout.width or frame.iloc[:, layout.width :].count().any():
        return False
    if 0 not in kinds:
        return True
    first = frame[0]
    header_again = layout.header and (first == layout.header[0]).any()
    is_commented = any(str(text).startswith("# ") for text in first.unique())
    return not (header_again or is_commented or is_summary_label(str(first.iloc[-1])))


def _has_short_rows(frame: pd.DataFrame, body: bytes, separator: str) -> bool:
    """pandas fills up a row that is too short, so only the separators can tell."""
    quoted = b"".join(body.split(b'"')[1::2])
    between_cells = body.count(separator.encode()) - quoted.count(separator.encode())
    return separator == SPACES or between_cells != len(frame) * (frame.shape[1] - 1)


def _raw(column: pd.Series[Any], kind: str | None) -> Raw:
    if kind is None:
        return column.to_numpy()
    if kind == _ALL_DIFFERENT:  # ids and time stamps, which are not worth a look each
        return np.where(column.isna(), np.array(None), column.to_numpy(object))
    if kind == _AS_WRITTEN:
        return Cells.of(column.to_numpy(object))
    texts, codes = list(map(str, column.cat.categories)), column.cat.codes.to_numpy()
    if column.hasnans:
        texts, codes = [*texts, ""], np.where(codes < 0, np.intp(len(texts)), codes)
    return Cells(texts, codes)
