"""Files, folders and data frames."""

import gzip
import logging
import os

import numpy as np
import pandas as pd
import pytest

import brain
from brain.traces import reader
from tests.traces.plain import actions, column, steps_of

LINE = '{"percept": {"x": 1}, "action": "up"}\n'


def test_a_folder_gives_its_traces_in_natural_order_and_counts_the_rest(tmp_path, caplog):
    caplog.set_level(logging.INFO, "brain")
    (tmp_path / "more").mkdir()
    (tmp_path / "more" / "back").symlink_to(tmp_path)
    (tmp_path / "more" / "1.txt").write_text("4 up\n5 up\n")
    (tmp_path / "a10.jsonl.gz").write_bytes(gzip.compress(LINE.encode()))
    (tmp_path / "a2.jsonl").write_text(LINE)
    others = {
        "README.txt": "1 2\n3 4\n",
        "about.txt": "These were played on Monday.\nThe second is short.\n",
        "settings.json": '{"speed": 3}',
        "photo.png": "",
    }
    for name, text in (others | {".hidden.csv": "junk"}).items():
        (tmp_path / name).write_text(text)
    episodes = brain.read(tmp_path, tmp_path / "a2.jsonl")
    assert [os.path.relpath(each.source, tmp_path) for each in episodes] == [
        "a2.jsonl",
        "a10.jsonl.gz",
        "more/1.txt",
    ]
    assert "Passed over 4 other files" in caplog.text


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.xlsx", {}, "Save its sheet as CSV"),
        ("a.log", {}, "--read format=NAME"),
        ("a.jsonl.gz", {}, "cannot be unpacked"),
        ("a.jsonl", {"colour": "red"}, "no option 'colour'"),
        ("a.jsonl", {"encoding": "klingon"}, "no text encoding"),
    ],
)
def test_a_mistake_names_the_way_out(read, name, options, message):
    with pytest.raises(brain.BrainError, match=message):
        read(LINE, name, **options)


def test_a_cut_off_gzip_file_gives_its_whole_lines_with_a_warning(read, caplog):
    rows = "".join(f"{n * n % 977},left\n" for n in range(2000))
    found = actions(read(gzip.compress(f"x,action\n{rows}".encode())[:-20], "a.csv.gz"))
    assert (set(found), len(found) > 500) == ({"left"}, True)
    assert "a.csv.gz is cut off" in caplog.text


def test_a_missing_file_and_an_empty_folder_are_errors(tmp_path):
    with pytest.raises(brain.TraceError, match="no such file"):
        brain.read(tmp_path / "a.csv")
    with pytest.raises(brain.TraceError, match="no file that a reader knows"):
        brain.read(tmp_path)


def test_the_format_may_be_named(read):
    assert actions(read(LINE, "a.log", format="jsonl")) == ["up"]


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl"])
def test_a_file_past_the_limit_is_refused_unread(tmp_path, name):
    with (tmp_path / name).open("wb") as sparse:
        sparse.truncate(reader.MOST_BYTES + 1)
    with pytest.raises(brain.TraceError, match="may hold 2 GiB"):
        brain.read(tmp_path / name)


def test_the_limit_holds_for_what_a_file_unpacks_to(read, monkeypatch):
    monkeypatch.setattr(reader, "MOST_BYTES", 10_000)
    with pytest.raises(brain.TraceError, match="Split it"):
        read(gzip.compress(LINE.encode() * 1000), "a.jsonl.gz")


def test_a_data_frame_is_a_table():
    frame = pd.DataFrame(
        {
            "episode": [1, 1, 2],
            "x": [0.5, np.nan, np.inf],
            "count": pd.array([1, None, 3], "Int64"),
            "seen": pd.array([True, None, False], "boolean"),
            "mode": pd.Categorical(["run", None, "walk"]),
            "sonar": [np.array([1.0, 2.0]), [3, 4], None],
            "move": [0, 1, 0],
            "power": [None, 50, None],
        }
    )
    before = frame.copy()
    episodes = brain.read(frame.set_index("episode"), options={"params": ["power"]})
    assert [each.name for each in episodes] == ["1", "2"]
    assert actions(episodes) == ["0", "1 power=50", "0"]
    assert [list(step.seen.percept.values()) for step in steps_of(episodes)] == [
        [0.5, 1, True, "run", 1, 2],
        [None, None, None, None, 3, 4],
        [None, 3, False, "walk", None, None],
    ]
    assert list(episodes[0].steps[0].seen.percept)[-1] == "sonar.1"
    pd.testing.assert_frame_equal(frame, before)


def test_a_later_change_to_a_data_frame_leaves_its_episodes_alone():
    frame = pd.DataFrame({"x": [1.5, 2.5], "action": ["up", "down"]})
    episodes = brain.read(frame)
    frame.loc[0, "x"] = 9
    assert column(episodes, "x") == [1.5, 2.5]


def test_other_objects_are_refused():
    with pytest.raises(brain.TraceError, match="a list cannot be read"):
        brain.read(["a.csv"])


@pytest.mark.parametrize(
    ("folder", "episodes", "steps"),
    [
        ("vacuum/zigzag", 7, 7000),
        ("obstacle/toggle-full", 10, 25_000),
        ("cartpole", 10, 10_000),
    ],
)
def test_the_papers_tables_are_read_whole(data, folder, episodes, steps):
    found = brain.read(data / folder)
    assert (len(found), sum(len(each.steps) for each in found)) == (episodes, steps)


def test_a_real_table_that_was_cut_off_is_read(data, caplog):
    path = data / "awkward" / "cut-off-last-line.txt"
    assert len(brain.read(path)[0].steps) == len(path.read_text().splitlines()) - 1
    assert "cut off" in caplog.text
