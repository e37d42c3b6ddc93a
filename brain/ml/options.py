"""The described options of a data set, by kind."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from brain.core.episode import Situation
from brain.core.schema import Feature
from brain.ml.arrays import Codes, Reals, Rows
from brain.ml.sheet import Sheet

_MOST_EXACT = 10_000_000  # values, beyond which single precision must do


@dataclass(frozen=True)
class Offers:
    """Some steps whose options have the same features, as they are gathered."""

    steps: Rows
    names: list[tuple[str, ...]]
    sheet: Sheet
    percept_keys: frozenset[str]

    @classmethod
    def among(cls, situations: Sequence[Situation], first: int) -> Iterator[Offers]:
        """`first` is the row of the data set at which these situations start."""
        by_features: dict[frozenset[str], list[int]] = {}
        for at, seen in enumerate(situations):
            if names := frozenset[str]().union(*(seen.options or {}).values()):
                by_features.setdefault(names, []).append(at)
        for places in by_features.values():
            offers = [situations[at].options or {} for at in places]
            percepts = [situations[at].percept for at in places]
            sheet = Sheet.of([about for offer in offers for about in offer.values()])
            keys = frozenset(percepts[0]).intersection(*percepts)
            yield cls(first + np.array(places), list(map(tuple, offers)), sheet, keys)


@dataclass(frozen=True)
class Options:
    """Steps whose options share any feature, such as a game's bids, or its cards."""

    steps: Rows
    sizes: Rows
    """How many options each of those steps has."""
    features: tuple[Feature, ...]
    values: Reals
    """Options by features."""
    names: tuple[str, ...]
    codes: Codes
    """Each option's place in `names`."""
    keys: frozenset[str]
    percept_keys: frozenset[str]
    """The names that every option has, and those that the percept has at all of these steps."""

    @classmethod
    def by_kind(cls, parts: Iterable[Offers]) -> tuple[Options, ...]:
        kinds: list[tuple[set[str], list[Offers]]] = []
        for part in parts:
            names, members = set(part.sheet.patches), [part]
            for kind in [kind for kind in kinds if kind[0] & names]:
                kinds = [other for other in kinds if other is not kind]
                names, members = names | kind[0], kind[1] + members
            kinds += [(names, members)] if names else []
        joined = (cls._joined(members) for _, members in kinds)
        return tuple(each for each in joined if each.features)

    @classmethod
    def _joined(cls, parts: list[Offers]) -> Options:
        sheet = Sheet.joined([part.sheet for part in parts])
        offers = [names for part in parts for names in part.names]
        places = {name: at for at, name in enumerate(sorted(set[str]().union(*offers)))}
        features = sheet.features()
        values: Reals = np.empty((sheet.length, len(features)), np.float16)
        for at, column in enumerate(map(sheet.column, features)):
            if values.size > _MOST_EXACT and column.itemsize > 4:
                column = column.clip(-1e30, 1e30).astype(np.float32)
            values = values.astype(np.result_type(values, column), copy=False)
            values[:, at] = column
        return cls(
            np.concatenate([part.steps for part in parts]),
            np.array(list(map(len, offers))),
            features,
            values,
            tuple(places),
            np.fromiter(map(places.__getitem__, chain.from_iterable(offers)), np.int32),
            sheet.always,
            frozenset.intersection(*(part.percept_keys for part in parts)),
        )
