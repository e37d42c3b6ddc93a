import os
import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import brain
from brain import Action, Episode, Situation, Step

distributed = pytest.importorskip("distributed")


def test_a_cluster_that_loses_a_worker_gives_the_local_results():
    dice = random.Random(0)
    episodes = [
        Episode(
            [Step(Situation({"x": dice.random()}), Action(dice.choice("ab"))) for _ in range(80)]
        )
        for _ in range(6)
    ]

    def figures(**where):
        sweep = {"k": list(range(1, 9))}
        evaluation = brain.evaluate(episodes, "knn", settings=sweep, baselines=False, **where)
        return [(each.label, each.confusion, each.fold_accuracies) for each in evaluation.results]

    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        ThreadPoolExecutor() as background,
    ):
        remote = background.submit(figures, scheduler=cluster.scheduler_address)
        victim = cluster.workers[0]
        work = cluster.scheduler.workers[victim.worker_address]
        while len(work.processing) < 2:
            assert not remote.done(), "the evaluation ended before a worker could be killed"
            time.sleep(0.001)
        os.kill(victim.pid, signal.SIGKILL)
        assert remote.result() == figures(jobs=1)
