"""The lists, maps and grids in percepts, read from their dotted names."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from brain.core.percept import COLUMN, KEY, ROW
from brain.core.schema import Feature
from brain.ml.arrays import Reals, Rows
from brain.ml.sheet import Patch, Sheet

_FEWEST_ALIKE = 3
_LONGEST_POINT = 3
_INDEX = re.compile(r"[0-9]{1,15}")

type _Names = dict[str, dict[str, str]]
"""For each item's key and each field, the dotted name."""


@dataclass(frozen=True)
class Things:
    """One list of the percept. Its items at all steps lie end to end."""

    name: str
    is_grid: bool
    varies: bool
    """Whether an item may be absent."""
    names: _Names
    percepts: Sheet

    @property
    def dotted_names(self) -> list[str]:
        return [name for fields in self.names.values() for name in fields.values()]

    @property
    def sizes(self) -> Rows:
        return self._items[0]

    @property
    def sheet(self) -> Sheet:
        """A row for each item. An item that is a plain value has the field ""."""
        return self._items[1]

    @cached_property
    def features(self) -> tuple[Feature, ...]:
        return self.sheet.features()

    @cached_property
    def columns(self) -> list[Reals]:
        return list(map(self.sheet.column, self.features))

    @cached_property
    def _items(self) -> tuple[Rows, Sheet]:
        numbered = all(map(_is_index, self.names))
        keys = sorted(self.names, key=lambda key: [(len(part), part) for part in key.split(".")])
        parts = [
            (place, field, patch.trimmed())
            for place, key in enumerate(keys)
            for field, name in self.names[key].items()
            for patch in self.percepts.patches[name]
        ]
        codes = [
            patch.rows * len(keys) + place for place, _, patch in parts if patch.rows is not None
        ]
        items, rows = np.unique(np.concatenate(codes), return_inverse=True)
        ends = np.cumsum(list(map(len, codes)))[:-1]
        patches = defaultdict[str, list[Patch]](list)
        for (_, field, patch), own in zip(parts, np.split(rows, ends), strict=True):
            patches[field].append(patch._replace(rows=own))
        steps, places = np.divmod(items, len(keys))
        if self.is_grid:
            where = dict(
                zip((ROW, COLUMN), np.array([k.split(".") for k in keys], float).T, strict=True)
            )
        else:
            where = {KEY: np.array(keys, float if numbered else object)}
        patches |= {field: [Patch(0, values[places])] for field, values in where.items()}
        sizes = np.bincount(steps, minlength=self.percepts.length)
        return sizes, Sheet(len(items), dict(patches), frozenset())


def find_things(sheet: Sheet) -> tuple[Things, ...]:
    return tuple(_within("", {name: name for name in sorted(sheet.patches)}, sheet))


def _within(prefix: str, names: Mapping[str, str], sheet: Sheet) -> Iterator[Things]:
    """`names` leads from what follows the prefix to the whole name."""
    children = _by_first_part(names)
    varies = not sheet.always.issuperset(names.values()) or any(
        sum(patch.observed for patch in sheet.patches[name]) < sheet.length
        for name in names.values()
    )
    fields = {frozenset(each) for each in children.values()}
    inner = {field.partition(".")[0] for each in fields for field in each}
    if prefix and all(map(_is_index, children)):
        square = len(children) == len(inner) == _LONGEST_POINT
        if all(map(_is_index, inner)) and (square or len(inner) > _LONGEST_POINT) and not varies:
            cells = {
                f"{row}.{column}": own
                for row, rest in children.items()
                for column, own in _by_first_part(rest).items()
            }
            yield Things(prefix, True, False, cells, sheet)
        elif inner != {""} or _is_list_of_values(names, sheet):
            yield Things(prefix, False, varies, children, sheet)
    elif prefix and _is_keyed_by_id(children, sheet):
        yield Things(prefix, False, varies, children, sheet)
    else:
        for key, rest in children.items():
            if deeper := {field: name for field, name in rest.items() if field}:
                yield from _within(f"{prefix}.{key}" if prefix else key, deeper, sheet)


def _by_first_part(names: Mapping[str, str]) -> _Names:
    children: _Names = defaultdict(dict)
    for rest, name in names.items():
        key, _, field = rest.partition(".")
        children[key][field] = name
    return dict(children)


def _is_list_of_values(names: Mapping[str, str], sheet: Sheet) -> bool:
    """Numbers that come and go together are a point or a row of sensors, each with a meaning."""
    patches = [sheet.patches[name] for name in names.values()]
    uneven = len({sum(patch.observed for patch in own) for own in patches}) > 1
    words = all(patch.values.dtype == object for own in patches for patch in own)
    return words or (uneven and not sheet.always.issuperset(names.values()))


def _is_keyed_by_id(children: _Names, sheet: Sheet) -> bool:
    """Several records with the same fields, or plain values under keys that come and go."""
    fields = {frozenset(each) for each in children.values()}
    common = frozenset.intersection(*fields)
    if len(children) < _FEWEST_ALIKE or 2 * len(common) <= len(frozenset.union(*fields)):
        return False
    return common != {""} or sheet.always.isdisjoint(each[""] for each in children.values())


def _is_index(key: str) -> bool:
    return bool(_INDEX.fullmatch(key))
