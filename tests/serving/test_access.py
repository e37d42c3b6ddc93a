"""Who can reach a server. Every server here listens on loopback only."""

import inspect
import shutil
import sys

import pytest

import brain
from brain.cli.serve import command
from brain.server import Server
from brain.serving.addresses import full_address, is_local
from brain.serving.keys import make_keys
from brain.serving.link import NoAnswerError


def test_the_default_address_is_loopback():
    (option,) = (each for each in command.params if each.name == "bind")
    in_python = [inspect.signature(f).parameters["bind"].default for f in (Server, brain.serve)]
    assert {option.default, *in_python} == {"tcp://127.0.0.1:5555"}


@pytest.mark.parametrize("host", ["*", "0.0.0.0", "[::]", "eth0", "192.0.2.1", "127.0.0.1.example"])
def test_beyond_loopback_needs_keys_or_a_flag(host):
    # With nothing to serve, even a broken check would bind nothing.
    with pytest.raises(brain.SettingError, match=r"brain keys.*--insecure"):
        Server(None, bind=f"tcp://{host}:0")
    for way_out in [{"insecure": True}, {"keys": "keys/server"}]:
        with pytest.raises(brain.SettingError, match="nothing to serve"):
            Server(None, bind=f"tcp://{host}:0", **way_out)


@pytest.mark.parametrize("typed", ["7", "localhost:7", "tcp://localhost:7/", " 127.0.0.1:7"])
def test_an_address_may_be_typed_short(typed):
    assert full_address(typed) == "tcp://127.0.0.1:7"
    assert is_local(full_address(typed))


@pytest.mark.parametrize("typed", ["", "tcp://host", "http://a:1", "a:70000", "127.0.0.1:1;*:2"])
def test_what_is_no_address_is_refused(typed):
    with pytest.raises(brain.SettingError, match="not an address"):
        full_address(typed)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no ipc")
def test_an_ipc_path_is_never_taken_over(serve, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes").write_text("mine")
    brain.connect(serve(bind="ipc://socket")).close()
    for name in ["socket", "notes"]:
        with pytest.raises(brain.SettingError, match="in use"):
            serve(bind=f"ipc://{name}")
    assert (tmp_path / "notes").read_text() == "mine"


def test_only_listed_clients_get_in(serve, tmp_path, caplog):
    make_keys(tmp_path, ["listed", "unlisted"])
    shutil.move(tmp_path / "server/allowed/unlisted.key", tmp_path)
    (tmp_path / "server/allowed/junk.key").write_bytes(b"\xff")
    address = serve(keys=tmp_path / "server")
    with pytest.raises(NoAnswerError, match="refused our key"):
        brain.connect(address, keys=tmp_path / "unlisted", timeout=0.2)
    assert "refused a client" in caplog.text
    with pytest.raises(NoAnswerError, match="--keys"):
        brain.connect(address, timeout=0.2)
    with brain.connect(address, keys=tmp_path / "listed") as agent:
        assert agent.stats()["requests"] >= 1
        assert agent.episode().act({"x": 1}).name == "a"
    make_keys(tmp_path, ["late"])
    brain.connect(address, keys=tmp_path / "late").close()


def test_keys_need_no_asyncio_loop_which_windows_has_of_another_kind(serve, tmp_path, monkeypatch):
    monkeypatch.delattr("asyncio.new_event_loop")
    make_keys(tmp_path, ["one"])
    brain.connect(serve(keys=tmp_path / "server"), keys=tmp_path / "one").close()


def test_keys_are_private_and_never_replaced(tmp_path):
    make_keys(tmp_path, ["one"])
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.key*")}
    assert make_keys(tmp_path, ["one", "two"]) == [tmp_path / "two"]
    assert before == {path: path.read_bytes() for path in before}
    assert {path.stat().st_mode & 0o077 for path in tmp_path.rglob("*.key_secret")} == {0}
    for name in ["../out", "server"]:
        with pytest.raises(brain.SettingError, match="cannot name a client"):
            make_keys(tmp_path, [name])


def test_the_wrong_folder_of_keys_is_explained(serve, tmp_path):
    make_keys(tmp_path, ["one"])
    for folder in [tmp_path, tmp_path / "one"]:
        with pytest.raises(brain.SettingError, match="keys/server"):
            serve(keys=folder)
    with pytest.raises(brain.SettingError, match="keys/client"):
        brain.connect(serve(), keys=tmp_path / "server")
