"""One run's lines may lie in several files, and a crash may write a step twice."""

import json
import re
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

import brain
from brain import Action
from tests.traces.plain import actions, column


def line(step, run="r", **more):
    heading = {"version": 1, "episode": "0", "run": run, "step": step}
    return heading | {"percept": {"x": step}, "action": "up"} | more


def read_files(folder, *files):
    paths = [folder / f"{number}.jsonl" for number in range(len(files))]
    for path, lines in zip(paths, files, strict=True):
        path.write_text("".join(f"{json.dumps(each)}\n" for each in lines))
    return brain.read(*paths)


@given(st.lists(st.integers(1, 9), unique=True), st.booleans(), st.randoms())
def test_a_run_is_whole_however_crashes_split_it(tmp_path, crashes, repeats, chance):
    edges = [0, *sorted(crashes), 10]
    files = [
        [line(step) for step in range(max(start - repeats, 0), stop)]
        for start, stop in pairwise(edges)
    ]
    chance.shuffle(files)
    (episode,) = read_files(tmp_path, *files)
    assert (episode.run, column([episode], "x")) == ("r", list(range(10)))


def test_a_run_without_a_version_is_joined_too(tmp_path):
    first = [line(step, version=None) for step in (0, 1)]
    second = [line(step, version=None, episode="7") for step in (1, 2)]
    assert column(read_files(tmp_path, first, second), "x") == [0, 1, 2]


def test_runs_that_people_number_afresh_in_each_file_stay_apart(tmp_path):
    files = [[line(0, "1", version=None, action=name)] for name in ("up", "down")]
    assert [actions([each]) for each in read_files(tmp_path, *files)] == [["up"], ["down"]]


def test_episode_names_are_local_to_their_file(tmp_path):
    lines = [{"episode": "a", "percept": {}, "action": "up"}]
    assert len(read_files(tmp_path, lines, lines)) == 2


def test_taken_corrects_the_step_before_even_in_another_file(tmp_path):
    end = {"version": 1, "episode": "0", "run": "r", "step": 2, "end": True, "taken": None}
    (episode,) = read_files(tmp_path, [line(0)], [line(1, taken={"action": "down"}), end])
    assert actions([episode]) == ["down", None]
    assert [step.lesson for step in episode.steps] == [Action("up")] * 2


def test_lost_steps_split_the_episode_with_a_warning(tmp_path, caplog):
    episodes = read_files(tmp_path, [line(0), line(1), line(5)])
    assert [column([each], "x") for each in episodes] == [[0, 1], [5]]
    assert "lacks steps 2 to 4" in caplog.text


def test_episodes_that_share_a_run_stay_apart(tmp_path):
    lines = [line(step, episode=name) for name in "abc" for step in range(2)]
    assert [each.name for each in read_files(tmp_path, lines)] == ["a", "b", "c"]


def test_an_edited_copy_is_kept_beside_its_original(tmp_path):
    episodes = read_files(tmp_path, [line(0), line(1)], [line(0), line(1, action="down")])
    assert [actions([each]) for each in episodes] == [["up", "up"], ["up", "down"]]


def test_a_step_that_was_never_answered_gives_way_to_the_one_in_its_place(tmp_path):
    lines = [line(0), line(1), line(1, action="down"), line(2)]
    assert [actions([each]) for each in read_files(tmp_path, lines)] == [["up", "down", "up"]]


def test_a_converted_copy_is_a_repeat(tmp_path):
    brain.write(read_files(tmp_path, [line(0), line(1, taken=None)]), tmp_path / "copy.jsonl")
    assert actions(brain.read(tmp_path)) == [None, "up"]


LINES = st.builds(
    line, st.sampled_from([0, 2, 4]), st.sampled_from("rs"), action=st.sampled_from("ab")
)


@given(st.lists(st.lists(LINES, min_size=1, max_size=6), min_size=1, max_size=3))
def test_every_line_is_a_step_or_a_reported_repeat_of_one(tmp_path, caplog, files):
    caplog.set_level("INFO", "brain")
    caplog.clear()
    episodes = read_files(tmp_path, *files)
    kept = list(zip(column(episodes, "x"), actions(episodes), strict=True))
    repeats = sum(map(int, re.findall(r"Left out (\d+) repeat", caplog.text)))
    assert len(kept) + repeats == sum(map(len, files))
    assert set(kept) == {(each["step"], each["action"]) for lines in files for each in lines}
