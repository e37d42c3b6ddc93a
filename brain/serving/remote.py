"""The caller's side of one episode, which outlives timeouts and the server's restarts."""

import os
from contextlib import suppress
from time import monotonic

from msgspec import Raw

from brain.core.action import Action
from brain.core.errors import BrainError
from brain.core.policy import Decision
from brain.runtime.agent import LiveEpisode, Turn
from brain.serving.link import Link
from brain.serving.protocol import Message, RequestError, accepted, decode, encode
from brain.traces.line import action_fields, turn_fields

RESTORE_BYTES = 128 * 2**10
"""Small, so that one long episode's restore does not hold up the others."""
FAREWELL_SECONDS = 2.0

_OUT_OF_STEP = ("unknown_episode", "out_of_order", "conflict")
_REMEMBERED_KEYS = ("percept", "legal", "options", "taken", "action", "params")


class RemoteEpisode(LiveEpisode):
    """Our history is the truth: a server that disagrees with it is told it again."""

    def __init__(
        self, link: Link, opening: Message, *, explain: bool, timeout: float, message_bytes: int
    ) -> None:
        self.name = os.urandom(8).hex()
        self.timeout = timeout
        self._link = link
        self._opening = opening
        self._asking = {"op": "act", "explain": True} if explain else {"op": "act"}
        self._message_bytes = message_bytes
        self._run = ""
        self._history: list[bytes] = []  # each step, as a restore tells it
        self._correction: Message = {}  # what `took` has said of the last of those
        self._unanswered: bytes | None = None  # a request whose answer the game has not got
        self._late_correction: Message = {}  # what `took` has said of that
        self._latest_counts = False  # whether the game's latest step is either of the two
        self._ended = False

    def decide(self, turn: Turn) -> Decision:
        return decision_in(self._take_step(self.ask_later(turn)))

    def watch(self, turn: Turn, action: Action) -> None:
        self._take_step(self._prepare({"op": "observe"} | turn_fields(turn) | action.to_data()))

    def took(self, action: Action | None) -> None:
        if self._latest_counts and self._unanswered:
            self._late_correction = {"taken": action_fields(action)}
        elif self._latest_counts:
            self._correction = {"taken": action_fields(action)}

    def end(self) -> None:
        if self._ended:
            return
        if self._correction and not self._unanswered:
            self._link.require_hope(self.timeout)
            accepted(self._insist(self._farewell()))
        elif self._history or self._unanswered:
            # The game is over, so a server that is gone is not worth waiting for.
            self.timeout = min(self.timeout, FAREWELL_SECONDS)
            with suppress(BrainError):
                self._link.require_hope(self.timeout)
                self._settle()
                self._ask(self._farewell())
        self._ended = True
        self._history.clear()

    def ask_later(self, turn: Turn) -> bytes:
        """The request of `decide`, for a batch. Pass its reply to `recover`, then to `accept`."""
        return self._prepare(self._asking | turn_fields(turn))

    def recover(self, reply: Message) -> Message:
        """The reply to the request in hand, after a restore if the server needs one."""
        if "error" in reply:
            assert self._unanswered
            reply = self._insist(self._unanswered, reply)
        if "error" in reply:
            self._unanswered, self._late_correction, self._latest_counts = None, {}, False
            if not self._history:  # a resent copy may yet open the old name
                self.name = os.urandom(8).hex()
        return reply

    def accept(self, reply: Message) -> None:
        assert self._unanswered
        step = decode(self._unanswered) | reply
        self._history.append(encode({k: step[k] for k in _REMEMBERED_KEYS if k in step}))
        self._run = self._run or reply["run"]
        self._unanswered, self._correction, self._late_correction = None, {}, {}

    def _take_step(self, request: bytes) -> Message:
        reply = accepted(self.recover(self._ask(request)))
        self.accept(reply)
        return reply

    def _prepare(self, fields: Message) -> bytes:
        if self._ended:
            raise RequestError("unknown_episode", "this episode has ended. Open a new one.")
        self._latest_counts = False
        if self._unanswered and (
            self._late_correction or self._request(fields) != self._unanswered
        ):
            self._settle()
        request = self._request(fields)
        if len(request) > self._message_bytes:
            raise RequestError(
                "too_large",
                f"the step takes {len(request):,} bytes, and the server's limit is "
                f"{self._message_bytes:,}. Send less, or raise its --max-message-mb.",
            )
        self._unanswered, self._latest_counts = request, True
        return request

    def _request(self, fields: Message) -> bytes:
        step = len(self._history)
        extra = self._correction if step else self._opening | {"nonce": self.name}
        try:
            return encode({"episode": self.name, "step": step, **fields, **extra})
        except (TypeError, ValueError, OverflowError, RecursionError) as error:
            raise RequestError("bad_request", f"the step cannot be sent: {error}.") from None

    def _farewell(self) -> bytes:
        return encode({"op": "end", "episode": self.name} | self._correction)

    def _settle(self) -> None:
        """The game moved on without an answer. Make that step one where the answer was not used."""
        if self._unanswered:
            correction = self._late_correction
            reply = self.recover(self._ask(self._unanswered))
            if "error" not in reply:
                self.accept(reply)
                self._correction = correction or ({"taken": None} if "action" in reply else {})

    def _ask(self, request: bytes) -> Message:
        return self._link.ask(request, self.timeout)

    def _insist(self, request: bytes, reply: Message | None = None) -> Message:
        """Restore and ask again, for as long as the server's episode is not ours."""
        reply = reply or self._ask(request)
        deadline = monotonic() + self.timeout
        while self._history and _code(reply) in _OUT_OF_STEP and monotonic() < deadline:
            if _code(reply) == "conflict":
                # We were told that a request failed, and then a resent copy of it went through.
                self._ask(encode({"op": "end", "episode": self.name}))
            reply = self._restore()
            if "error" not in reply:
                reply = self._ask(request)
        return reply

    def _restore(self) -> Message:
        # Any part may be the first that a server gets, since it can restart between them.
        heading = {"op": "restore", "episode": self.name, "run": self._run, **self._opening}
        room = min(RESTORE_BYTES, self._message_bytes // 2 - len(encode(heading)))
        reply: Message = {"step": 0}
        while "error" not in reply and (start := reply["step"]) < len(self._history):
            reply = self._ask(encode(heading | {"start": start, "steps": self._part(start, room)}))
        return reply

    def _part(self, start: int, room: int) -> list[Raw]:
        """As many steps from here as fit in so many bytes, and at least one."""
        steps: list[Raw] = []
        for number in range(start, len(self._history)):
            room -= len(self._history[number])
            if steps and room < 0:
                break
            steps.append(Raw(self._history[number]))
        return steps


def _code(reply: Message) -> str | None:
    return reply["error"]["code"] if "error" in reply else None


def decision_in(reply: Message) -> Decision:
    action = Action.trusted(reply["action"], reply["params"])
    return Decision(action, reply.get("probabilities"), reply.get("reason"), reply.get("unseen"))
