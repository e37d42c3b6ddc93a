"""From a data set to the columns that the search works on."""

from collections.abc import Container

import numpy as np

from brain.learners.auto.layout import ACTION, ItemList, Layout
from brain.learners.auto.runner import Items, Steps
from brain.ml.arrays import Codes, Rows, members_of
from brain.ml.dataset import NO_ACTION, Dataset
from brain.ml.options import Options
from brain.ml.table import Column, feature_column

_MOST_VALUES = 30_000_000


def affordable_steps(dataset: Dataset) -> int:
    """How many steps fit in a table of modest size."""
    flags = 0 if dataset.legal is None else dataset.legal.shape[1]
    listed = sum(kind.values.size for kind in dataset.options) // len(dataset)
    listed += sum(each.sheet.length * len(each.features) for each in dataset.things) // len(dataset)
    return _MOST_VALUES // (1 + len(dataset.columns) + flags + listed)


def item_lists(dataset: Dataset) -> list[ItemList]:
    lists, column = [], Layout(dataset.schema).first_free
    for kind in dataset.options:
        lists.append(ItemList(column, kind.features))
        column += 1 + len(kind.features)
    for things in dataset.things:
        lists.append(ItemList(column, things.features, things.name, things.is_grid))
        column += 1 + len(things.features)
    return lists


def steps_of(dataset: Dataset, rows: Rows, only: Container[int] | None = None) -> Steps:
    """With the columns that vary at these rows, or `only` some.

    What is third in a list that varies means nothing, so such features are left to their lists.
    """
    layout, taken = Layout(dataset.schema), dataset.taken.at(rows)
    sensed = dict(enumerate(zip(dataset.schema.features, dataset.columns, strict=True)))
    table = {
        key: feature_column(feature, values[rows])
        for key, (feature, values) in sensed.items()
        if (not feature.optional if only is None else key in only)
    }
    if dataset.legal is not None:
        flags = zip(layout.legal, dataset.legal[rows].T, strict=True)
        table |= {k: Column(legal * 1.0, True) for k, legal in flags if only is None or k in only}
    table = {key: each for key, each in table.items() if only is not None or each.varies}
    table[ACTION] = Column(np.where(taken.codes == NO_ACTION, np.nan, taken.codes), True)
    kinds = dataset.schema.param_kinds
    table |= {
        at: feature_column(kinds[key], taken.params[key]) for at, key in layout.params.items()
    }
    found = [(*offered(kind, rows, len(dataset)), kind.values.T) for kind in dataset.options]
    found += [(x.sizes[rows], members_of(x.sizes, rows), x.columns) for x in dataset.things]  # type: ignore[misc]
    lists = {}
    for each, (sizes, members, columns) in zip(item_lists(dataset), found, strict=True):
        fields = zip(each.by_column.items(), columns, strict=True)
        wanted = ((k, f, values) for (k, f), values in fields if only is None or k in only)
        lists[each.column] = Items(sizes, {k: feature_column(f, x[members]) for k, f, x in wanted})
    return Steps(table, dataset.ages[rows], lists)


def offered(kind: Options, rows: Rows, length: int) -> tuple[Rows, Rows]:
    """How many options of a kind each of some steps has, and their places."""
    places = np.full(length, -1)
    places[kind.steps] = np.arange(len(kind.steps))
    places = places[rows]
    return np.append(kind.sizes, 0)[places], members_of(kind.sizes, places[places >= 0])


def openings(ages: Codes, labels: Codes, most: int) -> Rows:
    """About `most` steps: the openings of episodes from all over the data set."""
    if len(ages) <= most:
        return np.arange(len(ages))
    episodes, rows = np.cumsum(ages == 0) - 1, np.flatnonzero(labels != NO_ACTION)
    taught = np.unique(episodes[rows])
    first_lesson = np.full(episodes[-1] + 1, len(ages))
    np.minimum.at(first_lesson, episodes[rows], ages[rows])
    opening = ages < first_lesson[episodes] + max(most // 8, most // len(taught))
    opening &= np.isin(episodes, taught)
    shuffled = np.random.default_rng(0).permutation(taught)
    sizes = np.bincount(episodes[opening])[shuffled]
    chosen = shuffled[np.cumsum(sizes) - sizes < most]
    return np.flatnonzero(opening & np.isin(episodes, chosen))
