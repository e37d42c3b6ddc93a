"""Training on awkward traces, and on computers that lack something."""

import os
import random
import sys
import tracemalloc

import numpy as np
import pytest

import brain
from brain import Action, Episode, Situation, Step
from brain.ml.boosting import Booster


def episode_of(pairs):
    return Episode([Step(Situation.of(percept), Action(name)) for percept, name in pairs])


def peak_bytes(episode):
    tracemalloc.start()
    try:
        assert len(brain.Dataset.of([episode]).values) == len(episode.steps)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def keyed_by_id(steps):
    chance = random.Random(0)
    healths = [chance.random() for _ in range(steps)]
    return episode_of(
        ({"health": x, "foes": {f"f{n + k}": {"far": chance.random()} for k in (0, 1)}}, x > 0.5)
        for n, x in enumerate(healths)
    )


def test_things_keyed_by_id_take_memory_in_proportion_to_the_steps():
    short, long = keyed_by_id(1000), keyed_by_id(4000)
    assert peak_bytes(long) < 6 * peak_bytes(short)  # a column for each id would make it 16
    with brain.LocalAgent(brain.train([short])).episode() as live:
        assert [live.act({"health": x}).name for x in (0.2, 0.8)] == ["false", "true"]


def test_hundreds_of_actions_are_learned():
    places = list(range(200)) * 5
    random.Random(0).shuffle(places)
    model = brain.train([episode_of(({"x": x}, f"go{x}") for x in places)])
    with brain.LocalAgent(model).episode() as live:
        assert [live.act({"x": x}).name for x in range(200)] == [f"go{x}" for x in range(200)]


@pytest.mark.parametrize("learner", ["auto", "tree", "knn", "naive-bayes", "bn"])
def test_no_learner_memorises_text_that_never_recurs(learner):
    chance = random.Random(0)
    walls = [chance.random() < 0.4 for _ in range(300)]
    pairs = (({"note": f"note {n}", "wall": wall}, wall) for n, wall in enumerate(walls))
    assert brain.train([episode_of(pairs)], learner).features == ("wall",)


def test_training_needs_no_folder_to_cache_in(cli, tmp_path):
    rows = (f"{n % 10},{'kick' if n % 10 < 3 else 'run'}\n" for n in range(200))
    (tmp_path / "moves.csv").write_text("".join(["distance,action\n", *rows]))
    # Only a notebook's cells would have a cache with this locator.
    nowhere = os.environ | {"NUMBA_CACHE_LOCATOR_CLASSES": "IPythonCacheLocator"}
    cli("train", "moves.csv", "-o", "a.brain", "--learner", "tree", "--no-verdict", env=nowhere)
    assert brain.load(tmp_path / "a.brain").features == ("distance",)


def test_boosting_without_openmp_names_the_cure(tmp_path, monkeypatch):
    (tmp_path / "lightgbm.py").write_text("raise OSError('libgomp.so.1: cannot open')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "lightgbm", raising=False)
    with pytest.raises(brain.BrainError, match="apt-get install libgomp1"):
        Booster(np.zeros((2, 1)), np.zeros(2), [False], {})
