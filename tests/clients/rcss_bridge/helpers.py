"""Captured conversations, malformed datagrams, and a server whose every word a test chooses."""

import gzip
import socket
from contextlib import contextmanager
from pathlib import Path
from threading import Thread

from hypothesis import strategies as st

CAPTURES = Path(__file__).with_name("captures")
PATIENCE = 60
"""Seconds to wait for what is sure to come."""


def conversation(path):
    """Who spoke, C or S, and what was said."""
    with gzip.open(path, "rt") as lines:
        rows = [line.rstrip("\n").split("\t") for line in lines]
    return [(who, payload.removesuffix("\\0")) for _, who, _, payload in rows]


REAL_MESSAGES = sorted(
    {
        message
        for name in ("v7-realtime-left", "v19-synch-left")
        for _, message in conversation(CAPTURES / f"{name}.tsv.gz")
    }
)
ODD_WORDS = ["(", ")", "((", " ", '"', "-", "nan", "inf", "1e999", "9" * 400, "\0", "\xff", "٣"]


@st.composite
def damaged(draw):
    """A real message, with a stretch of it replaced."""
    message = draw(st.sampled_from(REAL_MESSAGES))
    start = draw(st.integers(0, min(len(message), 150)))
    end = draw(st.integers(start, start + 5) | st.just(len(message)))
    return message[:start] + draw(st.sampled_from(ODD_WORDS) | st.text(max_size=4)) + message[end:]


JUNK = [
    *(b"", b"\0", b"(", b")", b"\xff\xfe\x80", b"x\x9c not zlib", b"(" * 9000, b"(" + b"a" * 9000),
    *(b"(see", b"(see x)", b"(see 1 ((b)))", b"(see 1 ((b) nan inf))", b"(see 1 ((b) 1e999 0))"),
    *(b"(see 1 ((f c) 0 0) ((f c) 0 0))", b'(see 1 ((p "', b"(hear 1 referee)", b"(hear -1 -5 ("),
    *(b"(sense_body)", b"(score 1)", b"(init)", b"(init x 99 ", b"(error)", b"(server_param ("),
    *(
        b"(server_param (simulator_step 0))",
        b"(dash)",
        b"(dash nan)",
        b"(kick 1e999 0)",
        b"(turn_neck)",
    ),
]


def body(time, view="high normal"):
    return f"(sense_body {time} (view_mode {view}) (stamina 8000 1) (speed 0 0) (head_angle 0))"


def see(time, distance, direction=0):
    return f"(see {time} ((b) {distance} {direction}))"


class Socket(socket.socket):
    """On a free port of the loopback interface."""

    def __init__(self, address=("127.0.0.1", 0)):
        super().__init__(socket.AF_INET, socket.SOCK_DGRAM)
        self.bind(address)
        self.settimeout(PATIENCE)
        self.address = self.getsockname()
        self.peer = None

    def say(self, *messages, to=None):
        for message in messages:
            datagram = message if isinstance(message, bytes) else f"{message}\0".encode()
            self.sendto(datagram, to or self.peer)

    def hear_bytes(self):
        datagram, self.peer = self.recvfrom(65535)
        return datagram

    def hear(self):
        datagram = self.hear_bytes()
        assert datagram.endswith(b"\0")
        return datagram[:-1].decode()

    def hear_until(self, last):
        """The messages before that one."""
        return list(iter(self.hear, last))


@contextmanager
def meanwhile(work):
    """Runs in a thread. The list that it gives holds the result once the block is over."""
    outcome = []

    def run():
        try:
            outcome.append(work())
        except Exception as error:
            outcome.append(error)

    thread = Thread(target=run, daemon=True)
    thread.start()
    yield outcome
    thread.join(PATIENCE)
    if isinstance(outcome[0], Exception):
        raise outcome[0]
