"""The server: one ROUTER socket, and one thread that answers each request in turn."""

import logging
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Self

import zmq

from brain.core.errors import SettingError
from brain.serving.addresses import DEFAULT_ADDRESS, full_address, is_ipv6, is_local, is_taken_path
from brain.serving.models import Models, Source, default_name
from brain.serving.protocol import Limits, RequestError
from brain.serving.service import Service
from brain.traces.writer import TraceWriter

TICK_SECONDS = 0.1
_LOCKSTEP_SECONDS = 0.0004
# ZeroMQ hangs up on a larger frame without a word, so this is far above the limit that we explain.
HANG_UP_BYTES = 128 * 2**20

# Plain integers, since pyzmq's enums cost a microsecond at each use.
_MORE = int(zmq.SNDMORE | zmq.DONTWAIT)
_LAST = int(zmq.DONTWAIT)
_READABLE = int(zmq.POLLIN)

log = logging.getLogger(__name__)


class Server:
    """A bound server. `run` serves until `stop`; a `with` block serves on a thread of its own.

    `model` may map names to several models. Without one, the server only records.
    Port 0 takes any free port, which `address` then tells.
    """

    def __init__(
        self,
        model: Source | Mapping[str, Source] | None = None,
        *,
        bind: str = DEFAULT_ADDRESS,
        record: str | os.PathLike[str] | None = None,
        keys: str | os.PathLike[str] | None = None,
        insecure: bool = False,
        limits: Limits = Limits(),  # noqa: B008 (frozen)
    ) -> None:
        address = full_address(bind)
        if not (is_local(address) or keys or insecure):
            raise SettingError(
                f"{address} would let anyone on the network use this server. Make keys with "
                "`brain keys` and pass --keys, or pass --insecure on a network that you trust."
            )
        if not isinstance(model, Mapping):
            model = {} if model is None else {default_name(model): model}
        if not model and record is None:
            raise SettingError("there is nothing to serve. Pass --model, --record or both.")
        models = Models(model)
        self._stopping = False
        with ExitStack() as stack:
            writer = None if record is None else stack.enter_context(closing(TraceWriter(record)))
            self._service = Service(models, writer, limits)
            self._socket = stack.enter_context(_router(limits))
            if keys:
                from brain.serving.keys import guarded

                tell = partial(self._service.events.warn, "unlisted")
                stack.enter_context(guarded(self._socket, Path(keys), tell))
            self.address = _bind(self._socket, address)
            self._resources = stack.pop_all()
        self._news = [
            f"Serving {each.name!r} ({each.agent.profile.learner or 'Python code'}), "
            f"checksum {each.checksum:.12}."
            for each in models.current()
        ] + ([f"Recording to {writer.path}."] if writer else [])

    def run(self) -> None:
        for line in self._news:
            log.info("%s", line)
        with self._resources:
            self._answer_requests()
        self._service.events.sum_up()
        log.info("Stopped after %s requests.", f"{self._service.stats.requests:,}")

    def stop(self) -> None:
        """Let `run` return after the request in hand. Any thread or signal handler may call it."""
        self._stopping = True

    def __enter__(self) -> Self:
        self._thread = threading.Thread(target=self.run, name="brain server", daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._thread.join()

    def _stay_awake(self, until: float) -> None:
        """Watch for a lone, quick client's next request: waking a core takes longer than a step."""
        while not int(self._socket.get(zmq.EVENTS)) & _READABLE and perf_counter() < until:
            os.sched_yield()

    def _answer_requests(self) -> None:
        service, stats = self._service, self._service.stats
        # Beneath pyzmq's Python wrapper, which takes longer than the sending itself.
        receive, send = self._socket.recv, super(zmq.Socket, self._socket).send
        has_more = partial(self._socket.get, zmq.RCVMORE)
        next_tick = answered = 0.0
        client, in_lockstep = b"", False
        # On a thread of its own, it would keep the interpreter from the very client it waits for.
        may_spin = _on_main_thread() and hasattr(os, "sched_yield")
        while not self._stopping:
            if in_lockstep and may_spin:
                self._stay_awake(answered + _LOCKSTEP_SECONDS)
            try:
                envelope = [receive()]
            except zmq.Again:
                service.tick(perf_counter())
                continue
            now = perf_counter()
            in_lockstep = envelope[0] == client and now - answered < _LOCKSTEP_SECONDS
            client, body = envelope[0], receive()
            while has_more():
                envelope.append(body)
                body = receive()
            if len(envelope) == 1 or not envelope[-1] or _is_route(envelope):
                reply = service.answer(body, now)
            else:
                del envelope[envelope.index(b"") + 1 if b"" in envelope else 1 :]
                reply = service.refuse(RequestError("bad_request", "send a request as one frame."))
            try:
                for frame in envelope:
                    send(frame, _MORE)
                send(reply, _LAST)
            except zmq.ZMQError:
                stats.undelivered += 1
                service.events.warn(
                    "undelivered", "dropped a reply: its client left or never reads."
                )
            stats.requests += 1
            answered = perf_counter()
            stats.durations.append(answered - now)
            if now > next_tick:
                service.tick(now)
                next_tick = now + TICK_SECONDS


def serve(
    model: Source | Mapping[str, Source] | None = None,
    *,
    bind: str = DEFAULT_ADDRESS,
    record: str | os.PathLike[str] | None = None,
    keys: str | os.PathLike[str] | None = None,
    insecure: bool = False,
    limits: Limits = Limits(),  # noqa: B008 (frozen)
    ready: Callable[[str], object] | None = None,
) -> None:
    """Run a `Server` until Ctrl-C or SIGTERM. `ready` is told its address once it listens."""
    _allow_many_connections()
    server = Server(model, bind=bind, record=record, keys=keys, insecure=insecure, limits=limits)
    with _stopped_by_signals(server):
        if ready:
            ready(server.address)
        server.run()


def _on_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def _is_route(frames: list[bytes]) -> bool:
    """Whether frames with no empty one are a DEALER's tag or a proxy's ids, not a cut-up body."""
    return len(frames) <= 8 and all(0 < len(frame) < 256 for frame in frames)


@contextmanager
def _router(limits: Limits) -> Iterator[zmq.Socket[bytes]]:
    with zmq.Context() as context, context.socket(zmq.ROUTER) as socket:
        socket.router_mandatory = True  # so that a dropped reply is counted
        socket.maxmsgsize = max(HANG_UP_BYTES, 2 * limits.message_bytes)
        socket.rcvtimeo = round(TICK_SECONDS * 1000)
        socket.linger = 200
        socket.backlog = 4096
        socket.tcp_keepalive = 1  # frees the connections of computers that vanished
        yield socket


def _bind(socket: zmq.Socket[bytes], address: str) -> str:
    in_use = f"{address} is in use. Stop what holds it, or choose another address with --bind."
    if is_taken_path(address):
        raise SettingError(in_use)
    socket.ipv6 = is_ipv6(address)
    try:
        socket.bind(address)
    except zmq.ZMQError as error:
        if error.errno == zmq.EADDRINUSE:
            raise SettingError(in_use) from None
        raise SettingError(
            f"cannot listen on {address}: {zmq.strerror(error.errno or 0)}. "
            f"Name an IP address of this computer, like {DEFAULT_ADDRESS}."
        ) from None
    return socket.getsockopt_string(zmq.LAST_ENDPOINT)


@contextmanager
def _stopped_by_signals(server: Server) -> Iterator[None]:
    numbers = (signal.SIGINT, signal.SIGTERM) if _on_main_thread() else ()
    before = {number: signal.getsignal(number) for number in numbers}

    def put_back() -> None:
        for number, handler in before.items():
            signal.signal(number, handler)

    def stop(*_: object) -> None:
        server.stop()
        put_back()  # so that a second signal ends even a policy that hangs

    for number in numbers:
        signal.signal(number, stop)
    try:
        yield
    finally:
        put_back()


def _allow_many_connections() -> None:
    """Each client takes a file descriptor, and the usual allowance is 1,024 or fewer."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            wanted = 65_536 if hard == resource.RLIM_INFINITY else hard
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
