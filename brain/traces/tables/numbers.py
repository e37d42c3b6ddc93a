"""Numbers as people and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import islice
from typing import Literal

from brain.traces.spellings import is_blank

type Mark = Literal["", ".", ","]
"""A table's decimal mark, or nothing where it is not known."""

FLAGS = {"true": True, "false": False}

_MOST_RANKS = 15
_MOST_LEVELS = 20

_PLAIN = re.compile(r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?", re.ASCII)
_WHOLE = re.compile(r"[-+]?\d{1,19}", re.ASCII)
_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_ACCOUNTED = re.compile(r"\((\d.*)\)|(\d.*)-")
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(?:[, ']\d{3})+(?:\.\d+)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(?:[. ']\d{3})+(?:,\d+)?"),
}
_WITH_UNIT = re.compile(r"([-+]?)([$€£¥]?) ?([-+]?\d(?:[\d.,]*\d)?)( ?[^\d\s.,-][^\d\s]{0,5})?")


def plain_number(text: str) -> int | float | None:
    if _WHOLE.fullmatch(text) and abs(whole := int(text)) < 2**63:
        return whole
    return float(text) if _PLAIN.fullmatch(text) else None


def number(text: str, mark: Mark) -> int | float | None:
    """Also with a decimal comma, grouped digits, or a typographer's or an accountant's minus."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-")
    if mark == "," and not _GROUPED[","].fullmatch(text.strip("()-")):
        text = text.replace(",", ".")
    elif mark == ",":
        text = re.sub(r"[. ']", "", text).replace(",", ".")
    elif _GROUPED["."].fullmatch(text.strip("()-")):
        text = re.sub(r"[, ']", "", text)
    if (found := plain_number(text)) is not None:
        return found
    negative = _ACCOUNTED.fullmatch(text)
    return plain_number(f"-{negative[1] or negative[2]}") if negative else None


@lru_cache(maxsize=2**14)
def is_value(cell: str) -> bool:
    """A number with either decimal mark, or a flag."""
    text = cell.strip()
    if _PLAIN.fullmatch(text) or text.casefold() in FLAGS:
        return True
    return number(text, ".") is not None or number(text, ",") is not None


def is_word(cell: str) -> bool:
    return not (is_value(cell) or is_blank(cell))


def are_measured(numbers: Collection[float]) -> bool:
    """Whether these distinct numbers are measurements, and not ranks such as a card's."""
    return len(numbers) > _MOST_RANKS or any(each % 1 for each in numbers)


def are_continuous(actions: Iterable[str], steps: int) -> bool:
    """Whether these distinct actions are measurements, and not a few levels of one."""
    fractions = sum((plain_number(name) or 0) % 1 > 0 for name in islice(actions, 200))
    return fractions > min(_MOST_LEVELS, max(steps / 2, 4))


def is_ambiguous(text: str) -> bool:
    """`1,234` is a little over one, or over a thousand."""
    return "," in text and bool(_EITHER_WAY.fullmatch(text))


def marks_in(cells: Iterable[str]) -> set[Mark]:
    """The decimal marks that these cells prove."""
    marks = set[Mark]()
    for cell in cells:
        if ("," in cell or "." in cell) and not _EITHER_WAY.fullmatch(cell):
            last: Mark = "," if cell.rfind(",") > cell.rfind(".") else "."
            other: Mark = "." if last == "," else ","
            mark = last if cell.count(last) == 1 else other
            if number(cell, mark) is not None:
                marks.add(mark)
    return marks


def split_unit(text: str) -> tuple[str, str] | None:
    """`("2.5", " m")` for `2.5 m`."""
    found = _WITH_UNIT.fullmatch(text)
    if found is None:
        return None
    sign, currency, digits, unit = found.groups("")
    return sign + digits, currency + unit
