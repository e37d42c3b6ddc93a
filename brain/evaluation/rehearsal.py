"""A verdict on a model that learns from every step: a copy of it takes the test.

The copy trains in a second process, on fewer steps, and so is done at about the same time.
"""

import logging
import multiprocessing
import pickle
import signal
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from multiprocessing.connection import Connection
from random import Random

from brain.core.episode import Episode
from brain.core.errors import BrainError
from brain.core.model import AnyModel
from brain.evaluation.agreement import Yardstick
from brain.evaluation.candidates import Candidate
from brain.evaluation.folds import Fold, count_steps, first_steps, split
from brain.evaluation.measures import Result, summarise
from brain.evaluation.tally import tally
from brain.evaluation.verdict import Rehearsal, Verdict
from brain.ml.dataset import Dataset
from brain.training import count_lessons, fit

_FOLDS = 5
_FEW_STEPS, _FOLDS_OF_FEW = 3000, 3  # a fifth of so few would prove too little
_ENOUGH_TRAINING_STEPS = 30_000  # or a fifth of them all, if that is more
_TESTED_STEPS = 10_000
_OWN_STEPS = 3000

log = logging.getLogger(__name__)


@contextmanager
def rehearsing(
    episodes: Sequence[Episode], candidate: Candidate, seed: int
) -> Iterator[Callable[[AnyModel], Verdict | None]]:
    """Train the model inside this, and then call what it yields to have the model judged."""
    examples = count_lessons(episodes)
    try:
        fold = choose_fold(episodes, examples)
        packed = pickle.dumps(fold)
    except (BrainError, pickle.PicklingError, AttributeError, TypeError) as error:
        log.info("There will be no verdict: %s", error)
        yield lambda model: None
        return

    def judge(model: AnyModel) -> Verdict | None:
        own = on_own_steps(model, fold, seed)
        try:
            outcome = receiver.recv()
        except EOFError:
            outcome = "the process that tests a copy has died. Try `brain evaluate`."
        if isinstance(outcome, Rehearsal):
            return Verdict(outcome, own, examples)
        log.info("No verdict: %s", outcome)
        return None

    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_rehearse_aside, args=(sender, candidate, packed, seed))
    with sender:
        process.start()
    try:
        yield judge
    finally:
        process.kill()
        process.join()
        receiver.close()


def rehearse(candidate: Candidate, fold: Fold, seed: int) -> Rehearsal:
    from brain.evaluation.trouble import find_trouble  # its compiled code is slow to load

    copy = fit(fold.training, candidate.learner, candidate.settings, seed=seed)
    counts = tally(copy, fold.testing, seed=seed, warm_up=fold.warm_up)
    dataset = Dataset.of(fold.testing)
    rows = dataset.examples[dataset.ages[dataset.examples] >= fold.warm_up]
    trouble = find_trouble(dataset, rows, ~Yardstick(counts.expert).agrees(counts.answers))
    symbolic = not any((column % 1 > 0).any() for column in dataset.columns)
    return Rehearsal(summarise(candidate, [counts]), count_steps(fold.training), trouble, symbolic)


def _rehearse_aside(sender: Connection, candidate: Candidate, fold: bytes, seed: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the command ends this process
    logging.disable()  # the model's own training says it all
    outcome: Rehearsal | str
    try:
        outcome = rehearse(candidate, pickle.loads(fold), seed)
    except BrainError as error:
        outcome = str(error)
    with suppress(BrokenPipeError):
        sender.send(outcome)


def choose_fold(episodes: Sequence[Episode], examples: Counter[str]) -> Fold:
    """The fold that can teach and test the most actions, cut down where steps are plentiful."""

    def merit(fold: Fold) -> tuple[int, int]:
        tested = Counter(
            name for each in fold.testing for name in Episode(each.steps[fold.warm_up :]).lessons()
        )
        return sum(n < examples[name] for name, n in tested.items()), -tested.total()

    # Folds of whole files may be very uneven, and there may be only two.
    unfiled = [replace(episode, source="") for episode in episodes]
    folds = split(unfiled, _FOLDS if examples.total() > _FEW_STEPS else _FOLDS_OF_FEW).folds
    fold = max(folds, key=merit)
    enough = max(_ENOUGH_TRAINING_STEPS, count_steps(episodes) // _FOLDS)
    return Fold(
        _sample(fold.training, enough),
        _sample(fold.testing, fold.warm_up + _TESTED_STEPS),
        fold.warm_up,
    )


def on_own_steps(model: AnyModel, fold: Fold, seed: int) -> Result:
    counts = tally(model, _sample([*fold.testing, *fold.training], _OWN_STEPS), seed=seed)
    return summarise(Candidate(model.origin.learner), [counts])


def _sample(episodes: Sequence[Episode], steps: int) -> list[Episode]:
    """About so many steps: for each action an episode that has it, and then any."""
    if count_steps(episodes) <= steps:
        return list(episodes)
    shuffled = Random(0).sample(episodes, len(episodes))
    having = {name: at for at, episode in enumerate(shuffled) for name in episode.lessons()}
    needed = set(having.values())
    others = [episode for at, episode in enumerate(shuffled) if at not in needed]
    chosen = [*(shuffled[at] for at in sorted(needed)), *others]
    kept = first_steps(chosen, steps)
    return kept if any(any(each.lessons()) for each in kept) else chosen[:1]
