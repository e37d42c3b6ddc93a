import threading

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.utils.env_checker import data_equivalence

import brain
from brain import Action, LocalAgent, Profile, Reactive
from brain.clients.gym.client import GymClient
from brain.clients.gym.clone import Clone
from brain.clients.gym.experts import env_expert, native_expert
from brain.clients.gym.masks import legal_names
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


class Rangefinder(gymnasium.Env):
    observation_space = spaces.Box(-np.inf, np.inf, (1,))
    action_space = spaces.Discrete(3)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.step(0)[0], {}

    def step(self, action):
        reading = self.np_random.choice([-np.inf, np.inf, *self.np_random.random(3)])
        return np.array([reading], np.float32), 0, False, False, {}


gymnasium.register("Doors-v0", Doors, disable_env_checker=True)
gymnasium.register("mine/Pendulum-v0", Rangefinder)


def agent_of(expert):
    agent = LocalAgent(expert, by="expert")
    agent.profile = expert.profile
    return agent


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


@pytest.mark.parametrize("value", ["left", "0.5", "nan", True])
def test_a_parameter_that_is_no_number_is_refused(value):
    with pytest.raises(brain.SchemaError, match=r"'value\.0' .* needs a number"):
        Actions(spaces.Box(-1, 1, (1,)), "Test").native(Action("act", {"value": [value]}))


@pytest.mark.parametrize("space", [spaces.Text(5), spaces.MultiBinary(64)], ids=str)
def test_an_action_space_that_cannot_be_played_is_refused(space):
    with pytest.raises(brain.SettingError):
        Actions(space, "Test")


@pytest.mark.parametrize("mask_in", ["info", "observation", "method"])
def test_an_action_mask_becomes_the_legal_actions(mask_in):
    seen = GymWorld("Doors-v0", {"mask_in": mask_in}, 0).sense()
    assert (seen.legal, seen.percept["room"]) == (("2",), 1)


TWO = spaces.Discrete(2)


@pytest.mark.parametrize(
    ("space", "mask", "legal"),
    [
        (spaces.MultiDiscrete([2, 3]), ([0, 1], [1, 0, 1]), ["1,0", "1,2"]),
        (spaces.MultiDiscrete([2, 3]), [0, 1, 1, 0, 1], ["1,0", "1,2"]),
        (spaces.Dict({"move": TWO, "fire": TWO}), {"move": [0, 1], "fire": [1, 0]}, ["0,1"]),
        (spaces.Dict(a=spaces.Dict(b=TWO), c=TWO), {"c": [0, 1]}, ["0,1", "1,1"]),
        (spaces.MultiBinary(3), np.array([1, 2, 0]), ["1,0,0", "1,1,0"]),
        (spaces.MultiBinary(2), [0, 1, 1, 1], ["1,0", "1,1"]),
        (spaces.Tuple([TWO, TWO]), (None, [0, 1]), ["0,1", "1,1"]),
        (spaces.Tuple([TWO, spaces.Box(0, 1)]), ([0, 1], None), ["1"]),
        (spaces.Tuple([TWO, TWO]), [1, 0, 0, 1], ["0,1"]),
        (spaces.Discrete(3, start=5), [0, 0, 0], ["5"]),
    ],
    ids=str,
)
def test_a_mask_allows_what_gymnasium_would_sample(space, mask, legal):
    assert legal_names(space, mask) == legal


@pytest.mark.parametrize(("mask", "fault"), [([1, 1], "2 flags"), ({"jump": [1]}, "key 'jump'")])
def test_a_mask_that_does_not_fit_is_refused(mask, fault):
    with pytest.raises(brain.SettingError, match=fault):
        legal_names(spaces.MultiDiscrete([2, 3]), mask)


def test_infinity_is_learned_from_and_reaches_a_native_expert(tmp_path):
    def avoid(obs):
        return 2 if np.isinf(obs[0]) and obs[0] < 0 else int(obs[0] > 0.5)

    with brain.ListenedAgent(
        agent_of(native_expert("mine/Pendulum-v0", avoid)), brain.TraceWriter(tmp_path)
    ) as agent:
        GYM.play(agent, {"episodes": 4, "steps": 50}, seed=0)
    clone = Clone(brain.train(brain.read(tmp_path), "tree"), gymnasium.make("mine/Pendulum-v0"))
    assert clone.predict(np.array([[-np.inf], [0.1], [0.9], [np.inf]]))[0].tolist() == [2, 0, 1, 1]


def test_a_namesake_of_a_built_in_environment_has_the_plain_names():
    assert list(GymWorld("mine/Pendulum-v0", {}, 0).sense().percept) == ["obs.0"]


class Counter:
    steps = 0

    def __call__(self, obs):
        self.steps += 1
        return int(self.steps > 2)

    step = __call__


def counting_closure():
    steps = 0

    def policy(obs):
        nonlocal steps
        steps += 1
        return int(steps > 2)

    return policy


COUNTER, LOCK = Counter(), threading.Lock()


def counting_global(obs):
    with LOCK:
        return COUNTER(obs)


def actions_of(expert, folder, **options):
    with brain.ListenedAgent(agent_of(expert), brain.TraceWriter(folder)) as agent:
        GYM.play(agent, options, seed=0)
    return ["".join(episode.lessons()) for episode in brain.read(folder)]


@pytest.mark.parametrize(
    "bot",
    [Counter, Counter(), Counter().step, counting_closure(), lambda obs: counting_global(obs)],
    ids=["class", "instance", "method", "closure", "global"],
)
def test_each_episode_has_a_fresh_bot(bot, tmp_path):
    expert = native_expert("CartPole-v1", bot)
    assert actions_of(expert, tmp_path, episodes=3, steps=4) == ["0011"] * 3


def test_a_bots_chance_follows_the_episodes_seed(tmp_path):
    rng = np.random.default_rng()
    expert = native_expert("MountainCar-v0", lambda obs: rng.integers(3))
    first, again = (actions_of(expert, tmp_path / name, episodes=3, steps=20) for name in "ab")
    assert first == again
    assert len(set(first)) == 3


def test_an_expert_can_look_into_the_environment_and_follows_what_was_done(tmp_path):
    def peeking(env):
        return lambda obs: int(env.unwrapped.state[2] > 0)

    def contrary(env):
        return lambda obs: int(env.last_action != 1)

    plain = native_expert("CartPole-v1", lambda obs: int(obs[2] > 0))
    assert actions_of(env_expert("CartPole-v1", peeking), tmp_path / "a", episodes=2) == actions_of(
        plain, tmp_path / "b", episodes=2
    )
    expert, pusher = (
        agent_of(env_expert("CartPole-v1", contrary)),
        LocalAgent(Reactive(lambda _: 1)),
    )
    outcome = brain.compare(GYM, pusher, expert, {"episodes": 1, "steps": 4, "env": "CartPole-v1"})
    assert outcome["comparison"]["agreement"] == 1 / 4
    with expert.episode() as episode, pytest.raises(brain.PolicyError, match="environment itself"):
        episode.act(dict(GymWorld("CartPole-v1", {}, 0).sense().percept))


def test_a_native_expert_earns_what_it_does_in_gymnasiums_own_loop():
    def policy(hand):
        return int(hand[0] < 17)

    agent = agent_of(native_expert("Blackjack-v1", policy, natural=True))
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
