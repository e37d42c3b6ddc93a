"""Robust regression: the few exact formulas that between them give a list of numbers."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from math import inf
from typing import Any

import numpy as np

from brain.ml.arrays import Floats, Mask, Rows
from brain.ml.linear import TOLERANCE, Linear

MOST_FORMULAS = 24
_SAMPLE = 400
_DRAWS = 24
_MOST_PAIRED = 40


def follows(line: Linear, inputs: Mapping[int, Floats], targets: Floats) -> Mask:
    return np.asarray(abs(line.values(inputs, len(targets)) - targets) <= TOLERANCE)


def find_lines(inputs: Mapping[int, Floats], targets: Floats) -> list[Linear]:
    """Formulas that cover the targets, the most used first. Some targets may be left over."""
    if not len(targets):
        return []
    random = np.random.default_rng(0)
    limits = float(targets.min()), float(targets.max())
    left = np.arange(len(targets))
    lines: list[Linear] = []
    covered: list[int] = []
    while len(left) and len(lines) < MOST_FORMULAS:
        sample = random.permutation(left)[:_SAMPLE]
        line = _best_line(_at(inputs, sample), targets[sample], limits, random)
        fitting = follows(line, _at(inputs, left, line), targets[left])
        if fitting.sum() < min(3, len(targets)) and len(left) > 2:
            break
        lines.append(_without_idle_limits(line, _at(inputs, left[fitting], line), fitting.sum()))
        covered.append(int(fitting.sum()))
        left = left[~fitting]
    # Where values are left over, a rare constant is only a value that came up twice or thrice.
    crowded = len(left) > 0.02 * len(targets)
    least = 0.1 * len(targets) if crowded else min(3, max(covered, default=0)) if len(left) else 0
    return [
        line
        for line, count in zip(lines, covered, strict=True)
        if count >= least or (line.terms and count >= max(10, 0.05 * len(targets)))
    ]


def _at(inputs: Mapping[int, Floats], rows: Rows, line: Linear | None = None) -> dict[int, Floats]:
    return {key: inputs[key][rows] for key in (inputs if line is None else line.columns())}


def _best_line(
    inputs: Mapping[int, Floats], targets: Floats, limits: tuple[float, float], random: Any
) -> Linear:
    values, counts = np.unique(targets, return_counts=True)
    best, most = Linear(float(values[counts.argmax()]) + 0.0), float(counts.max())
    for line, freedom in _proposals(inputs, targets, random):
        line = line.but(low=limits[0], high=limits[1])
        fitting = targets[follows(line, inputs, targets)]
        # Any line passes through as many points as it has free numbers, or hits the limits.
        inner = fitting if freedom == 0 else fitting[(fitting > line.low) & (fitting < line.high)]
        score = (len(fitting) - freedom - 0.1) * 0.95 ** (len(line.terms) > 1)
        if score > most and len(np.unique(inner)) > freedom + 1:
            best, most = line, score
            if len(fitting) == len(targets) and len(line.terms) == 1:
                break
    return best


def _proposals(
    inputs: Mapping[int, Floats], targets: Floats, random: Any
) -> Iterator[tuple[Linear, int]]:
    """Lines worth checking, the simplest first, each with how many of its numbers were fitted."""
    if len(np.unique(targets)) < 2 or not inputs:
        return
    keys = list(inputs)
    matrix = np.array([inputs[key] for key in keys])
    for sign in (1.0, -1.0):
        hits = (abs(sign * matrix - targets) <= TOLERANCE).sum(axis=1)
        yield Linear(0.0, ((keys[hits.argmax()], sign),)), 0
    for width in (1, 2):
        yield from _through_points(keys, matrix, targets, width, random)
    if plane := _trimmed_plane(keys, matrix, targets):
        yield plane, len(plane.terms) + 1


def _through_points(
    keys: list[int], matrix: Floats, targets: Floats, width: int, random: Any
) -> Iterator[tuple[Linear, int]]:
    """RANSAC over every set of `width` columns: the lines that the most other points lie on."""
    usable = min(len(keys), _MOST_PAIRED) if width > 1 else len(keys)
    distinct = np.unique(targets, return_index=True)[1]
    if usable < width or len(distinct) < width + 3:
        return
    sets = np.array(list(combinations(range(usable), width)))
    checked = random.permutation(len(targets))[:64]
    points = np.concatenate([matrix[sets], np.ones((len(sets), 1, len(targets)))], axis=1)
    points = points.transpose(0, 2, 1)
    drawn = np.array([random.choice(distinct, width + 1, replace=False) for _ in range(_DRAWS)])
    systems = points[:, drawn]
    with np.errstate(all="ignore"):
        solvable = abs(np.linalg.det(np.nan_to_num(systems))) > 1e-9
        systems[~solvable | np.isnan(systems).any(axis=(2, 3))] = np.eye(width + 1)
        weights = np.linalg.solve(systems, targets[drawn][None, :, :, None])[..., 0]
        errors = abs(weights @ points[:, checked].transpose(0, 2, 1) - targets[checked])
    hits = (errors <= 5 * TOLERANCE).sum(axis=2) * solvable
    for place in np.argsort(-hits.max(axis=1), kind="stable")[:2]:
        with np.errstate(all="ignore"):
            near = abs(points[place] @ weights[place, hits[place].argmax()] - targets)
        inliers = near <= 5 * TOLERANCE
        if inliers.sum() > width + 1:
            named = [keys[column] for column in sets[place]]
            yield _tidy_fit(named, points[place][inliers], targets[inliers]), width + 1


def _trimmed_plane(keys: list[int], matrix: Floats, targets: Floats) -> Linear | None:
    """A controller's weighted sum of many features: least squares, on ever fewer of the steps."""
    seen = np.flatnonzero(np.isfinite(matrix).all(axis=1) & (abs(matrix) < 1e100).all(axis=1))
    points = np.column_stack([*matrix[seen], np.ones(len(targets))])
    inner = rows = np.flatnonzero((targets > targets.min()) & (targets < targets.max()))
    while len(rows) > 2 * points.shape[1]:
        weights = np.linalg.lstsq(points[rows], targets[rows])[0]
        errors = abs(points[inner] @ weights - targets[inner])
        if (errors <= TOLERANCE).sum() >= len(rows):
            rows = inner[errors <= TOLERANCE]
            matters = np.append(abs(weights[:-1]) * points[rows, :-1].std(axis=0) > TOLERANCE, True)
            named = [keys[column] for column in seen[matters[:-1]]]
            return _tidy_fit(named, points[rows][:, matters], targets[rows])
        rows = inner[np.argsort(errors)[: len(rows) * 4 // 5]]
    return None


def _tidy_fit(keys: list[int], points: Floats, targets: Floats) -> Linear:
    """Least squares, with the weights cut to the fewest digits that fit as well."""
    weights = np.linalg.lstsq(points, targets)[0]
    allowed = max(TOLERANCE / 2, 1.01 * abs(points @ weights - targets).max())
    for digits in range(10):
        if abs(points @ weights.round(digits) - targets).max() <= allowed:
            weights = weights.round(digits)
            break
    *slopes, offset = (weights + 0.0).tolist()
    return Linear(offset, tuple((k, s) for k, s in zip(keys, slopes, strict=True) if s))


def _without_idle_limits(line: Linear, inputs: Mapping[int, Floats], size: Any) -> Linear:
    free = line.but(low=-inf, high=inf).values(inputs, int(size))
    low = line.low if (free < line.low - TOLERANCE).any() else -inf
    return line.but(low=low, high=line.high if (free > line.high + TOLERANCE).any() else inf)
