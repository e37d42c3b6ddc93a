"""Arrays from Python, `.npz` files and Parquet files."""

import io
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import brain
from tests.traces.plain import actions, column, steps_of

ARRAYS = {
    "observations": np.arange(8.0).reshape(4, 2),
    "actions": np.array([0, 1, 1, 0]),
    "rewards": np.ones(4),
    "terminals": np.array([False, True, False, False]),
}


def npz(**arrays):
    np.savez_compressed(file := io.BytesIO(), **arrays)
    return file.getvalue()


def test_a_file_gives_what_its_arrays_do(read, caplog):
    for episodes in (read(npz(**ARRAYS), "a.npz"), brain.read(ARRAYS)):
        assert [actions([each]) for each in episodes] == [["0", "1"], ["1", "0"]]
        assert episodes[1].steps[0].seen.percept == {"obs.0": 4, "obs.1": 5}
    assert "left out the arrays rewards" in caplog.text


def test_nested_observations_keep_their_shape(read):
    grid, mode = np.ones((1, 1, 2), int), np.array(["run"])
    for episodes in (
        read(npz(**{"obs/map/grid": grid, "obs/mode": mode, "actions": [0]}), "a.npz"),
        brain.read({"observations": {"map": {"grid": grid}, "mode": mode}, "actions": [0]}),
        brain.read({"observations": [{"map": {"grid": grid[0]}, "mode": "run"}], "actions": [0]}),
    ):
        percept = {"map.grid.0.0": 1, "map.grid.0.1": 1, "mode": "run"}
        assert steps_of(episodes)[0].seen.percept == percept


@pytest.mark.parametrize(
    ("taken", "action"),
    [
        (np.array([[2.0]]), "2"),
        (np.array([[1, 0]]), "1,0"),
        (np.array([[True, False]]), "1,0"),
        (np.array([[0.5, 1]]), "act value.0=0.5 value.1=1"),
        ({"gear": np.array([3]), "wheel": np.array([[0.5]])}, "3 wheel.0=0.5"),
        (["left"], "left"),
    ],
)
def test_an_action_is_named_as_in_a_recorded_environment(taken, action):
    assert actions(brain.read({"observations": [1], "actions": taken})) == [action]


def test_features_and_parameters_may_be_named():
    arrays = {"observations": [[1, 2]], "actions": [[0.5]]}
    episodes = brain.read(arrays, options={"columns": "x,y", "params": "by", "ignore": "x"})
    assert (episodes[0].steps[0].seen.percept, actions(episodes)) == ({"y": 2}, ["act by=0.5"])
    with pytest.raises(brain.SettingError, match=r"each of: obs\.0, obs\.1"):
        brain.read(arrays, options={"columns": "x"})


def test_a_later_change_to_the_arrays_leaves_their_episodes_alone():
    arrays = {"observations": np.ones(2), "actions": [0, 1]}
    episodes = brain.read(arrays)
    arrays["observations"][0] = 9
    assert column(episodes, "obs") == [1, 1]


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1))
def test_every_row_is_a_step_and_every_end_ends_an_episode(read, ends):
    dones, timeouts = np.array(ends).T
    rows = np.arange(len(ends))
    episodes = read(npz(observations=rows, actions=rows, dones=dones, timeouts=timeouts), "a.npz")
    assert column(episodes, "obs") == list(rows)
    lasts = {column([each], "obs")[-1] for each in episodes}
    assert lasts == {*rows[dones | timeouts], rows[-1]}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"observations": np.array([{}, {}, {}, {}])}, "pickled objects are never loaded"),
        ({"observations": np.ones(5)}, "'obs' has 5 steps, and the actions have 4"),
        ({"actions": None}, "has no 'actions'.* It has observations"),
    ],
)
def test_arrays_that_do_not_fit_are_refused(read, changes, message):
    arrays = {key: array for key, array in (ARRAYS | changes).items() if array is not None}
    with pytest.raises(brain.TraceError, match=message):
        read(npz(**arrays), "a.npz")


def parquet(**columns):
    pytest.importorskip("pyarrow")
    return pd.DataFrame(columns).to_parquet()


def test_parquet_is_a_table_whose_cells_may_be_nested(read):
    ball = [{"x": 1.5, "at": [1, 2]}, {"x": None, "at": [3]}]
    one, two = read(parquet(episode=[4, 5], ball=ball, action=["up", "down"]), "a.parquet")
    assert one.steps[0].seen.percept == {"ball.x": 1.5, "ball.at.0": 1, "ball.at.1": 2}
    assert two.steps[0].seen.percept == {"ball.x": None, "ball.at.0": 3, "ball.at.1": None}
    assert (two.name, actions([two])) == ("5", ["down"])


def test_a_list_for_an_action_is_its_parameters(read):
    episodes = read(parquet(action=[[0.5, 1]], x=[1]), "a.parquet")
    assert actions(episodes) == ["act action.0=0.5 action.1=1"]


@given(st.lists(st.tuples(st.integers(0, 2), st.none() | st.just("up")), min_size=1))
def test_every_row_of_a_parquet_file_is_a_step(read, rows):
    names, taken = zip(*rows, strict=True)
    episodes = read(parquet(episode=names, x=range(len(rows)), action=taken), "a.parquet")
    assert sorted(column(episodes, "x")) == list(range(len(rows)))


@given(st.sampled_from(["a.npz", "a.parquet"]), st.floats(0, 1), st.binary(max_size=4))
def test_damage_is_refused_in_one_line(read, name, share, junk):
    whole = npz(**ARRAYS) if name == "a.npz" else parquet(x=[1.5, 2.5], action=["up", "down"])
    place = int(share * (len(whole) - 30))
    with pytest.raises(brain.TraceError, match=rf"\A.*{name}.*\Z"):
        read(whole[:place], name)
    with suppress(brain.BrainError):
        read(whole[:place] + junk + whole[place + len(junk) :], name)
