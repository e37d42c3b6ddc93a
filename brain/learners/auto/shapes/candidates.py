"""The features that a percept's lists and points suggest. Rules and formulas choose among them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, permutations
from math import nan

import numpy as np

from brain.core.percept import COLUMN, KEY, ROW
from brain.learners.auto.definition import Definition
from brain.learners.auto.features.geometry import Bearing, Distance, Point, Towards
from brain.learners.auto.features.pick import Among, Count, Field, Mean, Pick
from brain.learners.auto.features.sum import Sum
from brain.learners.auto.layout import ItemList, Layout
from brain.learners.auto.memory.round import Waypoint
from brain.learners.auto.memory.variable import Update, Variable
from brain.learners.auto.runner import Runner, Steps
from brain.learners.auto.search.hypothesis import free_column
from brain.learners.auto.shapes.points import find_headings, find_points, is_relative, share_a_frame
from brain.ml.condition import Condition, Event
from brain.ml.table import Column

_MOST_POINTS, _MOST_ORIGINS, _MOST_HEADINGS = 8, 2, 2
_FEW_LEVELS, _MOST_FILTERS, _MOST_COMPARED = 8, 12, 6
_MOST_CANDIDATES = 400
_MOST_REMEMBERED = 6


class Candidates:
    """Definitions, each added to the steps unless an earlier column has the same values."""

    def __init__(self, layout: Layout, steps: Steps, *, remember: bool) -> None:
        self.steps, self.definitions = steps, list[Definition]()
        self.picks: dict[Pick, int] = {}
        self.column = free_column(layout, steps)
        self._steers = any(len(steps.table[at].levels) > _FEW_LEVELS for at in layout.params)
        self._remembered = _MOST_REMEMBERED if remember else 0
        self._known: dict[int, int] = {}
        names = dict(enumerate(layout.schema.feature_names))
        self.points = find_points(names, steps.table)[:_MOST_POINTS]
        plain = (names.keys() & steps.table.keys()).difference(*self.points)
        self._headings = find_headings(steps.table, plain)[:_MOST_HEADINGS]

    def add(self, definition: Definition) -> int:
        """Returns its column."""
        definition = definition.but(column=self.column)
        values = Runner(self.steps).run(definition)
        fingerprint = hash((type(definition), np.nan_to_num(values, nan=np.pi).tobytes()))
        if self._known.setdefault(fingerprint, self.column) == self.column:
            column = Column(values, definition.is_categorical(self.steps.table))
            self.steps = replace(self.steps, table={**self.steps.table, self.column: column})
            self.definitions.append(definition)
            self.column += 1
        return self._known[fingerprint]

    def relate_points(self) -> None:
        table = self.steps.table
        steady_first = sorted(self.points, key=lambda point: table[point[0]].hides)
        for start, end in combinations(steady_first, 2):
            if share_a_frame(start, end, table):
                self.remember(start, end)
                self._steer(end, start)  # which of the two is the agent is not known
        for point in self.points:
            if is_relative(point, table) and (self._steers or table[point[0]].hides):
                self.relate((), point)

    def survey(self, items: ItemList) -> None:
        """What experts commonly take from a list."""
        fields, frames = self.steps.lists[items.column].table, self.frames(items)
        filters = [(), *self._filters(items)]
        plain = [
            at for at in self.comparable(items) if all(at not in each.place for each in frames)
        ]
        for when in filters:
            self.add(Count(0, Among(items.column, when)))
            for among in frames if when or not items.is_grid else ():
                self.pick(items, Pick(0, among.but(when=when)))
        for among in frames if not items.is_grid else ():
            if self._steers:
                self.relate(among.origin, tuple(self.add(Mean(0, among, at)) for at in among.place))
        for when in filters[: 1 if items.is_grid else 5]:
            for field in [at for at in plain if len(fields[at].levels) > 2][:_MOST_COMPARED]:
                for greatest in (False, True):
                    self.pick(items, Pick(0, Among(items.column, when), field, greatest))
        for among in frames if items.is_grid else ():
            self._neighbours(items, among)

    def pick(self, items: ItemList, pick: Pick, *, keyed: bool = False) -> None:
        """With the item's fields, and where it lies. Its key matters only to name it by."""
        if len(self.definitions) > _MOST_CANDIDATES:
            return
        column = self.picks[pick] = self.add(pick)
        if np.isnan(self.steps.table[column].values).all():
            return
        tested = {each.column for each in pick.among.when if not each.is_threshold}
        listed = self.steps.lists[items.column].table
        kinds = all(listed[at].categorical or items.is_grid for at in tested)
        tested |= {at for at, each in items.by_column.items() if each.name == KEY and not keyed}
        fields = {
            at: self.add(Field(0, items.column, column, at, each.categorical))
            for at, each in self.steps.lists[items.column].table.items()
            if at not in tested and not (each.categorical and len(each.levels) > 8 * _FEW_LEVELS)
        }
        for among in [pick.among] if pick.field is None else self.frames(items):
            if fields.keys() >= set(among.place):
                point = tuple(fields[at] for at in among.place)
                if keyed or (pick.field is None and kinds):
                    self.remember(among.origin, point, among.taxicab)
                else:
                    self.relate(among.origin, point, among.taxicab)

    def remember(self, origin: Point, point: Point, taxicab: bool = False) -> None:
        """Where a point lies and, if it comes and goes, where it was last seen."""
        self.relate(origin, point, taxicab)
        if origin and self._remembered and self.steps.table[point[0]].hides:
            self._remembered -= 1
            last = (Variable.of(0, Update((), "set", source=at), start=nan) for at in point)
            self.relate(origin, tuple(map(self.add, last)), taxicab)

    def relate(self, origin: Point, point: Point, taxicab: bool = False) -> None:
        """Where a point lies from the agent."""
        self.add(Distance(0, origin, point, taxicab))
        for at, to in zip(origin, point, strict=False):
            self.add(Sum(0, ((to, 1.0), (at, -1.0))))
        self._steer(origin, point)

    def _steer(self, origin: Point, end: Point) -> None:
        for heading, degrees in self._headings:
            self.add(Bearing(0, origin, end, heading, degrees))
        if self._steers:
            self.add(Bearing(0, origin, end))
            for axis in range(len(end)):
                self.add(Towards(0, origin, end, axis))

    def comparable(self, items: ItemList) -> list[int]:
        """The fields that are numbers, other than an item's place in its list."""
        fields = self.steps.lists[items.column].table
        named = (at for at, each in items.by_column.items() if each.name not in (KEY, ROW, COLUMN))
        return [at for at in named if not fields[at].categorical]

    def frames(self, items: ItemList) -> list[Among]:
        """The ways to measure an item's distance from the agent."""
        fields = self.steps.lists[items.column].table
        table = {**self.steps.table, **fields}
        names = {at: field.name for at, field in items.by_column.items() if len(fields[at].levels)}
        places = [p for p in find_points(names, fields) if not items.is_grid or names[p[0]] == ROW]
        found = []
        for place in places[:1]:
            own = [p for p in self.points if not table[p[0]].hides] + self._marked(items, place)
            table = {**self.steps.table, **fields}
            ways = list(permutations(place)) if items.is_grid else [place]
            found += [(way, p) for p in own for way in ways if share_a_frame(p, way, table)]
            if not found or is_relative(place, table):
                found.insert(_MOST_ORIGINS - 1, (place, self._centre(place, items)))
            whole = all((table[at].levels % 1 == 0).all() for at in place)
            metrics = (True,) if items.is_grid else (False, True) if whole else (False,)
            some = found[:_MOST_ORIGINS]
            return [
                Among(items.column, (), *pair, taxicab=each) for each in metrics for pair in some
            ]
        return []

    def _marked(self, items: ItemList, place: Point) -> list[Point]:
        """A grid's one cell of some kind that moves about may be the agent."""
        points = []
        for when in self._filters(items) if items.is_grid else ():
            among = Among(items.column, when)
            if (Runner(self.steps).run(Count(0, among)) == 1).all():
                pick = self.add(Pick(0, among, place[0]))
                points.append(tuple(self.add(Field(0, items.column, pick, at)) for at in place))
        moves = [np.count_nonzero(np.diff(self.steps.table[p[0]].values)) for p in points]
        return [points[int(np.argmax(moves))]] if any(moves) else []

    def _centre(self, place: Point, items: ItemList) -> Point:
        """A view that moves with the agent has it in the middle. Other items are at offsets."""
        fields = self.steps.lists[items.column].table
        middles = [(float(fields[at].levels[-1]) / 2,) for at in place] if items.is_grid else []
        return tuple(self.add(Waypoint(0, middle, axis)) for axis, middle in enumerate(middles))

    def _neighbours(self, items: ItemList, among: Among) -> None:
        """The four cells around the agent."""
        fields = self.steps.lists[items.column].table
        for axis, step in ((0, 1.0), (0, -1.0), (1, 1.0), (1, -1.0)):
            beside = list(among.origin)
            beside[axis] = self.add(Sum(0, ((beside[axis], 1.0),), step))
            pick = self.add(Pick(0, among.but(origin=tuple(beside), within=0.0)))
            for at in fields.keys() - set(among.place):
                self.add(Field(0, items.column, pick, at, fields[at].categorical))

    def _filters(self, items: ItemList) -> Iterator[Event]:
        """Items of one kind: by one field's value, or in a grid by all of a cell's."""
        fields = self.steps.lists[items.column].table
        named = [at for at, each in items.by_column.items() if each.name not in (KEY, ROW, COLUMN)]
        few = [
            at for at in named if 1 < len(fields[at].levels) <= _FEW_LEVELS * (1 + items.is_grid)
        ]
        few.sort(key=lambda at: not fields[at].categorical)
        singles = [(Condition.among(at, level),) for at in few for level in fields[at].levels]
        yield from singles[:_MOST_FILTERS]
        if items.is_grid and len(few) > 1:
            cells = np.column_stack([fields[at].values[:50_000] for at in few[:2]])
            kinds, counts = np.unique(
                cells[~np.isnan(cells).any(axis=1)], axis=0, return_counts=True
            )
            for kind in kinds[np.argsort(-counts, stable=True)[:_MOST_FILTERS]]:
                yield tuple(map(Condition.among, few, kind))
