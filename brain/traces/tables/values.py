"""The values that a column's cells stand for, judged over all the tables that have the column."""

import logging
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isfinite

import numpy as np

from brain.core.action import action_name
from brain.core.columns import Column, column_of
from brain.core.errors import TraceError
from brain.core.percept import Value
from brain.support.phrases import some_of
from brain.traces import spellings
from brain.traces.nested import finite
from brain.traces.spellings import UNOBSERVED, is_blank, tidy
from brain.traces.tables import exact, numbers
from brain.traces.tables.table import Cells, Raw, Table

log = logging.getLogger(__name__)

_NUMBERS_TO_A_STRAY = 20
_MOST_CATEGORIES = 1000


@dataclass
class _Part:
    """One table's share of a column, with the value of each distinct text."""

    table: Table
    cells: Cells
    values: list[Value]

    def where(self, value: Value) -> str:
        return self.table.where(self.cells.first_row(self.cells.texts[self.values.index(value)]))

    def earliest(self, values: Collection[str]) -> Value:
        """The one of these that comes first in the table, whatever the order of its texts."""
        codes = self.cells.codes
        is_wanted = np.array([value in values for value in self.values])
        return self.values[int(codes[is_wanted[codes].argmax()])]

    @cached_property
    def counts(self) -> list[int]:
        return list(np.bincount(self.cells.codes, minlength=len(self.values)).tolist())

    def words(self) -> Counter[str]:
        words = Counter[str]()
        for value, count in zip(self.values, self.counts, strict=True):
            if isinstance(value, str):
                words[value] += count
        return words

    def change(self, changes: Mapping[str, Value]) -> None:
        self.values = [changes.get(v, v) if isinstance(v, str) else v for v in self.values]


def values_of(
    name: str, raws: Mapping[Table, Raw], *, as_text: bool, fold: bool
) -> dict[Table, Column]:
    """A feature's or a parameter's column in each table."""
    columns, parts = {}, []
    for table, raw in raws.items():
        if not (as_text or isinstance(raw, Cells)):
            columns[table] = raw
            continue
        cells = Cells.of(raw)
        if table.exact:
            values = [exact.value_of(text, table.mark) for text in cells.texts]
            columns[table] = column_of(values)[cells.codes]
        elif _are_ids(cells.texts):  # not worth a look each
            ids = [None if text.casefold() in UNOBSERVED else text for text in cells.texts]
            columns[table] = np.array(ids, object)[cells.codes]
        else:
            parts.append(_Part(table, cells, list(map(_text, cells.texts))))
    if parts and not as_text:
        _read_numbers(name, parts, [each for each in columns.values() if each.dtype != object])
    if fold:
        _respell(parts)
    columns |= {part.table: column_of(part.values)[part.cells.codes] for part in parts}
    return {table: finite(name, column) for table, column in columns.items()}


def action_names(raws: Mapping[Table, Raw], *, fold: bool) -> dict[Table, Cells]:
    """An empty name stands for no action."""
    parts = []
    for table, raw in raws.items():
        cells = Cells.of(raw)
        parts.append(_Part(table, cells, list(_action_names(cells.texts, table))))
    if fold:
        _respell([part for part in parts if not part.table.exact])
    return {part.table: Cells(list(map(str, part.values)), part.cells.codes) for part in parts}


def written_name(text: str, table: Table) -> str:
    if table.exact:
        return text.removeprefix(exact.TEXT_MARK)
    name = exact.unmarked(tidy(text))
    return name and action_name(name)


def _action_names(texts: Sequence[str], table: Table) -> list[str]:
    """`1.50` and `1,5` are the action `1.5`, unless that would make one name of two."""
    names = [written_name(text, table) for text in texts]
    if table.exact:
        return names
    # A null action is one that does nothing.
    names = ["" if name.casefold() in UNOBSERVED - {"null"} else name for name in names]
    plain = {name: _plain_name(name, table.mark) for name in names}
    if len(set(plain.values())) < len(set(map(str.casefold, plain))):
        return names
    return [plain[name] for name in names]


def _plain_name(name: str, mark: numbers.Mark) -> str:
    if name.casefold() in numbers.FLAGS:
        return name.casefold()
    number = numbers.plain_number(name.replace(mark or ".", "."))
    is_code = name.lstrip("+-").isdigit() or ("." not in name and "e" in name.lower())  # 0101, 1e2
    return name if number is None or is_code or not isfinite(number) else action_name(number)


def _are_ids(texts: Sequence[str]) -> bool:
    labels = (numbers.is_word(text) and not numbers.split_unit(text) for text in texts[:100])
    return len(texts) > _MOST_CATEGORIES and sum(labels) > 90


def _text(cell: str) -> str | None:
    text = tidy(cell)
    return None if text.casefold() in UNOBSERVED else exact.unmarked(text)


def _read_numbers(name: str, parts: Sequence[_Part], parsed: Sequence[Column]) -> None:
    """A column holds numbers or categories, and one that is between the two is refused."""
    _strip_unit(name, parts, has_bare_numbers=bool(parsed))
    found = [_numbers_in(part) for part in parts]
    words, count = Counter[str](), sum(map(len, parsed))
    for part, its in zip(parts, found, strict=True):
        words.update({word: n for word, n in part.words().items() if word not in its})
        count += sum(n for word, n in part.words().items() if word in its)
    strays = {word: n for word, n in words.items() if not is_blank(word)}
    amounts = {amount for its in found for amount in its.values()}
    amounts.update(*(column[np.isfinite(column)][:1000].tolist() for column in parsed))
    is_rare = sum(strays.values()) <= max(count // _NUMBERS_TO_A_STRAY, count >= 5)
    if strays and (is_rare or (numbers.are_measured(amounts) and len(amounts) > len(strays))):
        raise _stray(name, parts, strays, "holds numbers")
    if count and words and not strays:
        log.info("Read %s among the numbers of %.60r as not observed.", some_of(words), name)
    for part, its in zip(parts, found, strict=True):
        if strays:  # among categories, 007 is not 7
            part.change({t: n for t, n in its.items() if type(n) is bool or str(n) == t})
        elif count:
            part.change(dict.fromkeys(words) | its)


def _numbers_in(part: _Part) -> dict[str, float]:
    """Flags count among them."""
    texts = list(part.words())
    mark = part.table.mark or min(numbers.marks_in(texts), default="")
    if not mark and (doubtful := next(filter(numbers.is_ambiguous, texts), None)):
        raise TraceError(
            f"{part.where(doubtful)}: the comma in {doubtful!r} may mark decimals or thousands. "
            "Say which with --read decimal=comma or --read decimal=point."
        )
    found = {text: numbers.FLAGS.get(text.casefold(), numbers.number(text, mark)) for text in texts}
    return {text: number for text, number in found.items() if number is not None}


def _strip_unit(name: str, parts: Sequence[_Part], *, has_bare_numbers: bool) -> None:
    """`2.5 m` and `3 m` are numbers, but `2H` and `3H` are bids."""
    texts = [text for part in parts for text in part.words() if not is_blank(text)]
    splits = {text: split for text in texts if (split := numbers.split_unit(text))}
    units = Counter(unit.strip() for _, unit in splits.values())
    if not any(units) or len(splits) <= len(texts) / 2:
        return
    unit = units.most_common(1)[0][0]
    is_measured = numbers.are_measured({numbers.number(n, ",") or 0 for n, _ in splits.values()})
    odd = {text for text in texts if text not in splits or splits[text][1].strip() != unit}
    if odd and is_measured:
        raise _stray(name, parts, odd, f"is in {unit!r}" if unit else "holds numbers")
    if odd or not (is_measured or not unit.isalpha() or " " in "".join(texts)):
        return
    if has_bare_numbers:
        raise _stray(name, parts, splits, "holds bare numbers in other files")
    if "%" in unit:
        raise _stray(name, parts, splits, "may reach a game as 5 or 0.05, as percentages do")
    log.info("%s: read %.60r as numbers, without %r.", parts[0].table.source, name, unit)
    for part in parts:
        part.change({text: digits for text, (digits, _) in splits.items()})


def _stray(name: str, parts: Sequence[_Part], texts: Collection[str], rule: str) -> TraceError:
    part = next(part for part in parts if any(value in texts for value in part.values))
    text = part.earliest(texts)
    return TraceError(
        f"{part.where(text)}: {name!r:.60} {rule}, but here it is {text!r:.60}. Write plain "
        f"numbers in one unit or empty cells, or read categories with --read text={name:.60}."
    )


def _respell(parts: Sequence[_Part]) -> None:
    texts = {value for part in parts for value in part.values if isinstance(value, str)}
    if len(set(map(spellings.value_key, texts))) == len(texts):
        return  # without counting a million rows
    changes = spellings.respellings([part.words() for part in parts], spellings.are_two_symbols)
    spellings.note_respellings(changes)
    for part in parts:
        part.change(changes)
