"""From each fold's counts to the figures that are reported: means over folds."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from statistics import fmean, median, pstdev
from typing import Any

from brain.evaluation.candidates import Candidate
from brain.evaluation.tally import Tally

Confusion = Counter[tuple[str, str]]


@dataclass(frozen=True)
class ActionScore:
    f1: float
    """The mean over the folds in which the expert took this action."""
    f1_deviation: float
    pooled_f1: float
    """From all folds' counts together, which is steadier for a rare action."""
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
    accuracy: float
    accuracy_deviation: float
    macro_f1: float
    macro_f1_deviation: float
    exact: float
    log_loss: float | None
    per_action: Mapping[str, ActionScore]
    per_tag: Mapping[str, Mapping[str, TagScore]]
    confusion: Mapping[str, Mapping[str, int]]
    """By the expert's action, then the learner's, over all folds."""
    fold_accuracies: Sequence[float]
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

    def to_data(self) -> dict[str, Any]:
        return asdict(self)


def summarise(candidate: Candidate, folds: Sequence[Tally]) -> Result:
    steps = [fold.confusion.total() for fold in folds]
    accuracies = [accuracy(fold.confusion) for fold in folds]
    f1s = [f1_by_action(fold.confusion) for fold in folds]
    macro_f1s = [fmean(by_action.values()) for by_action in f1s]
    pooled = sum((fold.confusion for fold in folds), Confusion())
    confusion: dict[str, dict[str, int]] = {}
    for (truth, answer), count in sorted(pooled.items()):
        confusion.setdefault(truth, {})[answer] = count
    pooled_f1 = f1_by_action(pooled)
    return Result(
        learner=candidate.learner,
        label=candidate.label,
        settings=candidate.settings,
        baseline=candidate.baseline,
        accuracy=fmean(accuracies),
        accuracy_deviation=pstdev(accuracies),
        macro_f1=fmean(macro_f1s),
        macro_f1_deviation=pstdev(macro_f1s),
        exact=fmean(fold.exact / fold.confusion.total() for fold in folds),
        log_loss=_if_known(fmean, [_log_loss(fold) for fold in folds]),
        per_action={
            name: _action_score([f1[name] for f1 in f1s if name in f1], pooled_f1[name], answers)
            for name, answers in confusion.items()
        },
        per_tag=_tag_scores(folds),
        confusion=confusion,
        fold_accuracies=accuracies,
        steps=sum(steps),
        fit_seconds=_if_known(median, [fold.fit_seconds for fold in folds]),
        decision_microseconds=1e6 * sum(fold.decision_seconds for fold in folds) / sum(steps),
    )


def accuracy(confusion: Confusion) -> float:
    return sum(n for (truth, answer), n in confusion.items() if truth == answer) / confusion.total()


def f1_by_action(confusion: Confusion) -> dict[str, float]:
    """For the actions that the expert took."""
    truths, answers = Counter[str](), Counter[str]()
    for (truth, answer), count in confusion.items():
        truths[truth] += count
        answers[answer] += count
    return {name: 2 * confusion[name, name] / (truths[name] + answers[name]) for name in truths}


def _action_score(f1s: list[float], pooled_f1: float, answers: Mapping[str, int]) -> ActionScore:
    return ActionScore(fmean(f1s), pstdev(f1s), pooled_f1, sum(answers.values()))


def _tag_scores(folds: Sequence[Tally]) -> dict[str, dict[str, TagScore]]:
    scores: dict[str, dict[str, TagScore]] = {}
    for tag in sorted({tag for fold in folds for tag in fold.tagged}):
        having = [fold for fold in folds if tag in fold.tagged]
        key, value = tag
        scores.setdefault(key, {})[value] = TagScore(
            fmean(fold.tagged_right[tag] / fold.tagged[tag] for fold in having),
            sum(fold.tagged[tag] for fold in having),
        )
    return scores


def _log_loss(fold: Tally) -> float | None:
    return None if fold.surprise is None else fold.surprise / fold.confusion.total()


def _if_known(middle: Callable[[list[float]], float], values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return middle(known) if len(known) == len(values) else None
