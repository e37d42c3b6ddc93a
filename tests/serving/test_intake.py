"""Values of the wrong kind, unseen words and masks, in local and served play alike."""

import numpy as np
import pytest

import brain

USUAL = {"armed": "Y", "distance": 1.5, "clear": True}


@pytest.fixture(scope="module")
def gun():
    percepts = [
        {"armed": armed, "distance": n / 2, "clear": clear}
        for armed in "YN"
        for clear in (True, False)
        for n in range(10)
    ]
    fires = [each["armed"] == "Y" and each["clear"] and each["distance"] < 3 for each in percepts]
    steps = [
        brain.Step(brain.Situation(percept), brain.Action("fire" if fire else "wait"))
        for percept, fire in zip(percepts, fires, strict=True)
    ]
    return brain.train([brain.Episode(steps)], "knn", {"k": 1})


@pytest.fixture(params=["local", "served"])
def agent(request, gun, serve, stack):
    if request.param == "local":
        return brain.LocalAgent(gun)
    return stack.enter_context(brain.connect(serve(gun)))


def test_a_value_of_another_kind_is_refused(agent):
    wrong = {"armed": [False, 0, "no", 0.5], "distance": ["1.5 m", "inf"], "clear": [2, "maybe"]}
    episode = agent.episode()
    for name, values in wrong.items():
        for value in values:
            with pytest.raises(brain.BrainError, match=f"'{name}' is .* the model learned it as"):
                episode.act(USUAL | {name: value})
            with pytest.raises(brain.BrainError, match=f"'{name}' is"):
                episode.observe(USUAL | {name: value}, "wait")


def test_other_spellings_of_the_right_kind_are_not(agent):
    episode = agent.episode()
    for change in [{}, {"armed": "y"}, {"distance": "2"}, {"clear": 1}, {"clear": "Yes"}]:
        decision = episode.decide(brain.Turn.of(USUAL | change | {"unused": "x"}))
        assert (decision.action.name, decision.unseen) == ("fire", None)
    assert episode.act(dict.fromkeys(USUAL)).name in ("fire", "wait")


def test_an_unseen_word_gets_an_answer_that_says_so(agent, caplog):
    episode = agent.episode()
    for _ in range(2):
        assert episode.decide(brain.Turn.of(USUAL | {"armed": "jam"})).unseen == {"armed": "jam"}
    assert caplog.text.count("'armed' is 'jam', which training never showed") == 1


def test_status_counts_unseen_words(gun, serve, asker, cli):
    address = serve(gun)
    request = {"op": "act", "episode": "a", "step": 0, "percept": USUAL | {"armed": "jam"}}
    assert asker(address)(request)["unseen"] == {"armed": "jam"}
    assert "Unseen    1 armed" in cli("status", "--connect", address).stdout


def test_a_mask_is_never_read_as_names(agent):
    masks = [np.array([0, 0, 1]), [False, False, True], [False, True], [1.0, 1.0], [0, 1]]
    for mask in [*masks, np.array([1, 0], np.int8), {"fire": False, "wait": True}]:
        with pytest.raises(brain.BrainError, match="looks like a mask"):
            agent.episode().act(USUAL, legal=mask)


def test_numbered_actions_are_no_mask():
    for legal in ([0, 1], [1], np.flatnonzero([1, 1, 1]), range(2), [2, 2]):
        assert set(brain.Situation.of({}, legal).legal) == set(map(str, legal))
