"""The recorder against what it acknowledged, while other programs handle its file."""

import gzip
import shutil
from contextlib import closing

from hypothesis import given
from hypothesis import strategies as st

import brain

# Each stops where the recorder may write meanwhile.


def sed(path):
    """It changes no step, since a copy that differs from its original is read beside it."""
    text = path.read_bytes()
    yield
    path.with_suffix(".tmp").write_bytes(text.replace(b'"go"', b' "go"'))
    path.with_suffix(".tmp").replace(path)


def zip_up(path):
    path.with_suffix(".jsonl.gz").write_bytes(gzip.compress(path.read_bytes()))
    yield
    path.unlink()


def move_and_copy_back(path):
    away = path.parent.rename(path.parent.with_name("away"))
    yield
    shutil.copytree(away, path.parent, dirs_exist_ok=True)
    shutil.rmtree(away)


def copy_and_truncate(path):
    shutil.copy(path, path.with_stem(f"{path.stem}-old"))
    yield
    path.write_bytes(b"")


def cut_in_mid_line(path):
    yield
    path.write_bytes(path.read_bytes()[:-20])


HANDLINGS = st.sampled_from([sed, zip_up, move_and_copy_back, copy_and_truncate, cut_in_mid_line])


@given(st.lists(st.tuples(st.integers(1, 4), HANDLINGS, st.integers(0, 3)), max_size=4))
def test_every_acknowledged_step_is_read_once(tmp_path_factory, rounds):
    folder = tmp_path_factory.mktemp("recorded") / "out"
    acknowledged = []
    with closing(brain.TraceWriter(folder)) as writer:
        agent = brain.ListenedAgent(brain.LocalAgent(), writer)
        episodes = [agent.episode(), agent.episode()]

        def play(steps):
            for x in range(len(acknowledged), len(acknowledged) + steps):
                episodes[x % 2].observe({"x": x}, "go")
                acknowledged.append(x)

        play(2)
        for before, handle, meanwhile in rounds:
            play(before)
            for _ in handle(writer.path):
                play(meanwhile)
    read = sorted([step.seen.percept["x"] for step in each.steps] for each in brain.read(folder))
    assert read == [acknowledged[::2], acknowledged[1::2]]


def test_a_change_of_working_folder_does_not_move_the_recording(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with brain.ListenedAgent(brain.LocalAgent(), brain.TraceWriter("out")) as agent:
        episode = agent.episode()
        for x in range(3):
            episode.observe({"x": x}, "go")
            monkeypatch.chdir(tmp_path / "out")
    assert len(list(tmp_path.rglob("*.jsonl"))) == 1
