"""Finding each action's variants, and labelling every step with the one that it shows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from brain.core.schema import Schema
from brain.learners.parameters.variant import Variant
from brain.ml.arrays import Codes, Floats, Mask, Rows, thinned
from brain.ml.dataset import NO_ACTION, Actions
from brain.ml.linear import Linear
from brain.ml.lines import MOST_FORMULAS, find_lines, follows
from brain.ml.table import Examples, Table, sides
from brain.ml.tree import Tree

MOST_VARIANTS = 40
"""Of one action."""
_ABSENT, _INEXACT = -1, -2
"""In place of a formula's number. Each further heap of inexact values counts down from there."""
_APART = 0.9
"""The share of the variance between two heaps. Cutting an even spread gives 0.75."""


@dataclass(frozen=True)
class Labelled:
    variants: tuple[Variant, ...]
    labels: Codes
    """Each step's place in `variants`, or `NO_ACTION`."""
    loose: tuple[tuple[str, ...], ...]
    """Each variant's parameters that follow no exact formula. They are constant for now."""


def find_variants(schema: Schema, table: Table, lessons: Actions) -> Labelled:
    """An action's variants stand together, the commonest first."""
    variants: list[Variant] = []
    loose: list[tuple[str, ...]] = []
    labels = np.full(len(lessons.codes), NO_ACTION, np.int32)
    coded = {kind.name for kind in schema.params}
    for code, (name, own) in enumerate(schema.actions.items()):
        keys = [key for key in own if key in lessons.params]
        rows = np.flatnonzero(lessons.codes == code)
        params = {key: lessons.params[key][rows] for key in keys}
        lines, choices = _formulas_used(table, rows, params, coded)
        for members in _alike(choices):
            used = {k: c for k, c in zip(keys, choices[members[0]], strict=True) if c != _ABSENT}
            typical = {key: float(np.median(params[key][members])) for key in used}
            formulas = {k: lines[k][c] if c >= 0 else Linear(typical[k]) for k, c in used.items()}
            labels[rows[members]] = len(variants)
            variants.append(Variant(name, formulas, typical))
            loose.append(
                tuple(key for key, choice in used.items() if choice < 0 and key not in coded)
            )
    return Labelled(tuple(variants), labels, tuple(loose))


def _formulas_used(
    table: Table, rows: Rows, params: Mapping[str, Floats], coded: set[str]
) -> tuple[dict[str, list[Linear]], Codes]:
    """Each parameter's formulas, and for each step and parameter the number of the one used."""
    lines, choices = {}, np.full((len(rows), len(params)), _ABSENT, np.int32)
    numbers = {key: column for key, column in table.items() if params and not column.categorical}
    inputs = {key: column.values[rows] for key, column in numbers.items()}
    for chosen, (key, values) in zip(choices.T, params.items(), strict=True):
        given = ~np.isnan(values)
        if key in coded:  # a flag or a word follows no sum
            levels, chosen[given] = np.unique(values[given], return_inverse=True)
            lines[key] = list(map(Linear, levels.tolist()))
            continue
        lines[key] = find_lines({column: x[given] for column, x in inputs.items()}, values[given])
        chosen[:] = _first_followed(lines[key], inputs, values)
        if _is_looked_up(table, rows[given], values[given], chosen[given], lines[key]):
            lines[key] = find_lines({}, values[given])
            chosen[:] = _first_followed(lines[key], inputs, values)
        chosen[_saturated(values, chosen == _INEXACT)] = _INEXACT
        left = chosen == _INEXACT
        chosen[left] -= np.searchsorted(_gaps(np.sort(values[left])), values[left]).astype(np.int32)
    while len(_alike(choices)) > MOST_VARIANTS and (spans := np.ptp(choices, axis=0)).max() > 1:
        busiest = choices[:, spans.argmax()]
        busiest[busiest != _ABSENT] = _INEXACT
    return lines, choices


def _first_followed(lines: Sequence[Linear], inputs: Mapping[int, Floats], values: Floats) -> Codes:
    chosen = np.where(np.isnan(values), _ABSENT, _INEXACT).astype(np.int32)
    for choice, line in reversed(list(enumerate(lines))):
        chosen[follows(line, inputs, values)] = choice
    return chosen


def _is_looked_up(
    table: Table, rows: Rows, values: Floats, chosen: Codes, lines: Sequence[Linear]
) -> bool:
    """Whether rules tell a parameter's few values more briefly than they tell its formulas.

    A player that is sent to its place mostly stands there already, so `x` often equals its x.
    """
    levels, places = np.unique(values, return_inverse=True)
    if len(levels) > MOST_FORMULAS or not any(x.terms for x in lines) or np.ptp(chosen) == 0:
        return False
    from brain.ml.growth import grow  # compiled code is slow to load

    def cost(codes: Codes | Rows) -> float:
        labels = np.zeros(len(next(iter(table.values())).values), np.int32)
        labels[rows] = codes
        return grow(Examples(table, labels, int(codes.max()) + 1, thinned(rows, 5000))).cost

    return cost(places) < cost(chosen - chosen.min())


def _saturated(values: Floats, inexact: Mask) -> Mask:
    """The steps at a limit that inexact values run up to. A formula fits those only by chance."""
    at_limit = np.zeros(len(values), np.bool_)
    if inexact.sum() > max(20, 0.05 * np.count_nonzero(values == values)):
        low, high = np.nanmin(values), np.nanmax(values)
        for limit in (low, high):
            if abs(values[inexact] - limit).min() < 0.03 * (high - low):
                at_limit |= values == limit
    return at_limit


def _gaps(values: Floats) -> list[float]:
    """Where rising values part into heaps, as a person's `turn 40` and `turn -40` would."""
    if len(values) < 40 or not 0 < values[-1] / 2 - values[0] / 2 < 1e100:
        return []
    centred, sizes = values - values.mean(), np.arange(10, len(values) - 10)
    between = np.cumsum(centred)[sizes - 1] ** 2 / (sizes * (len(values) - sizes))
    cut = sizes[between.argmax()]
    if between.max() < _APART * centred.var():
        return []
    return [*_gaps(values[:cut]), values[cut - 1], *_gaps(values[cut:])]


def _alike(choices: Codes) -> list[Rows]:
    """The places of each distinct row, the commonest first."""
    kinds = np.zeros(len(choices), np.intp)
    for column in choices.T:
        kinds = np.unique(kinds << 16 | column - column.min(initial=0), return_inverse=True)[1]
    groups = np.split(np.argsort(kinds, kind="stable"), np.cumsum(np.bincount(kinds))[:-1])
    return sorted(filter(len, groups), key=len, reverse=True)


def settled(found: Labelled, table: Table, lessons: Actions, tree: Tree, rows: Rows) -> Labelled:
    """With one label for as large a branch as one variant gives the very same actions in.

    `turn 40` is also `turn ball_direction` when the ball is at 40, which must not count as a slip
    nor get a rule of its own.
    """
    labels, variants = found.labels.copy(), found.variants
    exact = [label for label in tree.counts if not found.loose[label]]
    fitting = {label: labels == label for label in tree.counts}
    for label in exact:
        alike = rows[lessons.codes[rows] == lessons.codes[fitting[label].argmax()]]
        fitting[label][alike] = _gives(variants[label], table, alike, lessons)

    def unify(node: Tree, reached: Rows) -> int:
        """How many of the steps that reach a node it gets right."""
        below = 0
        if node.condition is not None:
            below = sum(map(unify, node.branches, sides(node.condition, table, reached)))
        hits = {label: int(fitting[label][reached].sum()) for label in sorted(node.counts)}
        best = max(hits, key=hits.__getitem__)
        if hits[best] >= below:
            labels[reached[fitting[best][reached]]] = best
        return max(below, hits[best])

    unify(tree, rows)
    return replace(found, labels=labels)


def _gives(variant: Variant, table: Table, rows: Rows, actions: Actions) -> Mask:
    """Whether the variant has just the parameters taken, at each of the rows."""
    same = np.ones(len(rows), np.bool_)
    for key, values in actions.params.items():
        formula = variant.formulas.get(key)
        if isinstance(formula, Linear):
            inputs = {each: table[each].values[rows] for each in formula.columns()}
            same &= follows(formula, inputs, values[rows])
        else:
            same &= np.isnan(values[rows])
    return same
