import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.utils.env_checker import data_equivalence

import brain
from brain import Action, LocalAgent, Profile, Reactive
from brain.clients.gym.client import GymClient
from brain.clients.gym.experts import native_expert
from brain.clients.gym.spaces import Actions, Observations
from brain.clients.gym.world import GymWorld

GYM = GymClient()
SPACES = [
    spaces.Discrete(3, start=-1),
    spaces.Box(-1, 1, (2, 2)),
    spaces.Box(-1, 1, ()),
    spaces.Box(0, 9, (2,), np.int64),
    spaces.MultiDiscrete([2, 3], start=[1, 0]),
    spaces.MultiBinary(3),
    spaces.Tuple([spaces.Discrete(2), spaces.Box(-1, 1, (2,))]),
    spaces.Dict(
        arm=spaces.Dict(grip=spaces.Discrete(2), reach=spaces.Box(0, 1)), go=spaces.Box(0, 1)
    ),
]


class Doors(gymnasium.Env):
    """Only door 2 is open, which it says in the way that it is asked to."""

    observation_space = spaces.Dict(room=spaces.Discrete(5), action_mask=spaces.MultiBinary(3))
    action_space = spaces.Discrete(3)

    def __init__(self, mask_in):
        mask = np.array([0, 0, 1], np.int8)
        self.info = {"action_mask": mask} if mask_in == "info" else {}
        self.seen = {"room": 1, **({"action_mask": mask} if mask_in == "observation" else {})}
        if mask_in == "method":
            self.action_masks = lambda: [False, False, True]

    def reset(self, *, seed=None, options=None):
        return self.seen, self.info


gymnasium.register("Doors-v0", Doors, disable_env_checker=True)


def clone_of(expert, folder, episodes):
    with brain.ListenedAgent(brain.open_expert(GYM, expert), brain.TraceWriter(folder)) as agent:
        GYM.play(agent, {"episodes": episodes}, seed=0)
    return LocalAgent(brain.train(brain.read(folder)))


@pytest.mark.parametrize("expert", GYM.experts)
def test_the_world_keeps_its_promises(expert):
    brain.check_world(GYM, expert, steps=30)


@pytest.mark.parametrize("space", SPACES, ids=str)
def test_every_space_goes_there_and_back(space):
    observations, actions = Observations(space, "Test"), Actions(space, "Test")
    space.seed(0)
    for value in (space.sample() for _ in range(10)):
        percept = observations.percept(value)
        assert observations.percept(observations.observation(percept)) == percept
        assert space.contains(observations.observation(percept))
        native = actions.native(actions.action(value))
        assert space.contains(native)
        assert data_equivalence(spaces.flatten(space, native), spaces.flatten(space, value))


def test_parameters_are_held_to_their_bounds_and_none_may_be_missing():
    actions = Actions(spaces.Box(-1, 1, (2,)), "Test")
    assert actions.native(Action("act", {"value": [5, -0.5]})).tolist() == [1, -0.5]
    with pytest.raises(brain.PolicyError, match=r"value\.1"):
        actions.native(Action("act", {"value": [5]}))


@pytest.mark.parametrize("space", [spaces.Text(5), spaces.MultiBinary(64)], ids=str)
def test_an_action_space_that_cannot_be_played_is_refused(space):
    with pytest.raises(brain.SettingError):
        Actions(space, "Test")


@pytest.mark.parametrize("mask_in", ["info", "observation", "method"])
def test_an_action_mask_becomes_the_legal_actions(mask_in):
    seen = GymWorld("Doors-v0", {"mask_in": mask_in}, 0).sense()
    assert (seen.legal, seen.percept["room"]) == (("2",), 1)


def test_a_mask_for_each_part_of_an_action():
    actions = Actions(spaces.MultiDiscrete([2, 3]), "Test")
    assert actions.legal(([0, 1], [1, 0, 1])) == actions.legal([0, 1, 1, 0, 1]) == ["1,0", "1,2"]
    with pytest.raises(brain.SettingError, match="2 flags"):
        actions.legal([1, 1])


def test_a_native_expert_earns_what_it_does_in_gymnasiums_own_loop():
    def policy(hand):
        return int(hand[0] < 17)

    expert = native_expert("Blackjack-v1", policy, natural=True)
    agent = LocalAgent(expert)
    agent.profile = expert.profile
    env = gymnasium.make("Blackjack-v1", natural=True)
    for run in GYM.play(agent, {}, seed=0)["runs"]:
        (hand, _), done = env.reset(seed=run["seed"]), False
        while not done:
            hand, reward, done, *_ = env.step(policy(hand))
        assert run["score"] == reward


def test_a_model_cannot_have_a_module_imported():
    agent = LocalAgent(Reactive(lambda percept: 0))
    agent.profile = Profile(meta={"env": "this:Zen-v0"})
    with pytest.raises(brain.SettingError, match="--env"):
        GYM.play(agent, {}, seed=0)


def test_an_unknown_environment_and_a_misplaced_expert_are_clear_errors():
    expert = brain.open_expert(GYM, "pendulum")
    with pytest.raises(brain.SettingError, match="CartPole"):
        GYM.play(expert, {"env": "CartPol-v1"}, seed=0)
    with pytest.raises(brain.SchemaError, match="spin"):
        GYM.play(expert, {"env": "CartPole-v1"}, seed=0)


@pytest.mark.parametrize("expert", GYM.experts)
def test_a_clone_earns_within_a_tenth_of_its_expert(expert, tmp_path):
    clone = clone_of(expert, tmp_path, episodes=GYM.episodes)
    outcome = brain.compare(GYM, clone, brain.open_expert(GYM, expert), {"episodes": 40}, seed=1)
    experts_score = outcome["comparison"]["expert"]["mean_score"]
    assert experts_score > {"cartpole": 199, "pendulum": -200}[expert]
    assert outcome["mean_score"] >= experts_score - abs(experts_score) / 10
