"""Evaluation: learners by cross-validation, or a trained model on given traces."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from brain.core.episode import Episode
from brain.core.errors import BrainError, SettingError, TraceError
from brain.core.fingerprint import recognised
from brain.core.model import Model
from brain.core.policy import AnyPolicy
from brain.evaluation import candidates, trials
from brain.evaluation.candidates import Candidate
from brain.evaluation.folds import MOST_FOLDS, Fold, split
from brain.evaluation.measures import Evaluation, Result, summarise
from brain.evaluation.tally import Tally, tally
from brain.runtime.agent import Profile
from brain.support.progress import track
from brain.traces.matching import require_match
from brain.training import count_lessons

log = logging.getLogger(__name__)


def evaluate(
    episodes: Iterable[Episode],
    learners: str | Sequence[str] = (),
    *,
    settings: Mapping[str, object] | None = None,
    model: AnyPolicy | None = None,
    seed: int = 0,
    folds: int = MOST_FOLDS,
    baselines: bool = True,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Evaluation:
    """Cross-validate learners (`auto` if none is named, or `"all"`), or score a trained model.

    A list of values in `settings` sweeps them. `folds` is the most there will be. Folds run on
    `jobs` processes (by default, every core), or on the Dask cluster at `scheduler`.
    """
    episodes = list(episodes)
    learners = [learners] if isinstance(learners, str) else learners
    if model is not None and (learners or settings):
        raise SettingError("a trained model takes no learner or settings. Give one or the other.")
    if folds < 2:
        raise SettingError(f"{folds} is too few folds: one must train while another tests.")
    asked = [] if model else candidates.candidates(learners or ["auto"], settings or {})
    beside = candidates.baselines(asked) if baselines else []
    count_lessons(episodes)

    def compare(compared: Sequence[Candidate], parts: Sequence[Fold]) -> list[Result]:
        required = [] if "all" in learners else asked
        return cross_validate(compared, parts, required, seed=seed, jobs=jobs, scheduler=scheduler)

    if model is None:
        chosen = split(episodes, folds)
        results = compare([*asked, *beside], chosen.folds)
        return Evaluation(results, chosen.held_out, len(chosen.folds))

    results = [_score(model, episodes, seed)]
    seen = recognised(episodes, model.origin.fingerprints) if isinstance(model, Model) else []
    if seen:
        log.warning(
            "the model has seen these steps: it was trained on %s of the episodes, so its figures "
            "flatter it. Score it on new traces, or leave out --model to cross-validate.",
            "all" if len(seen) == len(episodes) else f"at least {len(seen):,}",
        )
    try:
        # Two halves, since baselines should not cost many times what was asked for.
        results += compare(beside, split(episodes, 2).folds)
    except TraceError as error:
        log.info("No baselines: %s", error)
    return Evaluation(results, "nothing", 1, len(seen))


def cross_validate(
    compared: Sequence[Candidate],
    folds: Sequence[Fold],
    required: Sequence[Candidate],
    *,
    seed: int,
    jobs: int | None,
    scheduler: str | None,
) -> list[Result]:
    """A candidate that refuses the data is left out with a warning, unless it is required."""
    planned = [trials.Trial(each, fold, seed) for each in compared for fold in range(len(folds))]
    outcomes = iter(trials.run(planned, folds, jobs=jobs, scheduler=scheduler))
    results = []
    for candidate in compared:
        own = [next(outcomes) for _ in folds]
        refusal = next((outcome for outcome in own if isinstance(outcome, BrainError)), None)
        if refusal is None:
            results.append(summarise(candidate, [each for each in own if isinstance(each, Tally)]))
        elif candidate in required:
            raise refusal
        else:
            log.warning("%s is left out: %s", candidate.label, refusal)
    return results


def _score(model: AnyPolicy, episodes: Sequence[Episode], seed: int) -> Result:
    profile = Profile.of(model)
    require_match(profile, episodes)
    counts = tally(model, track(episodes, "Replaying"), seed=seed)
    result = summarise(Candidate(profile.learner or "policy"), [counts])
    return replace(result, label=f"model ({result.learner})")
