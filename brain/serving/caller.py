"""`connect`: an agent whose policy is on a server."""

import os
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Raw

from brain.core.action import Action
from brain.core.episode import Meta, Situation
from brain.core.errors import SettingError
from brain.core.policy import Decision
from brain.runtime.agent import Agent, Profile, Turn
from brain.serving.addresses import DEFAULT_ADDRESS
from brain.serving.link import FINDING_SECONDS, Link
from brain.serving.protocol import MAX_BATCH, VERSION, Message, accepted, encode
from brain.serving.remote import RemoteEpisode, decision_in

RESTART_SECONDS = 30.0
_BATCH_OVERHEAD_BYTES = 32


def connect(
    address: str = DEFAULT_ADDRESS,
    *,
    model: str | None = None,
    keys: str | os.PathLike[str] | None = None,
    explain: bool = False,
    timeout: float | None = None,
) -> RemoteAgent:
    """Reach a `brain serve`.

    `model` names one of the server's models, and `keys` a client's folder from `brain keys`.
    With `explain`, each decision has probabilities and a reason. `timeout` is each request's
    deadline in seconds: by default 5 to find the server, and then 30, to outlast a restart.
    """
    if timeout is not None and not timeout > 0:
        raise SettingError(f"the timeout is {timeout}. Give a number of seconds above 0.")
    link = Link(address, keys)
    try:
        hello = link.call({"op": "hello", "model": model}, timeout or FINDING_SECONDS)
        if "protocol" not in hello:
            raise link.stranger()
        if hello["protocol"] != VERSION:
            raise SettingError(
                f"{link.address} speaks protocol {hello['protocol']}, and this brain {VERSION}. "
                "Upgrade the older one."
            )
    except BaseException:
        link.close()
        raise
    return RemoteAgent(link, hello, model, explain, timeout or RESTART_SECONDS)


class RemoteAgent(Agent):
    def __init__(
        self, link: Link, hello: Message, model: str | None, explain: bool, timeout: float
    ) -> None:
        actions = {name: tuple(params) for name, params in hello["actions"].items()}
        self.profile = Profile(tuple(hello["features"]), actions, hello["learner"], hello["meta"])
        self.timeout = timeout
        """The deadline of each request, for episodes opened from now on."""
        self._link = link
        self._model = model
        self._explain = explain
        self._message_bytes: int = hello["limits"]["message_bytes"]

    def episode(
        self, *, seed: int = 0, meta: Meta | None = None, group: str | None = None
    ) -> RemoteEpisode:
        return RemoteEpisode(
            self._link,
            {"model": self._model, "seed": seed, "meta": meta and dict(meta), "group": group},
            explain=self._explain,
            timeout=self.timeout,
            message_bytes=self._message_bytes,
        )

    def act_many(
        self, episodes: Sequence[RemoteEpisode], percepts: Iterable[object]
    ) -> list[Action]:
        """`decide_many`, from plain percepts or the rows of an array."""
        turns = [Turn(Situation.of(percept)) for percept in percepts]
        return [decision.action for decision in self.decide_many(episodes, turns)]

    def decide_many(
        self, episodes: Sequence[RemoteEpisode], turns: Sequence[Turn]
    ) -> list[Decision]:
        """One step of each episode, in one round trip.

        If one step fails, this raises. Ask again, and the other episodes do not move twice.
        """
        if len(episodes) != len(turns) or len(set(episodes)) != len(episodes):
            raise SettingError(
                f"a batch has one step for each episode, not {len(turns)} for "
                f"{len(set(episodes))}. Name each episode once, beside its step."
            )
        requests = [episode.ask_later(turn) for episode, turn in zip(episodes, turns, strict=True)]
        replies = [
            reply
            for batch in self._batches(requests)
            for reply in accepted(self._link.ask(batch, self.timeout))["replies"]
        ]
        replies = [each.recover(reply) for each, reply in zip(episodes, replies, strict=True)]
        decisions = [decision_in(accepted(reply)) for reply in replies]
        for episode, reply in zip(episodes, replies, strict=True):
            episode.accept(reply)
        return decisions

    def stats(self) -> Message:
        """The server's counts and latencies."""
        return self._link.call({"op": "stats"}, self.timeout)

    def close(self) -> None:
        self._link.close()

    def _batches(self, requests: Sequence[bytes]) -> Iterator[bytes]:
        """Batch messages within the server's limits, from requests that are already encoded."""
        largest = max(map(len, requests), default=1)
        most = max(1, min(MAX_BATCH, (self._message_bytes - _BATCH_OVERHEAD_BYTES) // largest))
        for start in range(0, len(requests), most):
            yield encode({"op": "batch", "requests": [*map(Raw, requests[start : start + most])]})
