"""Data sets that Minari's own collector writes."""

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

import brain
from brain.clients.gym.spaces import Actions, Observations, game_of
from tests.traces.plain import steps_of

minari = pytest.importorskip("minari")
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


class Nested(gymnasium.Env):
    observation_space = spaces.Dict(
        grid=spaces.Box(0, 9, (2, 2), int),
        pair=spaces.Tuple([spaces.Discrete(3), spaces.Box(-1, 1, (2,))]),
    )
    action_space = spaces.Dict(keys=spaces.MultiDiscrete([2, 3]), wheel=spaces.Box(-1, 1, (1,)))

    def reset(self, *, seed=None, options=None):
        self.observation_space.seed(seed)
        return self.observation_space.sample(), {}

    def step(self, action):
        return self.observation_space.sample(), 0.0, False, False, {}


gymnasium.register("Nested-v0", f"{__name__}:Nested")


@pytest.fixture
def collect(tmp_path, monkeypatch):
    """Writes a data set, and gives each episode's steps as our own client would record them."""
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))

    def play(name, form="hdf5"):
        env = minari.DataCollector(gymnasium.make(name, max_episode_steps=6), data_format=form)
        senses = Observations(env.observation_space, game_of(env.spec))
        controls = Actions(env.action_space, game_of(env.spec))
        env.action_space.seed(0)
        played = [[], [], []]
        for seed, steps in enumerate(played):
            seen, over = env.reset(seed=seed)[0], False
            while not over:
                action = env.action_space.sample()
                steps.append((senses.percept(seen), controls.action(action)))
                seen, _, *ends, _ = env.step(action)
                over = np.any(ends)
        env.create_dataset("set-v0")
        return played

    return play


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("CartPole-v1", "hdf5"),
        ("Pendulum-v1", "arrow"),
        ("Blackjack-v1", "hdf5"),
        ("FrozenLake-v1", "parquet"),
        ("Nested-v0", "hdf5"),
    ],
)
def test_a_data_set_is_what_the_gym_client_would_record(collect, tmp_path, name, form):
    played = collect(name, form)
    episodes = brain.read(tmp_path / "set-v0")
    assert [[(s.seen.percept, s.action) for s in steps_of([each])] for each in episodes] == played
    assert episodes[0].meta["env"] == name


@pytest.mark.parametrize(
    ("file", "damage"),
    [
        ("main_data.hdf5", lambda whole: whole[: len(whole) // 2]),
        ("metadata.json", lambda whole: whole[:-2]),
        ("metadata.json", lambda whole: whole.replace(b'"action_space"', b'"other"')),
    ],
)
def test_a_damaged_data_set_is_refused_in_one_line(collect, tmp_path, file, damage):
    collect("CartPole-v1")
    path = tmp_path / "set-v0" / "data" / file
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(brain.TraceError, match=r"\A.*set-v0.*Minari cannot load it.*\Z"):
        brain.read(tmp_path / "set-v0")
