from collections import Counter

import brain
from brain import Action, Episode, Situation, Step

EPISODES = [Episode([Step(Situation({"x": 1}), Action(name)) for name in "abbbcc"])]


def play(model, seed=0, steps=1, legal=None):
    with brain.LocalAgent(model).episode(seed=seed) as episode:
        return [episode.act({}, legal=legal).name for _ in range(steps)]


def test_majority_takes_the_commonest_legal_action():
    model = brain.train(EPISODES, "majority")
    assert play(model) + play(model, legal=["a", "c"]) == ["b", "c"]


def test_random_is_even_and_depends_only_on_the_seed():
    model = brain.train(EPISODES, "random")
    assert play(model, 1, 30) == play(model, 1, 30) != play(model, 2, 30)
    counts = Counter(play(model, steps=600, legal=["a", "b", "new"]))
    assert all(150 < counts[name] < 250 for name in ("a", "b", "new"))
