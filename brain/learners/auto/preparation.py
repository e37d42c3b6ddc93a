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
    return _MOST_VALUES // (1 + len(dataset.columns) + flags + listed)


def item_lists(dataset: Dataset) -> list[ItemList]:
    lists, column = [], Layout(dataset.schema).first_free
    for kind in dataset.options:
        lists.append(ItemList(column, kind.features))
        column += 1 + len(kind.features)
    return lists


def steps_of(dataset: Dataset, rows: Rows, only: Container[int] | None = None) -> Steps:
    """With the columns that vary at these rows, or `only` some."""
    layout, taken = Layout(dataset.schema), dataset.taken.at(rows)
    sensed = dict(enumerate(zip(dataset.schema.features, dataset.columns, strict=True)))
    table = {
        key: feature_column(feature, values[rows])
        for key, (feature, values) in sensed.items()
        if only is None or key in only
    }
    if dataset.legal is not None:
        flags = zip(layout.legal, dataset.legal[rows].T, strict=True)
        table |= {k: Column(legal * 1.0, True) for k, legal in flags if only is None or k in only}
    table = {key: each for key, each in table.items() if only is not None or each.varies}
    table[ACTION] = Column(np.where(taken.codes == NO_ACTION, np.nan, taken.codes), True)
    table |= {key: Column(taken.params[name]) for key, name in layout.params.items()}
    lists = {}
    for each, kind in zip(item_lists(dataset), dataset.options, strict=True):
        sizes, members = offered(kind, rows, len(dataset))
        fields = {
            key: feature_column(feature, kind.values[members, at])
            for at, (key, feature) in enumerate(each.by_column.items())
            if only is None or key in only
        }
        lists[each.column] = Items(sizes, fields)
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
