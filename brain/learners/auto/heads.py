"""The parameters that get a decision of their own: buttons, choices among a few values, and ids."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from brain.core.action import Param
from brain.core.columns import Column
from brain.core.schema import Schema
from brain.learners.auto.program import ItemText
from brain.learners.parameters.variant import decoded
from brain.ml.arrays import Codes, Floats, Mask
from brain.ml.dataset import NO_ACTION, Actions

_FEW_NUMBERS = 3
_MOST_VALUES = 64
_LEAST_SHARE = 0.02


class HeadLabels(NamedTuple):
    action: str
    key: str
    values: tuple[Param | ItemText | None, ...]
    labels: Codes


def split_heads(
    schema: Schema, lessons: Actions, picked: Mapping[ItemText, Column]
) -> tuple[Actions, list[HeadLabels]]:
    """The lessons without those parameters, and their labels. `picked` has items' own text."""
    params, heads = {key: each.copy() for key, each in lessons.params.items()}, []
    for code, (name, keys) in enumerate(schema.actions.items()):
        own = lessons.codes == code
        levels = {key: len(np.unique(params[key][own])) for key in keys}
        several = sum(count > 1 for count in levels.values()) > 1
        for key in keys if own.any() else ():
            kind = schema.param_kinds[key]
            if kind.kind != "number" or (several and 1 < levels[key] <= _FEW_NUMBERS):
                values: list[Param | ItemText | None] = []
                labels = np.full(len(own), NO_ACTION, np.int32)
                for value, fits in _ways(schema, lessons, key, own, picked):
                    labels[fits & (labels == NO_ACTION)] = len(values)
                    values.append(value)
                heads.append(HeadLabels(name, key, tuple(values), labels))
                params[key][own] = np.nan
    kept = {key: each for key, each in params.items() if not np.isnan(each).all()}
    return Actions(lessons.codes, kept, {}), heads


def _ways(
    schema: Schema, lessons: Actions, key: str, own: Mask, picked: Mapping[ItemText, Column]
) -> Iterator[tuple[Param | ItemText | None, Mask]]:
    """Each value that the parameter takes, with its steps. Picks that explain the most go first."""
    codes: Floats = lessons.params[key]
    left, kind = own & ~np.isnan(codes), schema.param_kinds[key]
    if key in lessons.texts:
        fitting = {text: left & (given == lessons.texts[key]) for text, given in picked.items()}
        while fitting:
            best = max(fitting, key=lambda text: (fitting[text] & left).sum())
            commonest = np.unique(codes[left & (codes >= 0)], return_counts=True)[1].max(initial=0)
            if (fitting[best] & left).sum() <= max(_LEAST_SHARE * own.sum(), commonest):
                break
            yield best, fitting[best]
            left &= ~fitting.pop(best)
    for code, _ in Counter(codes[left].tolist()).most_common(_MOST_VALUES):
        yield code if kind.kind == "number" else decoded(kind, code), left & (codes == code)
    if (absent := own & np.isnan(codes)).any():
        yield None, absent
