"""Fixed places that a stick points at, and the round in which the expert visits them."""

from collections import Counter

import numpy as np

from brain.learners.auto.features.geometry import Distance, Point
from brain.learners.auto.memory.round import Round, Waypoint
from brain.learners.auto.runner import Runner
from brain.learners.auto.shapes.candidates import Candidates
from brain.learners.auto.shapes.targets import in_line
from brain.ml.arrays import Floats, Mask, Rows, thinned
from brain.ml.condition import Condition
from brain.ml.growth import best_condition
from brain.ml.rounding import roundest
from brain.ml.table import Column

_MOST_PLACES = 12
_DRAWS = 300
_LEAST_SHARE = 0.005
_FEWEST_APPROACHES = 3


def add_waypoints(
    candidates: Candidates, position: Point, stick: tuple[Floats, Floats], unexplained: Mask
) -> None:
    at = np.array([candidates.steps.table[column].values for column in position])
    rows = np.flatnonzero(unexplained & (np.hypot(*stick) > 0))
    places = _meeting_points(at, np.array(stick), thinned(rows, 4000))
    aims = np.full(len(unexplained), -1)
    for number, place in reversed(list(enumerate(places))):
        aims[unexplained & in_line(place[0] - at[0], place[1] - at[1], stick)] = number
    round_ = _round(candidates, position, places, aims) if len(places) > 1 else None
    if round_ is not None:
        leg = candidates.add(round_)
        ways = [
            [
                Waypoint(0, own, axis, leg)
                for axis, own in enumerate(zip(*round_.points, strict=True))
            ]
        ]
    else:
        ways = [[Waypoint(0, (x,), axis) for axis, x in enumerate(place)] for place in places]
    for coordinates in ways:
        candidates.relate(position, tuple(map(candidates.add, coordinates)))


def _meeting_points(at: Floats, stick: Floats, rows: Rows) -> list[tuple[float, float]]:
    """By RANSAC: where the lines of many steps meet, from several directions."""
    random, found, least = (
        np.random.default_rng(0),
        list[tuple[float, float]](),
        _LEAST_SHARE * len(rows),
    )
    while len(rows) > max(least, 20) and len(found) < _MOST_PLACES:
        x, y = stick[:, rows] / np.hypot(*stick[:, rows])
        normals = np.column_stack([-y, x])
        heights, angles = (normals * at[:, rows].T).sum(axis=1), np.arctan2(y, x).round(3)
        pairs = random.integers(len(rows), size=(_DRAWS, 2))
        pairs = pairs[abs(np.linalg.det(normals[pairs])) > 1e-3]
        points = np.linalg.solve(normals[pairs], heights[pairs, None])
        hits = in_line(points[:, 0] - at[0, rows], points[:, 1] - at[1, rows], (x, y))
        approaches = [len(np.unique(angles[each])) for each in hits]
        best = hits[np.argmax(approaches)] if approaches else np.zeros(len(rows), np.bool_)
        if best.sum() < least or max(approaches, default=0) < _FEWEST_APPROACHES:
            break
        point, slack = points[np.argmax(approaches), :, 0], 5e-4 * float(np.ptp(at[:, rows]))
        for share in (0.8, 0.5):  # a line that only passes near must not pull it aside
            misses = np.where(best, abs(normals @ point - heights), np.inf)
            inner = misses <= np.quantile(misses[best], share)
            point = (
                point + np.linalg.lstsq(normals[inner], heights[inner] - normals[inner] @ point)[0]
            )
        across, up = (roundest(each - slack, each + slack) for each in point.tolist())
        found.append((across, up))
        rows = rows[~best]
    return found


def _round(
    candidates: Candidates, position: Point, places: list[tuple[float, float]], aims: Rows
) -> Round | None:
    """None unless one order, and one reach, tell nearly every aim."""
    steps, rows = candidates.steps, np.flatnonzero(aims >= 0)
    same = np.diff((np.arange(len(aims)) - steps.ages)[rows]) == 0
    old, new = aims[rows[:-1]][same], aims[rows[1:]][same]
    moves = Counter(zip(old[old != new].tolist(), new[old != new].tolist(), strict=True))
    order = [int(np.bincount(aims[rows[np.append(True, ~same)]]).argmax())]
    while following := [
        to for (source, to), _ in moves.most_common() if source == order[-1] and to not in order
    ]:
        order.append(following[0])
    later = rows[1:][same]
    at = np.array([steps.table[column].values[later] for column in position])
    gaps = Column(np.hypot(*(np.array(places)[old].T - at)))
    reach = best_condition(0, gaps, np.arange(len(old)), old != new)
    if reach is None or not reach.is_threshold:
        return None
    seen = [each.column for each in candidates.definitions if isinstance(each, Distance)]
    idle = [(~Condition.seen(column),) for column in seen if steps.table[column].hides][:6]
    points, runner = tuple(places[at] for at in order), Runner(steps)
    drafts = [
        Round(candidates.column, position, points, reach.threshold, when) for when in [(), *idle]
    ]
    shares = [
        (np.array(order)[runner.run(each).astype(int)] == aims)[rows].mean() for each in drafts
    ]
    return drafts[int(np.argmax(shares))] if max(shares) > 0.8 else None
