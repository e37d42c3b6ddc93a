from contextlib import ExitStack
from functools import partial

import pytest
import zmq

import brain
from benchmarks.serving.harness import ANY_PORT, ask, plain_socket
from benchmarks.serving.tally import Tally
from brain.server import Server


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def serve(stack):
    """Start a server on a thread, and return its address."""

    def start(model=Tally(), bind=ANY_PORT, **options):  # noqa: B008
        return stack.enter_context(Server(model, bind=bind, **options)).address

    return start


@pytest.fixture
def asker(stack):
    """A function that sends one request over a plain socket, and returns the reply."""
    return lambda address, kind=zmq.REQ: partial(
        ask, stack.enter_context(plain_socket(address, kind))
    )


@pytest.fixture(scope="session")
def clone():
    """Train a small model that answers `low` or `high`, as named, by the size of x."""

    def train(low="left", high="right"):
        steps = [
            brain.Step(brain.Situation({"x": x % 10}), brain.Action(low if x % 10 < 5 else high))
            for x in range(100)
        ]
        return brain.train([brain.Episode(steps, meta={"map": "hall"})], "tree")

    return train
