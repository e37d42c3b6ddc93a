"""From the folds' tallies to the figures that are reported, each over all the scored steps."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import accumulate
from statistics import fmean, median, pstdev
from typing import Any

import numpy as np

from brain.evaluation.agreement import ParamScore, Yardstick
from brain.evaluation.candidates import Candidate
from brain.evaluation.tally import Moves, Tally
from brain.ml.arrays import Mask

type Confusion = Counter[tuple[str, str]]
"""By the expert's action, then the policy's."""


@dataclass(frozen=True)
class ActionScore:
    f1: float
    pooled_f1: float
    """The same figure."""
    f1_deviation: float
    fold_f1s: Sequence[float]
    """In each fold in which the expert took this action."""
    support: int


@dataclass(frozen=True)
class TagScore:
    accuracy: float
    support: int


@dataclass(frozen=True)
class Result:
    learner: str
    label: str
    """Its name, with the settings that were given."""
    settings: Mapping[str, Any]
    baseline: bool
    agreement: float
    """The share of steps with the action's name right, and every parameter near."""
    change_accuracy: float | None
    """The agreement at steps where the expert changes its action, if it ever does."""
    self_fed_agreement: float
    """With memory fed the policy's own actions."""
    episodes: int
    episodes_repeated: int
    accuracy: float
    accuracy_deviation: float
    macro_f1: float
    macro_f1_deviation: float
    exact: float
    log_loss: float | None
    per_action: Mapping[str, ActionScore]
    per_param: Mapping[str, ParamScore]
    per_tag: Mapping[str, Mapping[str, TagScore]]
    confusion: Mapping[str, Mapping[str, int]]
    """By the expert's action, then the learner's."""
    fold_accuracies: Sequence[float]
    fold_macro_f1s: Sequence[float]
    steps: int
    fit_seconds: float | None
    """The median, since the first fold also pays for imports."""
    decision_microseconds: float


@dataclass(frozen=True)
class Evaluation:
    results: Sequence[Result]
    """What was asked for, then the baselines."""
    held_out: str
    folds: int
    seen_episodes: int = 0
    """How many of the episodes a given model is known to have been trained on."""

    @property
    def ranked(self) -> list[Result]:
        return sorted(self.results, key=lambda result: (-result.agreement, -result.macro_f1))

    @property
    def best(self) -> Result:
        """Of those that were asked for."""
        return next(result for result in self.ranked if not result.baseline)

    def to_data(self) -> dict[str, Any]:
        return asdict(self)


def summarise(candidate: Candidate, folds: Sequence[Tally]) -> Result:
    offsets = [0, *accumulate(map(len, folds))]
    steps = offsets.pop()
    starts = [
        offset + at for offset, fold in zip(offsets, folds, strict=True) for at in fold.starts
    ]
    answers = _joined(fold.answers for fold in folds)
    yardstick = Yardstick(_joined(fold.expert for fold in folds))
    named, agreed = yardstick.same_name(answers), yardstick.agrees(answers)
    changes = yardstick.changes()
    changes[starts] = False

    confusions = [Counter(zip(f.expert.names, f.answers.names, strict=True)) for f in folds]
    pooled = sum(confusions, Counter[tuple[str, str]]())
    f1s, fold_f1s = _f1_by_action(pooled), list(map(_f1_by_action, confusions))
    fold_macro_f1s = [fmean(by_action.values()) for by_action in fold_f1s]
    fold_accuracies = [float(part.mean()) for part in np.split(named, offsets[1:])]
    confusion: dict[str, dict[str, int]] = {}
    for (truth, answer), count in sorted(pooled.items()):
        confusion.setdefault(truth, {})[answer] = count

    surprises = [fold.surprise for fold in folds if fold.surprise is not None]
    fit_seconds = [fold.fit_seconds for fold in folds if fold.fit_seconds is not None]
    return Result(
        learner=candidate.learner,
        label=candidate.label,
        settings=candidate.settings,
        baseline=candidate.baseline,
        agreement=float(agreed.mean()),
        change_accuracy=float(agreed[changes].mean()) if changes.any() else None,
        self_fed_agreement=float(yardstick.agrees(_joined(f.self_fed for f in folds)).mean()),
        episodes=len(starts),
        episodes_repeated=int(np.logical_and.reduceat(agreed, starts).sum()),
        accuracy=float(named.mean()),
        accuracy_deviation=pstdev(fold_accuracies),
        macro_f1=fmean(f1s.values()),
        macro_f1_deviation=pstdev(fold_macro_f1s),
        exact=sum(fold.exact for fold in folds) / steps,
        log_loss=sum(surprises) / steps if len(surprises) == len(folds) else None,
        per_action={
            name: _action_score(f1s[name], [f1[name] for f1 in fold_f1s if name in f1], given)
            for name, given in confusion.items()
        },
        per_param={".".join(key): each for key, each in yardstick.param_scores(answers).items()},
        per_tag=_tag_scores(folds, offsets, named),
        confusion=confusion,
        fold_accuracies=fold_accuracies,
        fold_macro_f1s=fold_macro_f1s,
        steps=steps,
        fit_seconds=median(fit_seconds) if fit_seconds else None,
        decision_microseconds=1e6 * sum(fold.decision_seconds for fold in folds) / steps,
    )


def _joined(parts: Iterable[Moves]) -> Moves:
    whole = Moves()
    for part in parts:
        whole.extend(part)
    return whole


def _f1_by_action(confusion: Confusion) -> dict[str, float]:
    """For the actions that the expert took."""
    truths, answers = Counter[str](), Counter[str]()
    for (truth, answer), count in confusion.items():
        truths[truth] += count
        answers[answer] += count
    return {name: 2 * confusion[name, name] / (truths[name] + answers[name]) for name in truths}


def _action_score(f1: float, fold_f1s: list[float], answers: Mapping[str, int]) -> ActionScore:
    return ActionScore(f1, f1, pstdev(fold_f1s), fold_f1s, sum(answers.values()))


def _tag_scores(
    folds: Sequence[Tally], offsets: Sequence[int], right: Mask
) -> dict[str, dict[str, TagScore]]:
    tagged = defaultdict[tuple[str, str], list[int]](list)
    for offset, fold in zip(offsets, folds, strict=True):
        for tag, steps in fold.tagged.items():
            tagged[tag] += [offset + at for at in steps]
    scores: dict[str, dict[str, TagScore]] = {}
    for (key, value), steps in sorted(tagged.items()):
        scores.setdefault(key, {})[value] = TagScore(float(right[steps].mean()), len(steps))
    return scores
