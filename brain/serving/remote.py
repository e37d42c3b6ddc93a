"""The caller's side of one episode, which outlives timeouts and the server's restarts."""

import os
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from time import monotonic

import msgpack

from brain.action import Action
from brain.agent import LiveEpisode, Turn
from brain.errors import BrainError
from brain.policy import Decision
from brain.serving.link import Link
from brain.serving.protocol import Message, RequestError, accepted, encoder
from brain.traces.line import action_fields, turn_fields

RESTORE_BYTES = 128 * 2**10
"""Small, so that one long episode's restore does not hold up the others."""
FAREWELL_SECONDS = 2.0

_FORGOTTEN = ("unknown_episode", "out_of_order")
_REMEMBERED_KEYS = ("percept", "legal", "options", "taken", "action", "params")


class RemoteEpisode(LiveEpisode):
    def __init__(
        self, link: Link, opening: Message, *, explain: bool, timeout: float, message_bytes: int
    ) -> None:
        self.name = os.urandom(8).hex()
        self._link = link
        self._opening = opening | {"nonce": self.name}
        self._asking = {"op": "act", "explain": True} if explain else {"op": "act"}
        self.timeout = timeout
        self._message_bytes = message_bytes
        self._encode = encoder()
        self._step = 0
        self._ended = False
        self._identity: Message = {}
        self._correction: Message = {}
        self._history = bytearray()  # each request so far, followed by its answer
        # The request whose answer the game never got, and what `took` has said of it since.
        self._unanswered: bytes | None = None
        self._late_correction: Message = {}
        self._refused: bytes | None = None

    def decide(self, turn: Turn) -> Decision:
        return decision_in(self._take_step(self._asking | turn_fields(turn)))

    def watch(self, turn: Turn, action: Action) -> None:
        self._take_step({"op": "observe"} | turn_fields(turn) | action.to_data())

    def took(self, action: Action | None) -> None:
        if self._unanswered:
            self._late_correction = {"taken": action_fields(action)}
        elif self._step:
            self._correction = {"taken": action_fields(action)}

    def end(self) -> None:
        if self._ended:
            return
        self._ended = True
        if self._correction and not self._unanswered:
            accepted(self._ask(self._farewell()))
        elif self._step or self._unanswered:
            # The game is over, so a server that is gone is not worth waiting for.
            self.timeout = min(self.timeout, FAREWELL_SECONDS)
            with suppress(BrainError):
                self._settle()
                self._link.ask(self._farewell(), self.timeout)
        self._history.clear()

    def ask_later(self, turn: Turn) -> bytes:
        """The request of `decide`, for a batch. Pass its reply to `recover`, then to `accept`."""
        return self._prepare(self._asking | turn_fields(turn))

    def recover(self, reply: Message) -> Message:
        """The reply to the request in hand, after a restore if the server had lost the episode."""
        if "error" in reply and self._unanswered:
            reply = self._with_restores(self._unanswered, reply)
            if "error" in reply:
                if reply["error"]["code"] != "conflict":
                    self._refused = self._unanswered
                self._unanswered = None
        return reply

    def accept(self, reply: Message) -> None:
        if not self._step:
            self._identity = {"run": reply["run"], "checksum": reply["checksum"]}
        self._history += self._unanswered or b""
        self._history += self._encode((reply.get("action"), reply.get("params")))
        self._step += 1
        self._unanswered = self._refused = None
        self._correction, self._late_correction = {}, {}

    def _take_step(self, fields: Message) -> Message:
        reply = self.recover(self._link.ask(self._prepare(fields), self.timeout))
        if "error" in reply and reply["error"]["code"] == "conflict" and self._refused:
            # We were told that a request failed, and then a resent copy of it went through.
            self._unanswered, self._refused = self._refused, None
            return self._take_step(fields)
        self.accept(accepted(reply))
        return reply

    def _prepare(self, fields: Message) -> bytes:
        if self._ended:
            raise RequestError("unknown_episode", "this episode has ended. Open a new one.")
        request = self._request(fields)
        if self._unanswered and (request != self._unanswered or self._late_correction):
            self._settle()
            request = self._request(fields)
        if len(request) > self._message_bytes:
            raise RequestError(
                "too_large",
                f"the step takes {len(request):,} bytes, and the server's limit is "
                f"{self._message_bytes:,}. Send less, or raise its --max-message-mb.",
            )
        self._unanswered = request
        return request

    def _request(self, fields: Message) -> bytes:
        extra = self._correction if self._step else self._opening
        return self._encode({"episode": self.name, "step": self._step, **fields, **extra})

    def _farewell(self) -> bytes:
        return self._encode({"op": "end", "episode": self.name} | self._correction)

    def _settle(self) -> None:
        """The game moved on without an answer. Make that step one where the answer was not used."""
        if self._unanswered:
            reply = self.recover(self._link.ask(self._unanswered, self.timeout))
            correction, self._late_correction = self._late_correction, {}
            if "error" not in reply:
                self.accept(reply)
                self._correction = correction or ({"taken": None} if "action" in reply else {})

    def _ask(self, request: bytes) -> Message:
        return self._with_restores(request, self._link.ask(request, self.timeout))

    def _with_restores(self, request: bytes, reply: Message) -> Message:
        deadline = monotonic() + self.timeout
        while self._step and _is_forgotten(reply) and monotonic() < deadline:
            for part in self._restore_requests():
                reply = self._link.ask(self._encode(part), self.timeout)
                if "error" in reply:
                    break
            else:
                reply = self._link.ask(request, self.timeout)
        return reply

    def _restore_requests(self) -> Iterator[Message]:
        heading = {"op": "restore", "episode": self.name, **self._identity}
        yield heading | self._opening | {"steps": []}
        room = min(RESTORE_BYTES, self._message_bytes // 2)
        history = msgpack.Unpacker(BytesIO(self._history), strict_map_key=False)
        steps: list[Message] = []
        start = start_byte = byte = 0
        for request in history:
            action, params = history.unpack()
            if steps and history.tell() - start_byte > room:
                yield heading | {"start": start, "steps": steps}
                start, start_byte, steps = start + len(steps), byte, []
            step = {key: request[key] for key in _REMEMBERED_KEYS if key in request}
            steps.append({"action": action, "params": params} | step)
            byte = history.tell()
        yield heading | {"start": start, "steps": steps}


def _is_forgotten(reply: Message) -> bool:
    return "error" in reply and reply["error"]["code"] in _FORGOTTEN


def decision_in(reply: Message) -> Decision:
    action = Action(reply["action"], reply["params"] or None)
    return Decision(action, reply.get("probabilities"), reply.get("reason"))
