"""What a column's cells mean, judged over all the files that have the column."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import isinf, nan

import numpy as np

from brain.core.action import action_name
from brain.core.columns import Column
from brain.core.errors import TraceError
from brain.core.percept import Value
from brain.support.phrases import some_of
from brain.traces.spellings import (
    UNOBSERVED,
    are_two_symbols,
    is_blank,
    note_respellings,
    respellings,
    tidy,
    value_key,
)
from brain.traces.tables import exact, numbers
from brain.traces.tables.grid import Cells, Grid, Part

log = logging.getLogger(__name__)

_ONLY_PLAIN_NUMBERS = re.compile(r"[-+\d.eE]*", re.ASCII)
_NUMBERS_TO_A_STRAY = 20


@dataclass
class _Read:
    """A part's distinct texts, and the value that each stands for."""

    grid: Grid
    cells: Cells
    values: list[Value]

    def words(self) -> Counter[str]:
        words = Counter[str]()
        for value, count in zip(self.values, self.cells.counts, strict=True):
            if isinstance(value, str):
                words[value] += count
        return words

    def change(self, changes: dict[str, Value] | dict[str, str]) -> None:
        self.values = [changes.get(v, v) if isinstance(v, str) else v for v in self.values]

    def where(self, value: Value) -> str:
        return self.grid.where(self.cells.first_row(self.values.index(value)))


def values_of(name: str, parts: Sequence[Part], *, as_text: bool, fold: bool) -> list[Column]:
    """A feature's or a parameter's column in each file."""
    columns: dict[int, Column] = {}
    typed: dict[int, _Read] = {}
    for place, part in enumerate(parts):
        raw = Cells.of(part.raw) if as_text else part.raw
        if not isinstance(raw, Cells):
            columns[place] = raw
        elif not as_text and (plain := _plain_numbers(raw, part.grid.mark)) is not None:
            columns[place] = plain
        elif part.grid.exact:
            values = [exact.value_of(text, part.grid.mark) for text in raw.texts]
            columns[place] = _array(values)[raw.codes]
        else:
            typed[place] = _Read(part.grid, raw, _typed_values(name, raw, part.grid, as_text))
    if typed and not as_text:
        parsed = sum(len(column) for column in columns.values() if column.dtype != object)
        _settle_words_among_numbers(name, list(typed.values()), parsed)
    if fold:
        _respell(list(typed.values()))
    columns |= {place: _array(read.values)[read.cells.codes] for place, read in typed.items()}
    return [_finite(name, columns[place]) for place in range(len(parts))]


def names_of(parts: Sequence[Part], *, fold: bool) -> list[Cells]:
    """An action's or an episode's column in each file. An empty name stands for none."""
    reads = []
    for part in parts:
        cells = Cells.of(part.raw)
        reads.append(_Read(part.grid, cells, [_name(text, part.grid) for text in cells.texts]))
    if fold:
        _respell([read for read in reads if not read.grid.exact])
    return [Cells(list(map(str, read.values)), read.cells.codes) for read in reads]


def _name(text: str, grid: Grid) -> str:
    if grid.exact:
        return text.removeprefix(exact.TEXT_MARK)
    name = unmarked(tidy(text))
    if name.casefold() in UNOBSERVED - {"null"}:  # a null action is one that does nothing
        return ""
    if name.lstrip("+-").isdigit():  # 0101 may be four buttons
        return name
    number = numbers.number(name, grid.mark or ("," if "," in name else "."))
    if name.casefold() in numbers.FLAGS:
        return name.casefold()
    return action_name(name if number is None or isinf(number) else number)


def unmarked(text: str) -> str:
    """Without the apostrophe that keeps `=1+1` from being a formula."""
    is_marked = text.startswith(exact.TEXT_MARK) and text[1:].startswith(exact.FORMULA_STARTS)
    return text[1:] if is_marked else text


def _plain_numbers(cells: Cells, mark: numbers.Mark) -> Column | None:
    """The common case, without a look at each cell."""
    together = "".join(cells.texts)
    if not _ONLY_PLAIN_NUMBERS.fullmatch(together) or (mark == "," and "." in together):
        return None
    try:
        if "" not in cells.texts and together.replace("-", "").isdigit():
            return np.array(list(map(int, cells.texts)), np.int64).take(cells.codes)
        return np.array([float(text) if text else nan for text in cells.texts]).take(cells.codes)
    except ValueError, OverflowError:
        return None


def _typed_values(name: str, cells: Cells, grid: Grid, as_text: bool) -> list[Value]:
    texts = [tidy(text) for text in cells.texts]
    if as_text:
        return [None if text.casefold() in UNOBSERVED else unmarked(text) for text in texts]
    texts = _without_unit(name, texts, grid)
    mark = grid.mark or min(numbers.marks_in(texts), default="")
    if not mark and (doubtful := next(filter(numbers.is_ambiguous, texts), None)):
        row = cells.first_row(texts.index(doubtful))
        raise TraceError(
            f"{grid.where(row)}: the comma in {doubtful!r} may mark decimals or thousands. "
            "Say which with --read decimal=comma or --read decimal=point."
        )
    return [_value(text, mark) for text in texts]


def _value(text: str, mark: numbers.Mark) -> Value:
    key = text.casefold()
    if key in UNOBSERVED or key in numbers.FLAGS:
        return numbers.FLAGS.get(key)
    number = numbers.number(text, mark)
    return unmarked(text) if number is None else number


def _without_unit(name: str, texts: list[str], grid: Grid) -> list[str]:
    """`2.5 m` and `3 m` are numbers, but `2H` and `3H` are bids, and a lone `5k` is a slip."""
    splits = {}
    for text in texts:
        if not is_blank(text):
            if (split := numbers.split_unit(text)) is None:
                return texts
            splits[text] = split
    units = {unit.strip() for _, unit in splits.values()}
    is_joined = not any(" " in text for text in splits)
    counts = all(digits.isdigit() for digits, _ in splits.values()) and len(splits) < 15
    if len(units) != 1 or not (unit := units.pop()) or (counts and is_joined and unit.isalpha()):
        return texts
    if "%" in unit:
        raise TraceError(
            f"{grid.source}: {name!r:.60} holds percentages, and a game may send 5% as 5 or as "
            f"0.05. Save the column as plain numbers, or keep it as text with --read text=NAME."
        )
    log.info("%s: read %.60r as numbers, without %r.", grid.source, name, unit)
    return [splits[text][0] if text in splits else text for text in texts]


def _settle_words_among_numbers(name: str, reads: Sequence[_Read], parsed: int) -> None:
    words = Counter[str]()
    for read in reads:
        words.update(read.words())
    count = parsed + sum(
        count
        for read in reads
        for value, count in zip(read.values, read.cells.counts, strict=True)
        if isinstance(value, int | float)
    )
    if not words or not count:
        return
    strays = [word for word in words if not is_blank(word)]
    if not strays:
        log.info("Read %s among the numbers of %.60r as not observed.", some_of(words), name)
        for read in reads:
            read.change(dict.fromkeys(words))
    elif (found := sum(words[word] for word in strays)) * _NUMBERS_TO_A_STRAY <= count or (
        found == 1 and count >= 5
    ):
        read = next(read for read in reads if strays[0] in read.values)
        raise TraceError(
            f"{read.where(strays[0])}: {name!r:.60} holds numbers, but here it is "
            f"{strays[0]!r:.60}. Correct the cell, empty it, or read the column as categories "
            f"with --read text={name:.60}."
        )


def _respell(reads: Sequence[_Read]) -> None:
    spellings = {value for read in reads for value in read.values if isinstance(value, str)}
    if len(set(map(value_key, spellings))) == len(spellings):
        return  # without counting a million rows
    changes = respellings([read.words() for read in reads], are_two_symbols)
    note_respellings(changes)
    for read in reads:
        read.change(changes)


def _array(values: Sequence[Value]) -> Column:
    kinds = set(map(type, values))
    if kinds == {int} or kinds == {bool}:
        return np.array(values)
    return np.array(values, dtype=object if kinds & {str, bool} else np.float64)


def _finite(name: str, column: Column) -> Column:
    if column.dtype.kind != "f" or not np.isinf(column).any():
        return column
    log.info("Read infinity among the numbers of %.60r as not observed.", name)
    return np.where(np.isinf(column), nan, column)
