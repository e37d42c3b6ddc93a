"""Percepts, or the descriptions of options, gathered by name and then turned into numbers."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from math import isnan, nan
from typing import Any, NamedTuple

import numpy as np

from brain.core.columns import Column, values_in
from brain.core.percept import Percept, Value
from brain.core.schema import Feature, as_number, category_key
from brain.ml.arrays import Mask, Reals, Rows

_FEW_VALUES, _MANY_VALUES = 12, 64
_FEW_FEATURES = 256
_EMPTIEST = 20
"""Beyond a few features, a sheet keeps at most so many cells for each observed value."""


class Patch(NamedTuple):
    """One name's values at some rows."""

    start: int
    values: Column
    rows: Rows | None = None
    """Counted from `start`. None where they follow each other."""
    flags: bool = False
    """Whether its 0 and 1 were false and true."""

    def listed(self) -> list[Any]:
        values = values_in(self.values)
        return [each if each is None else bool(each) for each in values] if self.flags else values

    @property
    def places(self) -> Rows | slice:
        whole = slice(self.start, self.start + len(self.values))
        return whole if self.rows is None else self.start + self.rows

    @property
    def mask(self) -> Mask:
        """Which of its values are observed."""
        values = self.values
        return np.asarray(values != None if values.dtype == object else values == values)  # noqa: E711

    @property
    def observed(self) -> int:
        return int(np.count_nonzero(self.mask))

    def trimmed(self) -> Patch:
        """Only what is observed, with rows that count from the start of the sheet."""
        rows = np.arange(len(self.values)) if self.rows is None else self.rows
        return Patch(0, self.values[self.mask], self.start + rows[self.mask], self.flags)


@dataclass(frozen=True)
class Sheet:
    length: int
    patches: Mapping[str, Sequence[Patch]]
    always: frozenset[str]
    """The names that every row has as keys, observed or not."""

    @classmethod
    def of(cls, maps: Sequence[Percept]) -> Sheet:
        names = list(set[str]().union(*maps))
        if len(names) * len(maps) <= 2 * sum(map(len, maps)):
            by_name = zip(*([*map(each.get, names)] for each in maps), strict=True)
            patches = dict(zip(names, map(_patch, by_name), strict=True))
        else:
            pairs = defaultdict[str, list[tuple[int, Value]]](list)
            for row, each in enumerate(maps):
                for name, value in each.items():
                    pairs[name].append((row, value))
            patches = {
                name: _patch([value for _, value in some], np.array([row for row, _ in some]))
                for name, some in pairs.items()
            }
        kept = {name: [patch] for name, patch in patches.items() if patch.observed}
        return cls(len(maps), kept, frozenset(names).intersection(*maps))

    @classmethod
    def of_columns(cls, columns: Mapping[str, Column], length: int) -> Sheet:
        patches = {name: Patch(0, c, None, c.dtype == np.bool_) for name, c in columns.items()}
        return cls(length, {k: [p] for k, p in patches.items() if p.observed}, frozenset(columns))

    @classmethod
    def joined(cls, sheets: Sequence[Sheet]) -> Sheet:
        patches, length = defaultdict[str, list[Patch]](list), 0
        for sheet in sheets:
            for name, own in sheet.patches.items():
                patches[name] += [each._replace(start=length + each.start) for each in own]
            length += sheet.length
        always = [sheet.always for sheet in sheets if sheet.length] or [frozenset()]
        return cls(length, dict(patches), frozenset.intersection(*always))

    def features(self) -> tuple[Feature, ...]:
        """In the order of their names, so that the order of keys never matters."""
        observed = {name: sum(p.observed for p in self.patches[name]) for name in self.patches}
        most = max(_FEW_FEATURES, _EMPTIEST * sum(observed.values()) // max(1, self.length))
        names = sorted(sorted(observed), key=observed.__getitem__, reverse=True)[:most]
        return tuple(filter(None, (_described(name, self.patches[name]) for name in sorted(names))))

    def raw(self, name: str) -> Column:
        """A name's values as they were given, with None for not observed."""
        column = np.full(self.length, None, object)
        for patch in self.patches.get(name, ()):
            column[patch.places] = np.array(patch.listed(), object)
        return column

    def column(self, feature: Feature) -> Reals:
        """`feature.encode` at every row, in as few bytes as hold it."""
        encode = lru_cache(maxsize=None, typed=True)(feature.encode)  # typed, since True == 1
        column = np.full(self.length, nan)
        for patch in self.patches.get(feature.name, ()):
            plain = feature.kind != "category" and patch.values.dtype != object
            column[patch.places] = patch.values if plain else list(map(encode, patch.listed()))
        return compact(column)


def compact(numbers: Reals) -> Reals:
    """Most features are small counts, and a quarter of the bytes hold those exactly."""
    with np.errstate(over="ignore"):
        smaller: Iterable[Any] = (numbers.astype(kind) for kind in (np.float16, np.float32))
        return next((x for x in smaller if np.array_equal(x, numbers, equal_nan=True)), numbers)


def _patch(values: Sequence[Value], rows: Rows | None = None) -> Patch:
    kinds = set(map(type, values)) - {type(None)}
    if str in kinds or kinds > {bool}:
        return Patch(0, np.array(values, object), rows)
    return Patch(0, compact(np.array(values, np.float64)), rows, kinds == {bool})


def _described(name: str, patches: Sequence[Patch]) -> Feature | None:
    """None for a column of ids, time stamps or free text."""
    mixed = [patch.listed() for patch in patches if patch.values.dtype == object]
    typed = set().union(*(zip(map(type, part), part, strict=True) for part in mixed))
    others = [value for _, value in typed if value is not None]
    if words := {value for value in others if isnan(as_number(value))}:
        values = [value for patch in patches for value in patch.listed() if value is not None]
        if not _are_strays(words, Counter(values)):
            labels = _recurring(
                each if type(each) is str else category_key(each) for each in values
            )
            return Feature(name, "category", tuple(sorted(labels))) if labels else None
    flags = all(patch.flags or patch.values.dtype == object for patch in patches)
    flags &= all(category_key(value) in ("true", "false") for value in others)
    return Feature(name, "flag" if flags else "number")


def _are_strays(words: set[Value], counts: Counter[Value]) -> bool:
    """One mistyped step must not turn a measurement into thousands of categories."""
    strays = sum(counts[word] for word in words)
    return len(counts) > len(words) + _FEW_VALUES and 10 * strays < counts.total()


def _recurring(labels: Iterable[str]) -> list[str]:
    """Of many values, one that never comes back can only be memorised, so it counts as new."""
    spells = Counter(label for label, _ in groupby(labels))
    least = 1 if len(spells) <= _FEW_VALUES else 2 if len(spells) <= _MANY_VALUES else 5
    return [label for label, count in spells.items() if count >= least]
