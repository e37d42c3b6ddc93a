"""Recording an environment from outside, and playing a clone in another library's loop."""

import gymnasium
import numpy as np
import pytest

import brain
from brain.clients.gym.client import GymClient
from brain.clients.gym.clone import Clone
from brain.clients.gym.recorder import Recorder


def drive(env, policy, seeds, steps=30):
    """Gives each episode's observations and actions."""
    episodes = []
    for seed in seeds:
        observation, _ = env.reset(seed=seed)
        episodes.append([])
        for step in range(steps):
            episodes[-1].append((observation, action := policy(observation, step)))
            observation, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                break
    return episodes


def test_every_step_is_recorded_with_the_observation_before_it(tmp_path):
    env = Recorder(gymnasium.make("FrozenLake-v1", is_slippery=False), tmp_path)
    env.action_space.seed(0)
    env.reset()
    driven = drive(env, lambda *_: env.action_space.sample(), [1, 2, 1], steps=8)
    episodes = brain.read(tmp_path)  # before it is closed
    env.close()
    recorded = [[(s.seen.percept["obs"], int(s.action.name)) for s in e.steps] for e in episodes]
    assert recorded == driven
    assert episodes[0].group == episodes[2].group != episodes[1].group
    assert episodes[0].meta["env_args"] == {"is_slippery": False}


def test_a_step_that_only_resets_is_no_lesson(tmp_path):
    inner = gymnasium.wrappers.Autoreset(gymnasium.make("Pendulum-v1", max_episode_steps=3))
    with Recorder(inner, tmp_path) as env:
        env.reset(seed=0)
        for step in range(7):
            env.step(np.array([step / 4], np.float32))
    torques = [[s.action.params["torque"] * 4 for s in e.steps] for e in brain.read(tmp_path)]
    assert torques == [[0, 1, 2], [4, 5, 6]]


def test_a_mask_is_recorded_and_an_action_outside_it_is_kept(tmp_path):
    with Recorder(gymnasium.make("Taxi-v4"), tmp_path) as env:
        mask = env.reset(seed=0)[1]["action_mask"]
        env.step(mask.argmin())
    ((step,),) = (episode.steps for episode in brain.read(tmp_path))
    assert set(step.seen.legal) == {*map(str, np.flatnonzero(mask)), step.action.name}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """Of a driver that walks into the left and the top wall in turn, which takes memory."""
    folder = tmp_path_factory.mktemp("driven")
    with Recorder(gymnasium.make("FrozenLake-v1", is_slippery=False), folder) as env:
        drive(env, lambda _, step: step % 2 * 3, range(12))
    return brain.train(brain.read(folder))


def test_a_clone_of_a_recording_knows_its_environment(model):
    assert GymClient().play(brain.LocalAgent(model), {"episodes": 1}, seed=0)["steps"] == 100


def test_each_environment_of_a_batch_has_its_own_memory(model):
    envs = gymnasium.make_vec("FrozenLake-v1", 2, is_slippery=False)
    clone, state, played = Clone(model, envs), None, []
    observations, _ = envs.reset(seed=0)
    for starts in ([True, True], [False, True], [False, False], [False, False]):
        actions, state = clone.predict(observations, state, np.array(starts), deterministic=True)
        observations, *_ = envs.step(actions)
        played.append(actions.tolist())
    assert played == [[0, 0], [3, 0], [0, 3], [3, 0]]


def test_one_observation_gets_one_action_within_its_mask(model):
    env = gymnasium.make("FrozenLake-v1")
    clone, (observation, _) = Clone(model, env), env.reset(seed=0)
    first, state = clone.predict(observation)
    assert (first, clone.predict(observation, state)[0]) == (0, 3)
    assert clone.predict(observation, action_masks=[0, 0, 0, 1])[0] == 3


def test_parameters_come_in_the_shape_of_the_action_space(tmp_path):
    with Recorder(gymnasium.make("Pendulum-v1"), tmp_path) as env:
        driven = drive(env, lambda observation, _: -observation[1:2], range(4))
    observations, actions = map(np.array, zip(*driven[0], strict=True))
    model = brain.train(brain.read(tmp_path), "tree")
    clone = Clone(model, env)
    assert clone.predict(observations)[0] == pytest.approx(actions, abs=0.01)
    assert env.action_space.contains(clone.predict(observations[0])[0])
    with pytest.raises(brain.SchemaError, match="does not fit"):
        Clone(model, gymnasium.make("FrozenLake-v1")).predict(0)
