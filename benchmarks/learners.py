"""Every learner's training time, peak memory and decision time, at one size and ten times that."""

import random
import time
import tracemalloc
import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from statistics import median

import click
import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.tree import DecisionTreeClassifier

import brain
from benchmarks.papers.traces import record
from brain import Episode, Step, plugins, training

RIVALS = {
    "brain.learners.cases": KNeighborsClassifier(5),
    "brain.learners.probabilistic": GaussianNB(),
    "brain.learners.mlp": MLPClassifier((64, 64), batch_size=128, max_iter=20),
}
TREE = DecisionTreeClassifier()
MOST_GROWTH = 12
_EPISODE_STEPS = 500
_DECISIONS = 200

Decide = Callable[[Step], object]
Fit = Callable[[Sequence[Episode]], Decide]


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    microseconds: float


def fit_ours(learner: str, episodes: Sequence[Episode]) -> Decide:
    live = brain.LocalAgent(training.fit(episodes, learner, None, seed=0)).episode()

    def decide(step: Step) -> None:
        live.decide(brain.Turn(step.seen))
        live.took(step.action)

    return decide


def fit_rival(estimator: BaseEstimator, episodes: Sequence[Episode]) -> Decide:
    """What a user would write in place of us: the numbers of each percept, into scikit-learn."""
    steps = [step for episode in episodes for step in episode.steps if step.action]
    frame = pd.DataFrame([step.seen.percept for step in steps]).select_dtypes(["number", "bool"])
    names, actions = list(frame), [step.action.name for step in steps]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fitted = clone(estimator).fit(np.nan_to_num(frame.to_numpy(float)), actions)
    return lambda step: fitted.predict([[step.seen.percept[name] or 0 for name in names]])


def rival_of(learner: str) -> BaseEstimator:
    family = plugins.load("learner", learner).__module__.rpartition(".")[0]
    return RIVALS.get(family, TREE)


def measure(fit: Fit, episodes: Sequence[Episode], unseen: Sequence[Step]) -> Cost:
    started = time.process_time()
    decide = fit(episodes)
    seconds = time.process_time() - started
    times = []
    for step in unseen:
        started = time.perf_counter()
        decide(step)
        times.append(time.perf_counter() - started)
    tracemalloc.start()  # it slows Python down, so it gets a training of its own
    fit(episodes)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return Cost(seconds, peak / 1e6, median(times) * 1e6)


def recorded(game: str, count: int, seed: int) -> list[Episode]:
    if game == "obstacle":
        return record(game, "toggle", {"episodes": count, "steps": _EPISODE_STEPS}, seed=seed)
    # A player decides in every second cycle.
    options = {"players": 5, "cycles": 2 * _EPISODE_STEPS, "matches": -(-count // 5)}
    return record(game, "krislet", options, seed=seed)[:count]


def _grown(small: float, large: float, digits: int) -> str:
    growth = large / max(small, 1e-9)
    return f"{small:9.{digits}f}{large:9.{digits}f}{growth:6.1f}{' !'[growth > MOST_GROWTH]}"


@click.command()
@click.option("--learner", "learners", multiple=True, help="Only this one; by default, all.")
@click.option("--game", type=click.Choice(["obstacle", "soccer"]), default="obstacle")
@click.option("--episodes", type=click.IntRange(1), default=10, help="The usual size.")
@click.option("--seed", type=int, help="Of the traces; by default, a fresh one.")
def main(learners: tuple[str, ...], game: str, episodes: int, seed: int | None) -> None:
    """Time each learner beside scikit-learn's nearest of kin, the unindented row above it.

    Training is CPU time, after a first run has paid for imports and compiling. Memory is what
    tracemalloc sees, which leaves out the heaps of LightGBM and of scikit-learn's trees. A
    decision is the median over a new episode, with the update of memory.

    \b
    Example:
      python -m benchmarks.learners --learner dbn --game soccer
    """
    seed = random.randrange(2**30) if seed is None else seed
    tested, *large = recorded(game, 10 * episodes + 1, seed)
    small, unseen = large[:episodes], list(islice(tested.steps, _DECISIONS))
    sizes = [f"{sum(len(episode.steps) for episode in part):,}" for part in (small, large)]
    click.echo(f"{game}, seed {seed}. x is the growth, marked ! above {MOST_GROWTH}.")
    titles = ("training, s", "peak memory, MB", "decision, µs")
    click.echo(" " * 22 + "".join(f"{title:>24} " for title in titles) + " times as fast to")
    click.echo(f"{'steps':22}" + f"{sizes[0]:>9}{sizes[1]:>9}{'x':>6} " * 3 + "   train   decide")

    def show(title: str, fit: Fit, rival: Cost | None = None) -> Cost:
        fit(small[:2])(unseen[0])
        usual, tenfold = measure(fit, small, unseen), measure(fit, large, unseen)
        line = (
            f"{title:22}{_grown(usual.seconds, tenfold.seconds, 3)}"
            f"{_grown(usual.megabytes, tenfold.megabytes, 1)}"
            f"{_grown(usual.microseconds, tenfold.microseconds, 0)}"
        )
        if rival:
            line += f"{rival.seconds / usual.seconds:8.2f}"
            line += f"{rival.microseconds / usual.microseconds:9.1f}"
        click.echo(line)
        return usual

    families = defaultdict(list)
    for name in learners or plugins.names("learner"):
        families[rival_of(name)].append(name)
    for estimator, names in families.items():
        rival = show(type(estimator).__name__, partial(fit_rival, estimator))
        for name in names:
            show(f"  {name}", partial(fit_ours, name), rival)


if __name__ == "__main__":
    main()
