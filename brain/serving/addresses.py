"""Addresses as users type them, and which of them stay on this computer."""

import re
import socket
from ipaddress import ip_address
from pathlib import Path

from brain.core.errors import SettingError

DEFAULT_ADDRESS = "tcp://127.0.0.1:5555"

_TCP = re.compile(r"(?:tcp://)?(?:(?P<host>\[[\w:.%]+\]|[\w.*-]+):)?(?P<port>\d{1,5}|\*)", re.ASCII)


def full_address(given: str | int) -> str:
    """`5555`, `localhost:5555` and `tcp://127.0.0.1:5555` are one address."""
    typed = str(given)
    if typed.startswith("ipc://"):
        return typed
    match = _TCP.fullmatch(typed.strip().rstrip("/"))
    if not match or (port := int(match["port"].replace("*", "0"))) > 65535:
        raise SettingError(f"{typed!r:.80} is not an address. Write it like {DEFAULT_ADDRESS}.")
    host = "127.0.0.1" if match["host"] in (None, "localhost") else match["host"]
    return f"tcp://{host}:{port}"


def is_ipv6(address: str) -> bool:
    return address.startswith("tcp://[")


def is_local(address: str) -> bool:
    """Whether only this computer can reach a server that binds this full address."""
    if address.startswith("ipc://"):
        return True
    host = address.removeprefix("tcp://").rpartition(":")[0]
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False


def is_taken_path(address: str) -> bool:
    """ZeroMQ would delete whatever is at an ipc path, be it a file or another server's socket."""
    path = Path(address.removeprefix("ipc://"))
    if not address.startswith("ipc://") or not path.exists():
        return False
    with socket.socket(socket.AF_UNIX) as probe:
        return not path.is_socket() or probe.connect_ex(str(path)) == 0
