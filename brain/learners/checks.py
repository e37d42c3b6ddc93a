"""The conformance suite: the promises that every learner keeps, as small named checks.

    from brain.learners.checks import check_learner

    check_learner("my-learner", {"depth": 3})

To run one check, or to make each a test of its own, call those in `CHECKS` with a `Trial`.
"""

import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from math import isclose, isfinite
from statistics import fmean
from tempfile import TemporaryDirectory

from brain.core.action import Action
from brain.core.episode import Episode, Situation, Step
from brain.core.model import AnyModel
from brain.core.percept import Percept, Value
from brain.core.policy import Decision, replay
from brain.learners.trial import ACTIONS, Trial, answers, demonstration, retold
from brain.storage import modelfile

__all__ = ["CHECKS", "BrokenPromiseError", "Trial", "check_learner", "heavy_imports"]

CHECKS: list[Callable[[Trial], None]] = []

_SERVE_EACH = """
import sys, brain
for path in sys.argv[1:]:
    model = brain.load(path)
    model.choose(model.begin(0), brain.Situation(dict.fromkeys(model.features)))
print("\\nimported:", *sorted({"sklearn", "pgmpy", "pandas"} & set(sys.modules)))
"""


class BrokenPromiseError(AssertionError):
    """A learner failed a check."""


def check_learner(learner: str, settings: Mapping[str, object] | None = None) -> None:
    """Run every check on a registered learner, and raise an error that lists those that fail."""
    trial, failures = Trial(learner, settings or {}), []
    trial.model  # noqa: B018 (if it cannot train at all, one traceback says more than every check)
    for check in CHECKS:
        try:
            check(trial)
        except Exception as error:
            error.add_note(f"in the check {check.__name__}")
            failures.append((check.__name__, error))
    if failures:
        lines = "".join(f"\n  {name}: {error!s:.300}" for name, error in failures)
        causes = ExceptionGroup("each failure", [error for _, error in failures])
        raise BrokenPromiseError(
            f"{learner} fails {len(failures)} of its checks:{lines}"
        ) from causes


def _check(check: Callable[[Trial], None]) -> Callable[[Trial], None]:
    CHECKS.append(check)
    return check


def _require(kept: object, otherwise: str) -> None:
    if not kept:
        raise BrokenPromiseError(otherwise)


def _require_answers(model: AnyModel, episode: Episode) -> None:
    """Every answer is an allowed action, with all of its parameters, each a finite number."""
    for step, decisions in zip(episode.steps, answers(model, episode), strict=True):
        allowed = step.seen.legal or model.schema.action_names
        for action in (decision.action for decision in decisions):
            _require(action.name in allowed, f"it chose {action.name!r} out of {allowed}")
            wanted = model.schema.actions.get(action.name, ())
            whole = set(action.params) == set(wanted) and all(
                isinstance(each, str) or isfinite(each) for each in action.params.values()
            )
            _require(whole, f"'{action}' should have the finite parameters {wanted}")
        _require_probabilities(decisions[1], allowed)


def _require_probabilities(weighed: Decision, allowed: Sequence[str]) -> None:
    shares = weighed.probabilities or {}
    _require(
        all(share >= 0 for share in shares.values())
        and isclose(sum(shares.values()), 1, abs_tol=1e-6)
        and isclose(sum(shares.get(name, 0) for name in allowed), 1, abs_tol=1e-6),
        f"the probabilities {shares} do not sum to one over {allowed}",
    )
    top = isclose(shares.get(weighed.action.name, 0), max(shares.values()), abs_tol=1e-9)
    _require(top, f"weigh gave {weighed.action.name!r}, not the likeliest of {shares}")


def _seeing(episode: Episode, values: Mapping[str, Value]) -> Episode:
    return retold(episode, lambda seen: Situation({**seen.percept, **values}))


@_check
def same_seed_gives_same_model(trial: Trial) -> None:
    _require(trial.agrees_with(trial.fit(trial.episodes)), "two fits with one seed decide apart")


@_check
def key_order_does_not_matter(trial: Trial) -> None:
    def backwards(seen: Situation) -> Situation:
        return Situation(dict(reversed(list(seen.percept.items()))))

    model = trial.fit([retold(episode, backwards) for episode in trial.episodes])
    _require(trial.agrees_with(model), "the order of a percept's keys matters in training")
    plain, turned = answers(model, trial.unseen), answers(model, retold(trial.unseen, backwards))
    _require(list(plain) == list(turned), "the order of a percept's keys matters in play")


@_check
def input_is_untouched(trial: Trial) -> None:
    episodes, unseen = trial.episodes[:1], trial.unseen
    list(answers(trial.fit(episodes), unseen))
    _require(episodes == trial.episodes[:1], "training changed the episodes")
    _require(unseen == trial.unseen, "deciding changed a situation")


@_check
def memory_is_untouched(trial: Trial) -> None:
    """A server goes back to an old memory when a request is repeated or corrected."""
    model, expected = trial.model, list(answers(trial.model, trial.unseen))
    memories = list(replay(model, trial.unseen, seed=7))
    for step, memory in memories:
        model.advance(memory, step.seen, Action("right"))
    again = [(model.choose(m, step.seen), model.weigh(m, step.seen)) for step, m in memories]
    _require(again == expected, "a memory decides otherwise once it has been used")


@_check
def episodes_do_not_disturb_each_other(trial: Trial) -> None:
    alone = list(answers(trial.model, trial.unseen))
    both = zip(
        answers(trial.model, trial.unseen), answers(trial.model, demonstration(101)), strict=False
    )
    _require([mine for mine, _ in both] == alone, "another episode changed this one's decisions")


@_check
def loaded_model_decides_the_same(trial: Trial) -> None:
    loaded = modelfile.from_bytes(modelfile.to_bytes(trial.model))
    _require(trial.agrees_with(loaded), "the loaded model decides otherwise")
    _require(loaded.features == trial.model.features, "the loaded model uses other features")
    _require(loaded.explain() == trial.model.explain(), "the loaded model is explained otherwise")


@_check
def probabilities_sum_to_one(trial: Trial) -> None:
    for _, weighed in answers(trial.model, trial.unseen):
        _require_probabilities(weighed, ACTIONS)


@_check
def parameters_are_finite(trial: Trial) -> None:
    for gap in (7.5, None, 1e308, -1e308):
        episode = _seeing(trial.unseen, {"gap": gap})
        _require_answers(trial.model, retold(episode, lambda seen: replace(seen, legal=("dash",))))


@_check
def legal_is_honoured(trial: Trial) -> None:
    """`jump` and `duck` are legal actions that training never showed."""
    for legal in (("wait",), ("right", "dash"), ("jump", "left"), ("jump", "duck")):
        steps = [replace(s, seen=replace(s.seen, legal=legal)) for s in trial.unseen.steps]
        _require_answers(trial.model, Episode(steps))


@_check
def options_are_honoured(trial: Trial) -> None:
    def offering(*names: str) -> Callable[[Situation], Situation]:
        options: dict[str, Percept] = {n: {"cost": len(n), "initial": n[0]} for n in names}
        return lambda seen: Situation(seen.percept, options=options)

    taught = trial.fit([retold(episode, offering(*ACTIONS)) for episode in trial.episodes])
    for model in (trial.model, taught):
        for names in (("left", "dash"), ("jump", "wait"), ("jump", "duck")):
            _require_answers(model, retold(trial.unseen, offering(*names)))


@_check
def unobserved_features_get_an_answer(trial: Trial) -> None:
    names = list(trial.unseen.steps[0].seen.percept)
    for hidden in [*([name] for name in names), names]:
        _require_answers(trial.model, _seeing(trial.unseen, dict.fromkeys(hidden)))


@_check
def unseen_values_get_an_answer(trial: Trial) -> None:
    strange: list[dict[str, Value]] = [
        {"light": "blue", "stranger": 1},
        {"gap": 1e308, "goal": -1e308},
        {"gap": "far", "light": 3, "windy": 7.5, "goal": True},
    ]
    for values in strange:
        _require_answers(trial.model, _seeing(trial.unseen, values))


@_check
def unlisted_features_are_not_needed(trial: Trial) -> None:
    """A game need only send what is in `model.features`."""
    used = trial.model.features
    bare = retold(trial.unseen, lambda seen: Situation({name: seen.percept[name] for name in used}))
    _require(
        list(answers(trial.model, bare)) == list(answers(trial.model, trial.unseen)),
        f"it decides by more than the features that it lists, {used}",
    )


@_check
def history_is_not_learned(trial: Trial) -> None:
    """Three times as many steps of a model that only ever turned left are no examples."""
    played = [
        Episode([Step(step.seen, Action("left"), by="model") for step in episode.steps])
        for episode in trial.episodes * 3
    ]

    def share(model: AnyModel, name: str) -> float:
        weighed = (decision for _, decision in answers(model, trial.episodes[0]))
        return fmean((decision.probabilities or {}).get(name, 0) for decision in weighed)

    model = trial.fit([*trial.episodes, *played])
    for name in ACTIONS:
        gain = share(model, name) - share(trial.model, name)
        _require(gain < 0.3, f"steps that a model played made {name!r} {gain:.0%} likelier")


@_check
def nothing_taken_is_followed(trial: Trial) -> None:
    """A step may end in no action, or in one that no expert took."""
    others = [None, Action("jump", {"height": 2}), Action("dash")]
    steps = [
        step if at % 2 else Step(step.seen, others[at % 3], by="model")
        for at, step in enumerate(trial.episodes[0].steps)
    ]
    _require_answers(trial.model, Episode(steps))
    _require_answers(trial.fit([Episode(steps)]), trial.unseen)


@_check
def one_action_is_enough(trial: Trial) -> None:
    steps = [Step(step.seen, Action("steer", {"angle": 3})) for step in trial.episodes[0].steps]
    _require_answers(trial.fit([Episode(steps)]), trial.unseen)


@_check
def one_step_is_enough(trial: Trial) -> None:
    for seen in (trial.episodes[0].steps[0].seen, Situation({})):
        model = trial.fit([Episode([Step(seen, Action("wait"))])])
        _require_answers(modelfile.from_bytes(modelfile.to_bytes(model)), trial.unseen)


@_check
def decisions_have_reasons(trial: Trial) -> None:
    for step, memory in replay(trial.model, trial.unseen):
        blind = Situation(dict.fromkeys(step.seen.percept))
        for seen in (step.seen, blind, replace(step.seen, legal=("jump",))):
            reason = trial.model.reason(memory, seen)
            _require(isinstance(reason, str) and reason.strip(), f"its reason is {reason!r}")


@_check
def model_is_explained(trial: Trial) -> None:
    _require(str(trial.model.explain()).strip(), "its explanation is empty")


@_check
def serving_imports_no_training_library(trial: Trial) -> None:
    heavy = heavy_imports([trial.model])
    _require(not heavy, f"serving imports {', '.join(heavy)}: import it inside `fit`")


def heavy_imports(models: Sequence[AnyModel]) -> list[str]:
    """Which of scikit-learn, pgmpy and pandas a new process imports to serve these models."""
    with TemporaryDirectory() as folder:
        paths = [f"{folder}/{number}.brain" for number in range(len(models))]
        for model, path in zip(models, paths, strict=True):
            modelfile.save(model, path)
        command = [sys.executable, "-c", _SERVE_EACH, *paths]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    _require(not done.returncode, f"a new process cannot serve it: {done.stderr.strip()[-250:]}")
    return done.stdout.rpartition("imported:")[2].split()
