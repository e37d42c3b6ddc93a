import random

import pytest

import brain
from brain import Action, LocalAgent, Reactive, Situation, World, WorldClient
from brain.clients.vacuum.client import VacuumClient
from brain.clients.vacuum.world import FEATURES
from brain.runtime.world import episode_seed


class Dice(World):
    """Roll until the total passes 20."""

    actions = ("roll", "rest")

    def __init__(self, seed):
        self.chance = random.Random(seed)

    def sense(self):
        return {"dice": {"total": self.score}}

    def step(self, action):
        self.score += self.chance.randint(1, 6) * (action.name == "roll")
        self.finished = self.score > 20


def client_of(world_class):
    class DiceClient(WorldClient):
        name = summary = "dice"
        episodes = 3
        experts = {"roller": Reactive(lambda percept: "roll")}  # noqa: RUF012

        def world(self, seed, options):
            return world_class(seed)

    return DiceClient()


DICE = client_of(Dice)


def play(rule=lambda percept: "roll", seed=0, **options):
    return DICE.play(LocalAgent(Reactive(rule)), options, seed=seed)


def test_an_episode_ends_with_its_game_or_at_the_step_limit():
    assert play()["min_score"] > 20
    assert [run["steps"] for run in play(lambda percept: "rest", steps=7)["runs"]] == [7, 7, 7]


def test_any_episode_can_be_played_again_alone_from_its_seed():
    last = play(seed=5)["runs"][-1]
    assert play(seed=last["seed"], episodes=1)["runs"] == [last]


def test_neighbouring_seeds_meet_no_world_in_common():
    assert len({episode_seed(seed, number) for seed in range(10) for number in range(100)}) == 1000


def test_an_unknown_action_is_an_error_that_lists_the_known():
    with pytest.raises(brain.PolicyError, match=r"'cheat'.*roll, rest"):
        play(lambda percept: "cheat")


@pytest.mark.parametrize("correcting", [False, True])
def test_an_experts_unknown_action_is_never_recorded(tmp_path, correcting):
    rule = Reactive(lambda percept: "cheat" if percept["dice.total"] else "roll")
    cheat = LocalAgent(rule, by="expert")
    player = LocalAgent(DICE.experts["roller"]) if correcting else cheat
    agent = brain.ListenedAgent(player, brain.TraceWriter(tmp_path))
    with agent, pytest.raises(brain.PolicyError, match="cheat"):
        DICE.play(brain.CorrectedAgent(agent, cheat) if correcting else agent, {}, seed=0)
    assert list(brain.read(tmp_path)[0].lessons()) == ["roll"]


def test_what_is_done_in_place_of_a_refused_step_does_not_rewrite_the_one_before(tmp_path):
    expert = brain.open_expert(VacuumClient(), "straight-line")
    open_floor = dict.fromkeys(FEATURES, 2)
    with brain.ListenedAgent(expert, brain.TraceWriter(tmp_path)) as agent, agent.episode() as run:
        heading = run.act(open_floor)
        with pytest.raises(brain.PolicyError):
            run.act(open_floor, legal=["stand"])
        run.took(Action("down" if heading.name == "up" else "up"))
        assert run.act(open_floor) == heading
    assert [step.action for step in brain.read(tmp_path)[0].steps] == [heading, heading]


def test_a_misspelt_option_is_an_error():
    with pytest.raises(brain.SettingError, match=r"'episode'.*episodes, steps"):
        play(episode=2)


def test_a_world_recorded_twice_is_one_group(tmp_path):
    for _ in range(2):
        expert = brain.open_expert(DICE, "roller")
        with brain.ListenedAgent(expert, brain.TraceWriter(tmp_path)) as agent:
            DICE.play(agent, {}, seed=0)
    episodes = brain.read(tmp_path)
    assert len(episodes) == 6
    assert len({episode.group for episode in episodes}) == 3
    assert episodes[0].meta == {"client": "dice", "seed": 0}
    assert episodes[0].steps[0] == brain.Step(Situation({"dice.total": 0}), Action("roll"))


class Unseeded(Dice):
    def __init__(self, seed):
        self.chance = random.Random()
        self.score = self.chance.random()


class SharingChance(Dice):
    chance = random.Random()

    def __init__(self, seed):
        self.chance.seed(seed)


class ReusingItsPercept(Dice):
    def __init__(self, seed):
        super().__init__(seed)
        self.percept = {}

    def sense(self):
        self.percept["total"] = self.score
        return self.percept


class DrawingWhileSensing(Dice):
    def sense(self):
        return {"noise": self.chance.random()}


class ShowingAnObject(Dice):
    def scene(self):
        return {1, 2}


def test_a_sound_world_passes_the_checker():
    brain.check_world(DICE, "roller")


@pytest.mark.parametrize(
    ("world_class", "complaint"),
    [
        (Unseeded, "same seed"),
        (SharingChance, "another world"),
        (ReusingItsPercept, "altered a percept"),
        (DrawingWhileSensing, "sensing twice"),
        (ShowingAnObject, "scene is not plain"),
    ],
)
def test_the_checker_names_the_broken_promise(world_class, complaint):
    with pytest.raises(AssertionError, match=complaint):
        brain.check_world(client_of(world_class), "roller")
