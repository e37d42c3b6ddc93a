"""Large tables, through pandas' parser. Its import alone takes longer than a small table does."""

import gzip
import io
import json
import warnings
import zlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from brain.traces.reader import read_bytes
from brain.traces.spellings import is_blank
from brain.traces.tables.grid import Cells, Raw
from brain.traces.tables.layout import SPACES, Layout, is_summary_label
from brain.traces.tables.numbers import is_number, plain_number, split_unit
from brain.traces.text import read_utf8

if TYPE_CHECKING:
    from pandas import DataFrame, Series

LARGE_BYTES = 2**20

_NO_NUMBER = ["", "NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "None", "#N/A", "-", "?"]


def columns_by_pandas(
    path: Path, layout: Layout, encoding: str, *, exact: bool
) -> list[Raw] | None:
    """None for a small or an irregular table, which is then read and checked row by row."""
    opening = read_bytes(path, LARGE_BYTES)
    if len(opening) < LARGE_BYTES:
        return None
    source: Path | io.BytesIO = path  # pandas reads a named file on several threads
    skipped = layout.first_line - 1
    if encoding or skipped > 1 or not json.detect_encoding(opening).startswith("utf-8"):
        source, skipped = io.BytesIO(_body(path, layout, encoding)), 0
    kinds = _text_kinds(layout, exact=exact)
    frame = _parse(source, skipped, layout, kinds)
    if frame is None or not _is_regular(frame, layout, kinds):
        return None
    if frame.iloc[:, -1].hasnans:
        # pandas fills up a row that is too short, so only the separators can tell.
        separators = _body(path, layout, encoding).count(layout.separator.encode())
        if layout.separator == SPACES or separators != len(frame) * (frame.shape[1] - 1):
            return None
        frame = frame.dropna(how="all")
    return [_raw(frame[place], kinds.get(place)) for place in range(layout.width)]


def _body(path: Path, layout: Layout, encoding: str) -> bytes:
    raw = read_utf8(path, encoding)
    above = raw[:LARGE_BYTES].splitlines(keepends=True)[: layout.first_line - 1]
    return raw[sum(map(len, above)) :]


def _text_kinds(layout: Layout, *, exact: bool) -> dict[int, str]:
    """For each column that holds text, whether its texts repeat or are all different."""
    kinds = {}
    rows = [row.cells[: layout.width] for row in layout.sample if len(row.cells) >= layout.width]
    for place, cells in enumerate(zip(*rows, strict=True)):
        filled = [
            cell.strip().replace(layout.mark or ".", ".") for cell in cells if not is_blank(cell)
        ]
        if any(plain_number(cell) is None or _has_leading_zero(cell) for cell in filled):
            unique = len(set(filled)) == len(cells) and all(map(_is_label, filled))
            kinds[place] = "object" if unique and not exact else "category"
    return kinds


def _has_leading_zero(cell: str) -> bool:
    return len(cell) > 1 and cell[0] == "0" and cell.isdigit()


def _is_label(cell: str) -> bool:
    """An id or a time stamp, and not a number in some other dress."""
    return not is_number(cell) and split_unit(cell) is None


def _parse(
    source: Path | io.BytesIO, skipped: int, layout: Layout, kinds: dict[int, str]
) -> "DataFrame | None":
    import pandas as pd

    # Before 3.1, pandas' default can miss a number's last digit.
    is_exact = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)
    precision: dict[str, Any] = {} if is_exact else {"float_precision": "round_trip"}
    places = range(len(layout.sample[0].cells))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            frame: DataFrame = pd.read_csv(
                source,
                sep=r"\s+" if layout.separator == SPACES else layout.separator,
                decimal=layout.mark or ".",
                header=None,
                skiprows=skipped,
                skipinitialspace=True,
                dtype=dict(kinds),
                keep_default_na=False,
                na_values={n: [""] if kinds.get(n) == "category" else _NO_NUMBER for n in places},
                **precision,
            )
    except (ValueError, OverflowError, EOFError, zlib.error, gzip.BadGzipFile):
        return None
    return frame


def _is_regular(frame: "DataFrame", layout: Layout, kinds: dict[int, str]) -> bool:
    if frame.shape[1] < layout.width or frame.iloc[:, layout.width :].notna().any(axis=None):
        return False
    if any(frame[n].dtype.kind not in "if" for n in range(layout.width) if n not in kinds):
        return False
    header_again = layout.header and kinds.get(0) and (frame[0] == layout.header[0]).any()
    return not header_again and not is_summary_label(str(frame[0].iloc[-1]))


def _raw(column: "Series[Any]", kind: str | None) -> Raw:
    if kind is None:
        return column.to_numpy()
    if kind == "object":
        return column.to_numpy(dtype=object, na_value=None)
    texts, codes = list(column.cat.categories), column.cat.codes.to_numpy()
    if column.hasnans:
        texts, codes = [*texts, ""], np.where(codes < 0, np.intp(len(texts)), codes)
    return Cells(texts, codes)
