"""Running trials, each one candidate on one fold: here, on every core, or on a Dask cluster."""

import pickle
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from time import perf_counter

from brain.core.errors import BrainError, SettingError
from brain.evaluation.candidates import Candidate
from brain.evaluation.folds import Fold, count_steps
from brain.evaluation.tally import Tally, tally
from brain.support import progress
from brain.training import fit

# Starting workers costs a second or two, which small evaluations would not earn back.
_SMALL_STEPS = 50_000
_SMALL_SECONDS = 1.5
_IMPORT_SECONDS = 2.0
_CLUSTER_WAIT_SECONDS = 10


@dataclass(frozen=True)
class Trial:
    candidate: Candidate
    fold: int
    seed: int


type Outcome = Tally | BrainError
"""A learner that refuses the data must not cost the others their results."""


def run(
    trials: Sequence[Trial], folds: Sequence[Fold], *, jobs: int | None, scheduler: str | None
) -> list[Outcome]:
    """The outcomes in the order of the trials. Where they ran makes no difference to them."""
    outcomes = _on_cluster(trials, folds, scheduler) if scheduler else _here(trials, folds, jobs)
    return list(progress.track(outcomes, "Evaluating", len(trials)))


def _judge(trial: Trial, folds: Sequence[Fold]) -> Outcome:
    fold, candidate = folds[trial.fold], trial.candidate
    try:
        started = perf_counter()
        model = fit(fold.training, candidate.learner, candidate.settings, seed=trial.seed)
        fit_seconds = perf_counter() - started
        counts = tally(model, fold.testing, seed=trial.seed, warm_up=fold.warm_up)
    except BrainError as error:
        return error
    counts.fit_seconds = fit_seconds
    return counts


def _here(trials: Sequence[Trial], folds: Sequence[Fold], jobs: int | None) -> Iterator[Outcome]:
    waiting = list(trials)
    small = count_steps(folds[0].training) < _SMALL_STEPS
    patience = _SMALL_SECONDS if small and jobs is None else 0.0
    while waiting and (jobs == 1 or len(waiting) == 1 or patience > 0):
        trial, started = waiting.pop(0), perf_counter()
        yield _judge(trial, folds)
        # A learner's first fold pays for its imports, as each worker would again.
        patience -= max(0, perf_counter() - started - (0 if trial.fold else _IMPORT_SECONDS))
    if waiting:
        from joblib import Parallel, delayed

        packed = pickle.dumps(folds)
        workers = Parallel(n_jobs=jobs or -1, return_as="generator", batch_size=1)
        yield from workers(delayed(_judge_packed)(trial, packed) for trial in waiting)


def _on_cluster(trials: Sequence[Trial], folds: Sequence[Fold], address: str) -> Iterator[Outcome]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise SettingError("a scheduler needs Dask: in a clone, pip install '.[dask]'") from None
    try:
        client = Client(address, timeout=_CLUSTER_WAIT_SECONDS)
        client.wait_for_workers(1, timeout=_CLUSTER_WAIT_SECONDS)
    except (OSError, ValueError) as error:
        raise SettingError(
            f"no Dask scheduler with a worker answers at {address} ({error}). "
            "Start `dask scheduler` and `dask worker ADDRESS` there."
        ) from error
    with client:
        # A task and not scattered data, so that the scheduler can remake it if a worker dies.
        packed = client.submit(bytes, pickle.dumps(folds))
        futures = [client.submit(_judge_packed, trial, packed, pure=False) for trial in trials]
        try:
            yield from (future.result() for future in futures)
        except KilledWorker as error:
            raise BrainError(
                "a trial killed several Dask workers. Give them more memory."
            ) from error


def _judge_packed(trial: Trial, packed: bytes) -> Outcome:
    return _judge(trial, _unpacked(packed))


@lru_cache(maxsize=1)
def _unpacked(packed: bytes) -> Sequence[Fold]:
    """The folds that this evaluation packed for its own workers; each opens them once."""
    folds: Sequence[Fold] = pickle.loads(packed)
    return folds
