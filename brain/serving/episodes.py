"""The live episodes by name: what opens, repeats, restores and closes them."""

import hashlib
from collections import OrderedDict
from copy import copy
from dataclasses import dataclass

from brain.core.errors import SchemaError
from brain.serving.episode import ServedEpisode, taken_in
from brain.serving.events import EventLog
from brain.serving.models import Models, Served
from brain.serving.protocol import (
    Limits,
    Message,
    RequestError,
    count_in,
    decode,
    name_in,
    wrong_field,
)
from brain.serving.shortcut import PlainAct
from brain.serving.stats import Stats
from brain.traces.writer import TraceWriter, new_run_id

CLOSED_KEPT = 10_000


@dataclass(frozen=True, slots=True)
class _Closed:
    run: str
    ending: tuple[object, ...] | None
    """What its `end` said, so that a repeat is known. None if it expired."""


class Episodes:
    def __init__(
        self,
        models: Models,
        writer: TraceWriter | None,
        limits: Limits,
        stats: Stats,
        events: EventLog,
    ) -> None:
        self._models = models
        self._writer = writer
        self._limits = limits
        self._stats = stats
        self._events = events
        self._live: dict[str, ServedEpisode] = {}
        self._closed: OrderedDict[str, _Closed] = OrderedDict()
        self._next_expiry = 0.0

    def __len__(self) -> int:
        return len(self._live)

    def carry_on(self, act: PlainAct, raw: bytes, now: float) -> Message | None:
        """`step`, for an `act` that is simply the next of its episode. None for any other."""
        episode = self._live.get(act.episode)
        if episode is None or not 0 < act.step == episode.next_step:
            return None
        episode.last_heard = now
        reply = episode.act_plainly(act.episode, act.percept)
        if reply:
            episode.last_request, episode.last_reply = raw, reply
            self._stats.steps += 1
        return reply

    def step(self, request: Message, raw: bytes, now: float) -> Message:
        """Answer `act` or `observe`."""
        name, number = name_in(request, "episode"), count_in(request, "step")
        episode = live = self._live.get(name)
        if episode is None:
            episode = self._open(name, number, request)
        episode.last_heard = now
        if number != episode.next_step:
            return self._repeat(name, number, episode, raw)
        reply = episode.act(request) if request["op"] == "act" else episode.observe(request)
        if number == 0:
            reply |= {"run": episode.run, "checksum": episode.served.checksum}
        if live is None:
            self._admit(name, episode, "opened")
        episode.last_request, episode.last_reply = raw, reply
        self._stats.steps += 1
        return reply

    def restore(self, request: Message, now: float) -> Message:
        """Steps that the episode already has are passed over, so a late repeat rewinds nothing."""
        name, run = name_in(request, "episode"), name_in(request, "run")
        start, steps = count_in(request, "start", default=0), request.get("steps")
        if not isinstance(steps, list) or not all(isinstance(step, dict) for step in steps):
            raise wrong_field(request, "steps", 'a list of maps with "percept" and "action"')
        live = self._live.get(name)
        if live is None and start:
            raise self._unknown(name)
        if live and live.run != run:
            raise RequestError(
                "conflict", f"episode {name!r} is open as another run. Choose another name."
            )
        served = live.served if live else self._models.asked_for(request)
        if request.get("checksum") not in (None, served.checksum) or not _began_on(run, served):
            raise RequestError(
                "model_changed",
                f"episode {name!r} began on another model than the server now has. "
                "Serve that model again, or start a new episode.",
            )
        episode = copy(live) if live else self._begin(request, run, served)
        if start > episode.next_step:
            raise _out_of_order(name, start, episode)
        for step in steps[episode.next_step - start :]:
            try:
                episode.replay(step)
            except SchemaError as error:
                raise SchemaError(f"step {episode.next_step}: {error}") from error
        episode.last_heard = now
        if live:
            self._live[name] = episode
        else:
            self._admit(name, episode, "restored")
        return {"episode": request["episode"], "step": episode.next_step}

    def end(self, request: Message) -> Message:
        name = name_in(request, "episode")
        ending = (taken_in(request),) if "taken" in request else ()
        if episode := self._live.get(name):
            episode.end(request)
            self._close(name, ending, "ended")
        elif name in self._closed and self._closed[name].ending == ending:
            self._stats.repeats += 1
        else:
            raise self._unknown(name)
        return {"episode": request["episode"]}

    def expire(self, now: float) -> None:
        if now < self._next_expiry:
            return
        idle = self._limits.idle_seconds
        for name in [name for name, each in self._live.items() if now - each.last_heard > idle]:
            self._close(name, None, "expired")
        self._next_expiry = now + idle / 20

    def _open(self, name: str, number: int, request: Message) -> ServedEpisode:
        if number:
            raise self._unknown(name)
        served = self._models.asked_for(request)
        run = _run_id(name, request, served)
        closed = self._closed.get(name)
        if closed and closed.run == run and closed.ending is not None:  # a late copy of step 0
            raise self._unknown(name)
        return self._begin(request, run, served)

    def _begin(self, request: Message, run: str, served: Served) -> ServedEpisode:
        if len(self._live) >= self._limits.episodes:
            raise RequestError(
                "too_many_episodes",
                f"the server has {len(self._live):,} live episodes, which is its limit. "
                "End some, or raise --max-episodes.",
            )
        return ServedEpisode(request, run, served, self._writer)

    def _repeat(self, name: str, number: int, episode: ServedEpisode, raw: bytes) -> Message:
        last = episode.last_request
        if last is None or number != episode.next_step - 1:
            raise _out_of_order(name, number, episode)
        if raw != last and decode(raw) != decode(last):  # keys may come in any order
            raise RequestError(
                "conflict",
                f"episode {name!r} already has a step {number}, with other content. "
                f"Send step {number + 1}, or give a new episode a name of its own.",
            )
        self._stats.repeats += 1
        return episode.last_reply

    def _admit(self, name: str, episode: ServedEpisode, how: str) -> None:
        self._live[name] = episode
        self._closed.pop(name, None)
        self._stats.episodes[how] += 1
        model = f" on {episode.served.name!r}" if episode.served.name else ""
        self._events.note(how, f"Episode {name!r} {how}{model}, run {episode.run}.")

    def _close(self, name: str, ending: tuple[object, ...] | None, how: str) -> None:
        episode = self._live.pop(name)
        self._closed[name] = _Closed(episode.run, ending)
        if len(self._closed) > CLOSED_KEPT:
            self._closed.popitem(last=False)
        self._stats.episodes[how] += 1
        self._events.note(how, f"Episode {name!r} {how} after step {episode.next_step - 1}.")

    def _unknown(self, name: str) -> RequestError:
        if name not in self._closed:
            fate = "is not open here; the server may have restarted"
        elif self._closed[name].ending is None:
            fate = f"expired after {self._limits.idle_seconds:g} idle seconds"
        else:
            fate = "has ended"
        return RequestError(
            "unknown_episode", f"episode {name!r} {fate}. Restore it, or open a new one at step 0."
        )


def _run_id(name: str, opening: Message, served: Served) -> str:
    """A client's nonce gives the same id on any server, so a crash cannot split off step 0.

    The id ends in the model's checksum, so that a trace tells which model played, and a restore
    that leaves the checksum out cannot land on another model.
    """
    if opening.get("nonce") is None:
        unique = new_run_id()
    else:
        unique = hashlib.sha256(f"{name}\n{name_in(opening, 'nonce')}".encode()).hexdigest()[:16]
    return f"{unique}@{served.checksum:.12}" if served.checksum else unique


def _began_on(run: str, served: Served) -> bool:
    return served.checksum.startswith(run.partition("@")[2])


def _out_of_order(name: str, number: int, episode: ServedEpisode) -> RequestError:
    return RequestError(
        "out_of_order",
        f"episode {name!r} got step {number}, and its next is {episode.next_step}. "
        "Send that, or give a new episode a name of its own.",
    )
