"""Whether a clone is exact, close or poor, where it fails, and what to try next."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import sqrt
from typing import Literal

from brain.core.action import EXACT_WITHIN
from brain.evaluation.measures import Result
from brain.evaluation.trouble import Trouble
from brain.support.phrases import counted, some_of

_CLOSE = 0.9
_CLOSE_AT_CHANGES = _CLOSE_SELF_FED = _CLOSE_EPISODES = 0.8
_LEARNED_F1 = 0.8
_LEARNED_ERROR, _EXACT_ERROR = 0.4, 0.02  # as shares of the best constant's
_FEWEST_STEPS = 30
_FEW_EXAMPLES, _FEW_STEPS = 50, 2000

type Grade = Literal["exact", "close", "poor", "unproven"]


@dataclass(frozen=True)
class Rehearsal:
    """How a copy of the clone did on steps that were kept from it."""

    result: Result
    trained_steps: int
    trouble: Trouble | None
    symbolic: bool
    """Whether no feature is a measurement, so that no error can be a near miss."""


@dataclass(frozen=True)
class Verdict:
    rehearsal: Rehearsal
    own: Result
    """How the clone itself does on steps that it was trained on, the rarest actions among them.

    That can only count against it: what it fails at there, it has not learned.
    """
    examples: Mapping[str, int]
    """Of each action, in all the traces."""

    @property
    def grade(self) -> Grade:
        held_out = self.rehearsal.result
        if any(self._faults(held_out)) or any(self._faults(self.own)) or self._decisive_trouble:
            return "poor"
        if held_out.steps < _FEWEST_STEPS or self._untested:
            return "unproven"
        return "exact" if _is_exact(held_out) and _is_exact(self.own) else "close"

    def lines(self) -> list[str]:
        held_out, grade, trouble = self.rehearsal.result, self.grade, self.rehearsal.trouble
        changes = held_out.change_accuracy
        lines = [
            f"Verdict: {grade}. A copy trained on {counted(self.rehearsal.trained_steps, 'step')} "
            f"agrees with the expert at {_percent(held_out.agreement)} of {held_out.steps:,} "
            "held-out steps"
            + ("" if changes is None else f", and at {_percent(changes)} where the action changes")
            + f". It repeats {held_out.episodes_repeated:,} of "
            f"{counted(held_out.episodes, 'episode')}."
        ]
        if faults := list(self._faults(held_out)):
            lines += faults
        elif faults := list(self._faults(self.own)):
            lines += ["The saved model does worse, even on steps that it was trained on.", *faults]
        if trouble:
            lines.append(
                f"It fails most where {trouble.where}: at {trouble.errors:,} of "
                f"{counted(trouble.steps, 'step')}."
            )
        if self._untested:
            lines.append(f"No held-out step tests {some_of(self._untested)}.")
        return lines if grade == "exact" else [*lines, self._advice()]

    def _faults(self, result: Result) -> Iterator[str]:
        """What would spoil play, however many steps are right."""
        if unlearned := _unlearned_actions(result):
            scores = (f"{name} (F1 {result.per_action[name].f1:.2f})" for name in unlearned)
            yield f"Actions not learned: {some_of(scores, 5)}."
        if params := _params_beyond(_LEARNED_ERROR, result):
            yield f"Parameters not learned: {some_of(params, 4)}."
        if result.agreement < _CLOSE:
            yield f"It differs from the expert at {1 - result.agreement:.0%} of the steps."
            return
        if (changes := result.change_accuracy) is not None and changes < _CLOSE_AT_CHANGES:
            yield f"It misses {1 - changes:.0%} of the expert's changes of action."
        if (self_fed := result.self_fed_agreement) < _CLOSE_SELF_FED:
            yield f"With its memory fed its own actions, it agrees at only {_percent(self_fed)}."
        if self.rehearsal.symbolic and result.episodes_repeated < _CLOSE_EPISODES * result.episodes:
            strayed = result.episodes - result.episodes_repeated
            yield f"It strays in {counted(strayed, 'episode')}, and not by a near miss."

    @property
    def _decisive_trouble(self) -> bool:
        """A few steps, such as the turn at a fork, can decide every game."""
        trouble, result = self.rehearsal.trouble, self.rehearsal.result
        if trouble is None or trouble.errors < result.episodes * (1 - _CLOSE_EPISODES):
            return False
        errors = (1 - result.agreement) * result.steps
        return trouble.errors >= max(errors / 2, trouble.steps / 3)

    @property
    def _untested(self) -> list[str]:
        untested = [name for name in self.examples if name not in self.rehearsal.result.per_action]
        return sorted(untested, key=self.examples.__getitem__)

    def _advice(self) -> str:
        held_out = self.rehearsal.result
        weak = [*_unlearned_actions(held_out), *self._untested]
        if rare := [name for name in weak if self.examples[name] < _FEW_EXAMPLES]:
            counts = some_of((f"{name} ({self.examples[name]})" for name in rare), 5)
            return f"More data should help. Record more examples of {counts}."
        errors, own_errors = 1 - held_out.agreement, 1 - self.own.agreement
        if errors - 2 * sqrt(errors / held_out.steps) > 1.25 * own_errors:
            return "More data should help: it does better on steps that it was trained on."
        if sum(self.examples.values()) < _FEW_STEPS:
            return "More data may help, since there are few steps. Record more episodes."
        if self.grade != "poor":
            return "More data would change little. Try it in live play."
        return (
            "More data is unlikely to help: it fails on steps that it was trained on, too. Record "
            "whatever else the expert can see, or else it acts by chance. `brain view --model` "
            "shows each disagreement."
        )


def _unlearned_actions(result: Result) -> list[str]:
    scores = result.per_action
    unlearned = (name for name, score in scores.items() if score.f1 < _LEARNED_F1)
    return sorted(unlearned, key=lambda name: -scores[name].support)


def _params_beyond(share: float, result: Result) -> list[str]:
    return [
        f"{name} (error {score.error:.3g}; a constant's {score.constant_error:.3g})"
        for name, score in result.per_param.items()
        if score.error is not None and score.error > share * score.constant_error + EXACT_WITHIN
    ]


def _is_exact(result: Result) -> bool:
    flawless = result.agreement == result.self_fed_agreement == 1
    return flawless and not _params_beyond(_EXACT_ERROR, result)


def _percent(share: float) -> str:
    """Rounded down, so that 100% means every step."""
    return f"{int(share * 1000) / 10:g}%"
