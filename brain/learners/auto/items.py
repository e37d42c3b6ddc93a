"""Reading a list's items out of a situation, in play."""

from collections.abc import Callable, Collection
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

from brain.core.episode import Situation
from brain.core.errors import SchemaError
from brain.core.percept import COLUMN, KEY, ROW, Percept, Value
from brain.core.schema import loose_name, with_features
from brain.learners.auto.layout import ItemList

type Item = dict[Any, Any]
"""Numbers by column. Under None are all its fields by name, as they were given."""


class ItemReader:
    def __init__(self, items: ItemList, used: Collection[int], described: set[str]) -> None:
        """`described` has the features of every kind of option."""
        self._list, self._described = items, described
        self._fields = [
            (at, field.name, field.kind != "category", field.encode)
            for at, field in items.by_column.items()
            if at in used
        ]
        self._needed = {name for _, name, _, _ in self._fields}
        self._place: Callable[[str], tuple[str, str] | None] = lru_cache(20_000)(self._split)
        self._blank: Callable[[str], dict[str, Value]] = lru_cache(20_000)(self._where)

    def __call__(self, seen: Situation) -> list[Item]:
        if self._list.name:
            given: Collection[Percept] = self._gathered(seen.percept)
        else:
            given = list(map(self._spelt, (seen.options or {}).values()))
        items = []
        for fields in given:
            items.append(item := dict[Any, Any]({None: fields}))
            for at, name, numeric, encode in self._fields:
                value = fields.get(name)
                item[at] = value if numeric and type(value) is float else encode(value)
        return items

    def _gathered(self, percept: Percept) -> Collection[Percept]:
        """An item of which nothing is observed is only padding."""
        found: dict[str, dict[str, Value]] = {}
        place = self._place
        for name, value in percept.items():
            if value is not None and (where := place(name)):
                key, field = where
                (found.get(key) or found.setdefault(key, self._blank(key).copy()))[field] = value
        if not found and self._list.name not in percept:
            self._refuse_misspelling(percept)
        return found.values()

    def _split(self, name: str) -> tuple[str, str] | None:
        """The key of the item that a dotted name belongs to, and the field."""
        prefix, depth = f"{self._list.name}.", 1 + self._list.is_grid
        parts = name.removeprefix(prefix).split(".")
        inside = name.startswith(prefix) and len(parts) >= depth
        return (".".join(parts[:depth]), ".".join(parts[depth:])) if inside else None

    def _where(self, key: str) -> dict[str, Value]:
        if self._list.is_grid:
            return dict(zip((ROW, COLUMN), key.split("."), strict=True))
        return {KEY: key}

    def _refuse_misspelling(self, percept: Percept) -> None:
        """An empty list may be left out, so only a name that is nearly its own is a mistake."""
        name, depth = self._list.name, self._list.name.count(".") + 1
        given = {".".join(each.split(".")[:depth]) for each in percept}
        if name not in given and (similar := get_close_matches(name, given, 1, cutoff=0.85)):
            raise SchemaError(
                f"the percept has no {name!r} (it has {similar[0]!r:.80}), which the model uses. "
                "Send it, as an empty list if there is nothing in it."
            )

    def _spelt(self, option: Percept) -> Percept:
        """An option of another kind may lack what is picked by, but a misspelt one must not."""
        if option.keys() >= self._needed or option.keys() <= self._described:
            return option
        loose = set(map(loose_name, self._described))
        strange = any(loose_name(name) not in loose for name in option)
        return with_features(option, sorted(self._needed), required=strange, what="an option")
