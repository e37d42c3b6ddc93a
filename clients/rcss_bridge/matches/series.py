"""A series of matches with sides swapped, and what it shows."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import asdict
from math import sqrt
from statistics import fmean, stdev
from typing import Any

from brain import chance, track

from ..field import other
from .match import Contender, Result, Venue, stage

Results = list[tuple[Result, Result]]


def play_series(
    venue_for: Callable[[int], Venue],
    team: Contender,
    opponent: Contender | None,
    *,
    matches: int,
    seed: int,
    side: str = "l",
) -> Results:
    """`venue_for` makes a venue from a match's seed. `team` starts on `side`."""
    results = []
    for number in track(range(matches), "Matches") if matches > 1 else [0]:
        match_seed = int(chance(seed, number) * 2**31)
        with closing(venue_for(match_seed)) as venue:
            results.append(stage(venue, team, opponent, side=side, seed=match_seed))
        side = other(side)
    return results


def totals(results: Sequence[Result]) -> dict[str, Any]:
    """One team's results, added up."""
    rows = [asdict(result) for result in results]
    if len(rows) == 1:
        return rows[0]
    return {key: sum(row[key] for row in rows) for key in rows[0] if key != "side"} | {
        "matches": rows
    }


def summary(results: Sequence[Result]) -> dict[str, Any]:
    """One team's results, with 95% confidence intervals that take matches as the samples."""
    goals = [result.goals_for for result in results]
    both = [result.goals_for + result.goals_against for result in results]
    share = share_interval = None
    if any(both):
        # A ratio's error is that of the mean of its linearised terms (the delta method).
        share = sum(goals) / sum(both)
        terms = [share + (g - share * b) / fmean(both) for g, b in zip(goals, both, strict=True)]
        share_interval = _interval(terms, at_most=1.0)
    return {
        "goals": sum(goals),
        "goals_per_match": fmean(goals),
        "goals_per_match_95": _interval(goals),
        "goal_share": share,
        "goal_share_95": share_interval,
        "wins": sum(result.goals_for > result.goals_against for result in results),
        "decisions": sum(result.decisions for result in results),
        "late_cycles": sum(result.late_cycles for result in results),
    }


def _interval(samples: Sequence[float], at_most: float = float("inf")) -> list[float] | None:
    """Student's t interval for the mean of samples that cannot be negative."""
    if len(samples) < 2:
        return None
    from scipy.special import stdtrit

    margin = float(stdtrit(len(samples) - 1, 0.975)) * stdev(samples) / sqrt(len(samples))
    return [max(0.0, fmean(samples) - margin), min(at_most, fmean(samples) + margin)]
