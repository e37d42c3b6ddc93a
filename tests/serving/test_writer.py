from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

import brain


def step(x, scene=None):
    return brain.Step(brain.Situation({"x": x}), brain.Action("go"), scene=scene)


def test_threads_share_one_file(tmp_path):
    def record(number):
        episode = writer.episode(meta={"number": np.int64(number)})
        for x in range(50):
            episode.step(step(x))

    with closing(brain.TraceWriter(tmp_path)) as writer, ThreadPoolExecutor(8) as pool:
        list(pool.map(record, range(8)))
    episodes = brain.read(writer.path)
    assert sorted(episode.meta["number"] for episode in episodes) == list(range(8))
    assert all(list(episode.steps) == list(map(step, range(50))) for episode in episodes)


def test_a_step_that_cannot_be_written_leaves_nothing_behind(tmp_path):
    with closing(brain.TraceWriter(tmp_path)) as writer:
        episode = writer.episode(group="deal")
        with pytest.raises(brain.TraceError, match="not plain data"):
            episode.step(step(1, scene=object()))
        assert not list(tmp_path.iterdir())
        episode.step(step(2))
    (read,) = brain.read(tmp_path)
    assert (list(read.steps), read.group) == ([step(2)], "deal")


def test_a_folder_that_cannot_be_made_is_refused_at_once(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(brain.TraceError, match="cannot record there"):
        brain.TraceWriter(tmp_path / "file")
