"""The server's episodes by name: what opens, steps, repeats, restores and closes them."""

import hashlib
from collections import OrderedDict
from copy import copy
from dataclasses import dataclass, field

from msgspec import UNSET

from brain.core.errors import SchemaError, TraceError
from brain.core.policy import Decision
from brain.runtime.intake import MisfitError
from brain.runtime.local import Correction, LocalEpisode
from brain.serving.events import EventLog
from brain.serving.messages import (
    ALONE,
    Act,
    End,
    Observe,
    Played,
    Restore,
    check_storable,
    correction,
)
from brain.serving.models import Models, Served
from brain.serving.protocol import Limits, Message, RequestError, encode
from brain.serving.stats import Stats
from brain.traces.writer import EpisodeWriter, TraceWriter, new_run_id

CLOSED_KEPT = 10_000

_POLICY_FAULTS = (Exception, SystemExit)
_NOT_THE_POLICYS = (MisfitError, TraceError)


@dataclass(slots=True)
class _Open:
    live: LocalEpisode
    run: str
    served: Served
    last_heard: float = 0.0
    last_request: bytes | None = None
    last_reply: Message = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class _Closed:
    run: str
    expired: bool
    taken: Correction
    """What its `end` said, so that a repeat is known."""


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
        self._open: dict[str, _Open] = {}
        self._closed: OrderedDict[str, _Closed] = OrderedDict()
        self._next_expiry = 0.0

    def __len__(self) -> int:
        return len(self._open)

    def step(self, request: Act, raw: bytes, now: float) -> Message:
        """Answer `act` or `observe`."""
        name = str(request.episode)
        known = self._open.get(name)
        episode = known or self._new(name, request)
        episode.last_heard = now
        if request.step != episode.live.steps:
            return self._repeat(name, request, raw, episode)
        reply = self._play(episode, request)
        if request.step == 0:
            reply |= {"run": episode.run, "checksum": episode.served.checksum}
        if not known:
            self._admit(name, episode, "opened")
        episode.last_request, episode.last_reply = raw, reply
        self._stats.steps += 1
        return reply

    def restore(self, request: Restore, now: float) -> Message:
        """Steps that the episode already has are passed over, so a late repeat rewinds nothing."""
        check_storable(request.meta, "meta")
        name, run, start = str(request.episode), str(request.run), int(request.start or 0)
        known = self._open.get(name)
        if not known and start:
            raise self._unknown(name)
        if known and known.run != run:
            raise RequestError(
                "conflict", f"episode {name!r} is open as another run. Choose another name."
            )
        served = known.served if known else self._models.asked_for(request.model)
        if request.checksum not in (None, served.checksum) or not _began_on(run, served):
            raise RequestError(
                "model_changed",
                f"episode {name!r} began on another model than the server now has. "
                "Serve that model again, or start a new episode.",
            )
        episode = known or self._begin(request, run, served)
        if start > episode.live.steps:
            raise _out_of_order(name, start, episode)
        if steps := request.steps[episode.live.steps - start :]:
            episode.live, episode.last_request = _replayed(episode.live, steps), None
            self._record(episode, request)
        episode.last_heard = now
        if not known:
            self._admit(name, episode, "restored")
        return {"episode": request.episode, "step": episode.live.steps}

    def end(self, request: End) -> Message:
        name, taken = str(request.episode), correction(request.taken)
        if episode := self._open.get(name):
            episode.live.correction = taken
            episode.live.end()
            self._close(name, "ended", taken)
        elif (closed := self._closed.get(name)) and not closed.expired and closed.taken == taken:
            self._stats.repeats += 1
        else:
            raise self._unknown(name)
        return {"episode": request.episode}

    def expire(self, now: float) -> None:
        if now < self._next_expiry:
            return
        idle = self._limits.idle_seconds
        for name in [name for name, each in self._open.items() if now - each.last_heard > idle]:
            self._close(name, "expired")
        self._next_expiry = now + idle / 20

    def _play(self, episode: _Open, request: Act) -> Message:
        live, number, turn = episode.live, episode.live.steps, request.turn()
        live.correction = UNSET if request.taken is UNSET else _correction_at(number, request)
        observed = request.done() if type(request) is Observe else None
        if not observed and episode.served.agent.policy is None:
            raise RequestError(
                "no_model", "this server only records. Send `observe`, or start it with --model."
            )
        try:
            if observed:
                live.watch(turn, observed)
                return {"episode": request.episode, "step": number}
            decision = live.decide(turn, request.explain)
        except _NOT_THE_POLICYS:
            raise
        except _POLICY_FAULTS as error:
            raise _failure(error) from error
        reply: Message = {
            "episode": request.episode,
            "step": number,
            "action": decision.action.name,
            "params": decision.action.params,
        }
        if request.explain:
            reply |= _explanation(decision)
        if decision.unseen:
            reply["unseen"] = decision.unseen
            self._stats.unseen.update(decision.unseen.keys())
        return reply

    def _repeat(self, name: str, request: Act, raw: bytes, episode: _Open) -> Message:
        number, last = int(request.step), episode.last_request
        if last is None or number != episode.live.steps - 1:
            raise _out_of_order(name, number, episode)
        if raw != last and request != ALONE.read(last):  # keys may come in any order
            raise RequestError(
                "conflict",
                f"episode {name!r} already has a step {number}, with other content. "
                f"Send step {number + 1}, or give a new episode a name of its own.",
            )
        self._stats.repeats += 1
        return episode.last_reply

    def _new(self, name: str, request: Act) -> _Open:
        if request.step:
            raise self._unknown(name)
        check_storable(request.meta, "meta")
        served = self._models.asked_for(request.model)
        run = _run_id(request, served)
        closed = self._closed.get(name)
        if closed and closed.run == run and not closed.expired:  # a late copy of step 0
            raise self._unknown(name)
        return self._begin(request, run, served)

    def _begin(self, request: Act | Restore, run: str, served: Served) -> _Open:
        if len(self._open) >= self._limits.episodes:
            raise RequestError(
                "too_many_episodes",
                f"the server has {len(self._open):,} live episodes, which is its limit. "
                "End some, or raise --max-episodes.",
            )
        try:
            episode = _Open(LocalEpisode(served.agent, int(request.seed or 0)), run, served)
        except _POLICY_FAULTS as error:
            raise _failure(error) from error
        self._record(episode, request)
        return episode

    def _record(self, episode: _Open, request: Act | Restore) -> None:
        """From the episode's next step on."""
        if self._writer:
            group = None if request.group is None else str(request.group)
            episode.live.listener = EpisodeWriter(
                self._writer,
                str(request.episode),
                episode.run,
                request.meta,
                group,
                episode.live.steps,
            )

    def _admit(self, name: str, episode: _Open, how: str) -> None:
        self._open[name] = episode
        self._closed.pop(name, None)
        self._stats.episodes[how] += 1
        model = f" on {episode.served.name!r}" if episode.served.name else ""
        self._events.note(how, f"Episode {name!r} {how}{model}, run {episode.run}.")

    def _close(self, name: str, how: str, taken: Correction = UNSET) -> None:
        episode = self._open.pop(name)
        self._closed[name] = _Closed(episode.run, how == "expired", taken)
        if len(self._closed) > CLOSED_KEPT:
            self._closed.popitem(last=False)
        self._stats.episodes[how] += 1
        self._events.note(how, f"Episode {name!r} {how} after step {episode.live.steps - 1}.")

    def _unknown(self, name: str) -> RequestError:
        if name not in self._closed:
            fate = "is not open here; the server may have restarted"
        elif self._closed[name].expired:
            fate = f"expired after {self._limits.idle_seconds:g} idle seconds"
        else:
            fate = "has ended"
        return RequestError(
            "unknown_episode", f"episode {name!r} {fate}. Restore it, or open a new one at step 0."
        )


def _replayed(live: LocalEpisode, steps: list[Played]) -> LocalEpisode:
    """A copy that is past these steps. They were recorded when they were played."""
    live = copy(live)
    live.listener = None
    for step in steps:
        try:
            turn, action = step.turn(), None if step.action is None else step.done()
            live.correction = _correction_at(live.steps, step)
            try:
                live.follow(turn, action, "model")
            except _NOT_THE_POLICYS:
                raise
            except _POLICY_FAULTS as error:
                raise _failure(error) from error
        except SchemaError as error:
            raise SchemaError(f"step {live.steps}: {error}") from error
    return live


def _correction_at(number: int, step: Played) -> Correction:
    taken = correction(step.taken)
    if taken and number == 0:
        raise SchemaError('"taken" tells of the step before, and step 0 has none. Omit it.')
    return taken


def _failure(error: BaseException) -> RequestError:
    return RequestError(
        "policy_failed", f"the policy failed: {type(error).__name__}: {error!s:.300}"
    )


def _explanation(decision: Decision) -> Message:
    """A user's policy may give numpy's numbers, or names that are not text."""
    probabilities, reason = decision.probabilities, decision.reason
    return {
        "probabilities": probabilities and {str(k): float(p) for k, p in probabilities.items()},
        "reason": None if reason is None else str(reason),
    }


def _run_id(opening: Act, served: Served) -> str:
    """With a nonce, a resent step 0 gets the same id on any server, and another step 0 does not.

    The id ends in the model's checksum, so that a trace tells which model played, and a restore
    that leaves the checksum out cannot land on another model.
    """
    if opening.nonce is None:
        unique = new_run_id()
    else:
        percept = sorted(opening.turn().seen.percept.items())
        said = [str(opening.episode), str(opening.nonce), int(opening.seed or 0), percept]
        unique = hashlib.sha256(encode(said)).hexdigest()[:16]
    return f"{unique}@{served.checksum:.12}" if served.checksum else unique


def _began_on(run: str, served: Served) -> bool:
    return served.checksum.startswith(run.partition("@")[2])


def _out_of_order(name: str, number: int, episode: _Open) -> RequestError:
    return RequestError(
        "out_of_order",
        f"episode {name!r} got step {number}, and its next is {episode.live.steps}. "
        "Send that, or give a new episode a name of its own.",
    )
