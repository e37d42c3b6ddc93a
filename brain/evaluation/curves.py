"""Learning curves: how the figures grow with the steps trained on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from brain.core.episode import Episode
from brain.evaluation.candidates import Candidate
from brain.evaluation.evaluate import cross_validate
from brain.evaluation.folds import count_steps, first_steps, split
from brain.evaluation.measures import Result

SHARES = (1 / 27, 1 / 9, 1 / 3, 1)
FOLDS = 3


@dataclass(frozen=True)
class Point:
    steps: int
    agreement: float
    macro_f1: float


@dataclass(frozen=True)
class Curve:
    label: str
    points: Sequence[Point]


def learning_curves(
    episodes: Sequence[Episode],
    results: Sequence[Result],
    *,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> list[Curve]:
    """A curve for each result's learner, from the first part of three folds' training."""
    compared = [Candidate(result.learner, result.settings) for result in results]
    whole = split(episodes, FOLDS).folds
    points: dict[str, list[Point]] = {}
    for share in SHARES:
        folds = [
            replace(
                fold, training=first_steps(fold.training, round(share * count_steps(fold.training)))
            )
            for fold in whole
        ]
        if not all(any(list(each.lessons()) for each in fold.training) for fold in folds):
            continue
        steps = round(fmean(count_steps(fold.training) for fold in folds))
        for result in cross_validate(
            compared, folds, (), seed=seed, jobs=jobs, scheduler=scheduler
        ):
            point = Point(steps, result.agreement, result.macro_f1)
            points.setdefault(result.label, []).append(point)
    return [Curve(label, found) for label, found in points.items()]
