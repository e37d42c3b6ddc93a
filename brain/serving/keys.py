"""CURVE keys, as one folder for the server and one to hand to each client.

keys/server/own.key_secret, own.key, allowed/NAME.key
keys/NAME/own.key_secret, own.key, server.key
"""

import os
import re
import shutil
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import zmq
from zmq.auth.certs import create_certificates, load_certificate
from zmq.utils import z85

from brain.core.errors import SettingError

_CLIENT_NAME = re.compile(r"\w[\w.-]{0,63}")
_ZAP_ADDRESS = "inproc://zeromq.zap.01"


def make_keys(folder: Path, clients: Iterable[str]) -> list[Path]:
    """Make the folders that are still missing, and return them. No key is ever replaced."""
    server, homes = folder / "server", [folder / _checked_name(name) for name in clients]
    made = [home for home in dict.fromkeys([server, *homes]) if not home.exists()]
    for home in made:
        home.mkdir(mode=0o700, parents=True)
        public, secret = create_certificates(home, "own")
        Path(secret).chmod(0o600)
        if home == server:
            (server / "allowed").mkdir()
        else:
            shutil.copy(server / "own.key", home / "server.key")
            shutil.copy(public, server / "allowed" / f"{home.name}.key")
    return made


def _checked_name(name: str) -> str:
    if not _CLIENT_NAME.fullmatch(name) or name.lower() == "server":
        raise SettingError(
            f"{name!r:.80} cannot name a client. Use letters, digits and dashes, and not 'server'."
        )
    return name


def client_options(folder: str | os.PathLike[str]) -> dict[int, bytes]:
    """The socket options with which a client proves who it is, and knows its server."""
    hint = "a client's folder from `brain keys`, such as keys/client"
    public, secret = _read(Path(folder, "own.key_secret"), hint)
    server, _ = _read(Path(folder, "server.key"), hint)
    return {zmq.CURVE_PUBLICKEY: public, zmq.CURVE_SECRETKEY: secret, zmq.CURVE_SERVERKEY: server}


@contextmanager
def guarded(socket: zmq.Socket[bytes], folder: Path, tell: Callable[[str], None]) -> Iterator[None]:
    """Encrypt a server's socket, and admit only the clients that its folder lists."""
    hint = "the server's folder from `brain keys`, such as keys/server"
    _, socket.curve_secretkey = _read(folder / "own.key_secret", hint)
    if not (folder / "allowed").is_dir():
        raise SettingError(f"{folder} has no list of allowed clients. Name {hint}.")
    socket.curve_server = True
    # pyzmq's own authenticator needs a kind of asyncio loop that Windows does not start by default.
    with socket.context.socket(zmq.REP) as handshakes:
        handshakes.linger = 0
        handshakes.bind(_ZAP_ADDRESS)
        closed = threading.Event()
        arguments = (handshakes, folder / "allowed", tell, closed)
        judge = threading.Thread(target=_judge_handshakes, args=arguments, daemon=True)
        judge.start()
        try:
            yield
        finally:
            socket.close()  # first, because without a judge ZeroMQ admits everyone
            closed.set()
            judge.join()


def _judge_handshakes(
    handshakes: zmq.Socket[bytes],
    allowed: Path,
    tell: Callable[[str], None],
    closed: threading.Event,
) -> None:
    """Answer ZeroMQ's authentication protocol, ZAP (RFC 27)."""
    while not closed.is_set():
        if handshakes.poll(100):
            version, number, *_, credential = handshakes.recv_multipart()
            key = z85.encode(credential)
            if not (is_listed := _is_listed(key, allowed)):
                tell(f"refused a client whose key {key.decode()} is not in {allowed}.")
            status = b"200" if is_listed else b"400"
            handshakes.send_multipart([version, number, status, b"", b"", b""])


def _is_listed(key: bytes, allowed: Path) -> bool:
    """Read at each handshake, so that clients come and go without a restart."""
    for path in allowed.glob("*.key"):
        with suppress(OSError, ValueError):
            if load_certificate(path)[0] == key:
                return True
    return False


def _read(path: Path, hint: str) -> tuple[bytes, bytes]:
    """A file's public key, and its secret key where it should have one."""
    try:
        public, secret = load_certificate(path)
        keys = [public, secret or b""] if path.suffix == ".key_secret" else [public]
        if all(len(key) == 40 and set(key) <= set(z85.Z85CHARS) for key in keys):
            return public, secret or b""
    except OSError, ValueError:
        pass
    raise SettingError(f"{path} is missing, or is not a key. Name {hint}.")
