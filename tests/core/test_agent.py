import pytest

import brain
from brain import Action, Decision, LocalAgent, PolicyError


class Echo:
    """Answers with all that has really happened so far."""

    def begin(self, seed):
        return "start"

    def choose(self, memory, seen):
        return Decision(Action(memory))

    def advance(self, memory, seen, taken):
        return f"{memory}>{taken.name[:1] if taken else '-'}"


def test_memory_follows_what_really_happened():
    with LocalAgent(Echo()).episode() as episode:
        episode.act({})
        episode.took(None)
        episode.observe({}, "left")
        episode.act({})
        episode.took(Action("right"))
        assert episode.act({}).name == "start>->l>r"


def test_an_illegal_answer_is_refused_and_moves_nothing():
    with LocalAgent(Echo()).episode() as episode:
        episode.act({})
        with pytest.raises(PolicyError, match="not legal"):
            episode.act({}, legal=["other"])
        assert episode.act({}).name == "start>s"


def test_chance_is_even_and_depends_on_seed_and_step_alone():
    draws = [brain.chance(seed, step) for seed in range(40) for step in range(100)]
    assert len(set(draws)) == len(draws)
    assert draws[103] == brain.chance(1, 3)
    for tenth in range(10):
        assert 340 < sum(int(10 * draw) == tenth for draw in draws) < 460
