import os
import pickle

import msgpack
import pytest
from hypothesis import given
from hypothesis import strategies as st

import brain
from brain import Action, Episode, ModelError, Situation, Step
from brain.storage import modelfile


@pytest.fixture(scope="module")
def model():
    steps = [Step(Situation({"x": x}), Action("up" if x > 9 else "down")) for x in range(20)]
    metas = [{"client": "lift", "map": name} for name in "ab"]
    return brain.train([Episode(steps, meta=meta) for meta in metas], "knn", {"k": "3"})


def test_a_model_keeps_its_origin(model, tmp_path):
    brain.save(model, tmp_path / "new" / "lift.pkl")
    origin = brain.load(tmp_path / "new" / "lift.pkl").origin
    assert (origin.learner, origin.settings["k"], origin.meta) == ("knn", 3, {"client": "lift"})
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["lift.pkl"]


@given(st.data())
def test_any_damage_is_noticed(model, data):
    whole = modelfile.to_bytes(model)
    at = data.draw(st.integers(0, len(whole) - 1))
    flipped = whole[:at] + bytes([whole[at] ^ data.draw(st.integers(1, 255))]) + whole[at + 1 :]
    for damaged in (whole[:at], flipped):
        with pytest.raises(ModelError):
            modelfile.from_bytes(damaged)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_a_pickle_is_refused_unopened(protocol, tmp_path):
    (tmp_path / "m.pkl").write_bytes(pickle.dumps(Trap(tmp_path / "sprung"), protocol))
    with pytest.raises(
        ModelError, match=r"m\.pkl: this is a Python pickle.*package\.module:object"
    ):
        brain.load(tmp_path / "m.pkl")
    assert not (tmp_path / "sprung").exists()


def test_each_bad_file_has_its_own_message(model, tmp_path):
    whole = modelfile.to_bytes(model)
    newer = msgpack.packb(msgpack.unpackb(whole) | {"version": 99})
    cases = {
        b"": "empty",
        whole[:-9]: "cut off",
        b"a,b\n": "not a brain model",
        newer: "version 99",
    }
    with pytest.raises(ModelError, match="no such model file"):
        brain.load(tmp_path / "m")
    for raw, cause in cases.items():
        (tmp_path / "m").write_bytes(raw)
        with pytest.raises(ModelError, match=cause):
            brain.load(tmp_path / "m")


def test_saving_never_replaces_a_trace(model, tmp_path):
    (tmp_path / "moves.csv").write_text("x,action\n1,up\n")
    with pytest.raises(ModelError, match="is not a model"):
        brain.save(model, tmp_path / "moves.csv")
    assert (tmp_path / "moves.csv").read_text() == "x,action\n1,up\n"


def test_saving_follows_a_link_and_keeps_a_private_model_private(model, tmp_path):
    real, link = tmp_path / "models" / ("m" * 250), tmp_path / "latest"
    link.symlink_to(real)
    brain.save(model, link)
    real.chmod(0o400)
    before = real.stat().st_ino
    brain.save(model, link)
    assert link.is_symlink()
    assert real.stat().st_ino != before
    assert real.stat().st_mode & 0o777 == 0o400
    assert list(real.parent.iterdir()) == [real]


def test_saving_refuses_what_is_no_file(model, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "link").symlink_to("pipe")
    for name in ("pipe", "link"):
        with pytest.raises(ModelError, match="a device or a pipe"):
            brain.save(model, tmp_path / name)
    assert (tmp_path / "pipe").is_fifo()
