"""How well `auto` clones experts without memory, beside LightGBM with its default settings.

    python -m benchmarks.decisions [--seed N] [NAME...]

Generated experts are scored against the action that they meant, on fresh steps. The tables that
come with scikit-learn are scored by five folds.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from lightgbm import LGBMClassifier
from sklearn import datasets

import brain
from brain import Action, Episode, Situation, Step

TESTED = 4000


@dataclass(frozen=True)
class Task:
    x: np.ndarray
    y: np.ndarray
    tested_x: np.ndarray
    tested_y: np.ndarray


def script(x, random):
    """A chain of `if` and `else`, each on one or two of the first four features."""
    meant = np.zeros(len(x), int)
    for rule in range(1, 6):
        tests = [
            random.choice([-1, 1]) * x[:, column] > random.integers(0, 4) / 2 - 0.5 * place
            for place, column in enumerate(random.choice(4, random.integers(1, 3), replace=False))
        ]
        meant[np.all(tests, axis=0)] = 1 + rule % 3
    return meant


def compares(x, random):
    return np.where(x[:, 2] > 1, 2, np.where(x[:, 0] > x[:, 1], 1, 3 * (x[:, 3] + x[:, 1] > 1)))


def plane(x, random):
    return (x[:, :4] @ random.normal(size=4) > 0.2).astype(int)


def best_score(x, random):
    return (x[:, :5] @ random.normal(size=(5, 4))).argmax(axis=1)


def ring(x, random):
    return np.digitize(np.hypot(x[:, 0], x[:, 1]), [0.8, 1.5])


def network(x, random):
    hidden = np.tanh(x[:, :4] @ random.normal(size=(4, 8)) + random.normal(size=8) / 2)
    return (hidden @ random.normal(size=(8, 3))).argmax(axis=1)


def mixed(x, random):
    """Sharp rules, with a curved boundary inside one."""
    curve = x[:, 2] > np.sin(2 * x[:, 3])
    return np.where(x[:, 0] > 1, 2, np.where(np.floor(x[:, 1]) % 3 == 0, 3, curve))


def generated(expert, steps, features, *, slips=0.0, blur=0.0):
    """With `blur`, the expert misjudges each feature a little, as a person does."""

    def tasks(seed: int) -> Iterator[Task]:
        random = np.random.default_rng(seed)
        x = random.normal(size=(steps + TESTED, features))
        meant = expert(x, np.random.default_rng(seed + 1))
        y = expert(x + blur * random.normal(size=x.shape), np.random.default_rng(seed + 1))
        y = np.where(random.random(len(y)) < slips, random.choice(np.unique(meant), len(y)), y)
        yield Task(x[:steps], y[:steps], x[steps:], meant[steps:])

    return tasks


def folded(load, seed: int) -> Iterator[Task]:
    x, y = load(return_X_y=True)
    order = np.random.default_rng(seed).permutation(len(y))
    for tested in np.array_split(order, 5):
        fitted = order[~np.isin(order, tested)]
        yield Task(x[fitted], y[fitted], x[tested], y[tested])


def clusters(seed: int) -> Iterator[Task]:
    x, y = datasets.make_classification(
        5000 + TESTED, 30, n_informative=10, n_classes=5, flip_y=0.03, random_state=seed
    )
    yield Task(x[:5000], y[:5000], x[5000:], y[5000:])


TASKS: dict[str, Callable[[int], Iterator[Task]]] = {
    "script-small": generated(script, 300, 14),
    "script": generated(script, 5000, 14),
    "script-slips": generated(script, 5000, 14, slips=0.1),
    "compares": generated(compares, 5000, 8),
    "plane": generated(plane, 5000, 8),
    "plane-slips": generated(plane, 5000, 8, slips=0.1),
    "best-score": generated(best_score, 5000, 8),
    "ring": generated(ring, 5000, 8),
    "network": generated(network, 10_000, 8),
    "mixed": generated(mixed, 5000, 8),
    "person-script": generated(script, 3000, 8, slips=0.03, blur=0.3),
    "person-network": generated(network, 3000, 8, slips=0.03, blur=0.3),
    "clusters": clusters,
    "iris": partial(folded, datasets.load_iris),
    "wine": partial(folded, datasets.load_wine),
    "breast-cancer": partial(folded, datasets.load_breast_cancer),
    "digits": partial(folded, datasets.load_digits),
}


def situations(x: np.ndarray) -> list[Situation]:
    return [Situation({f"x{at}": value for at, value in enumerate(row)}) for row in x.tolist()]


def by_auto(task: Task) -> tuple[float, float]:
    """The accuracy, and the CPU seconds of training."""
    episode = Episode(list(map(Step, situations(task.x), map(Action, task.y))))
    started = time.process_time()
    model = brain.train([episode])
    seconds = time.process_time() - started
    tested = Episode(list(map(Step, situations(task.tested_x), map(Action, task.tested_y))))
    steps = brain.replay(model, tested)
    return np.mean([model.weigh(m, step.seen).action == step.action for step, m in steps]), seconds


def by_lightgbm(task: Task) -> tuple[float, float]:
    started = time.process_time()
    model = LGBMClassifier(verbose=-1, n_jobs=1).fit(task.x, task.y)
    seconds = time.process_time() - started
    return model.score(task.tested_x, task.tested_y), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(TASKS))
    parser.add_argument("--seed", type=int, default=100)
    given = parser.parse_args()
    print(f"{'accuracy, CPU seconds':22} {'auto':>15} {'LightGBM':>15}")
    for name in given.names or TASKS:
        scores = [(*by_auto(task), *by_lightgbm(task)) for task in TASKS[name](given.seed)]
        print("{:22} {:8.3f} {:6.2f} {:8.3f} {:6.2f}".format(name, *np.mean(scores, 0)), flush=True)


if __name__ == "__main__":
    main()
