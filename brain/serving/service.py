"""From a request's bytes to its reply's. No request makes this raise."""

import traceback
from collections.abc import Collection
from dataclasses import asdict
from time import perf_counter

from brain.core.errors import SchemaError, TraceError
from brain.serving import protocol
from brain.serving.episodes import Episodes
from brain.serving.events import EventLog
from brain.serving.models import Models
from brain.serving.protocol import Limits, Message, RequestError, decode, encode, wrong_field
from brain.serving.shortcut import Batch, PlainAct, decode_shortcut
from brain.serving.stats import Stats
from brain.traces.writer import TraceWriter

IN_BATCHES = ("act", "observe", "restore", "end")
OPERATIONS = (*IN_BATCHES, "hello", "batch", "stats")


class Service:
    def __init__(self, models: Models, writer: TraceWriter | None, limits: Limits) -> None:
        self.stats = Stats(perf_counter())
        self.events = EventLog(perf_counter())
        self._models = models
        self._writer = writer
        self._limits = limits
        self._episodes = Episodes(models, writer, limits, self.stats, self.events)

    def answer(self, raw: bytes, now: float) -> bytes:
        try:
            if len(raw) > self._limits.message_bytes:
                raise RequestError(
                    "too_large",
                    f"the message has {len(raw):,} bytes, and the limit is "
                    f"{self._limits.message_bytes:,}. Send less, or raise --max-message-mb.",
                )
            return encode(self._reply(raw, now, OPERATIONS))
        except Exception as error:
            return self.refuse(error)

    def refuse(self, error: Exception) -> bytes:
        return encode(self._refusal(error))

    def tick(self, now: float) -> None:
        """The work that time brings, and not a request."""
        self._episodes.expire(now)
        self._models.current()
        if self._writer and self._writer.renew_if_gone():
            self.events.note("renewed", f"The trace is gone. Recording to {self._writer.path}.")
        self.stats.tick(now)
        self.events.tick(now)

    def _reply(self, raw: bytes, now: float, operations: Collection[str]) -> Message:
        try:
            known = decode_shortcut(raw)
        except ValueError, RecursionError:
            known = None
        try:
            if type(known) is PlainAct and (reply := self._episodes.carry_on(known, raw, now)):
                return reply
            if type(known) is Batch and "batch" in operations:
                return self._batch(known, now)
            return self._perform(raw, now, operations)
        except Exception as error:
            return self._refusal(error)

    def _perform(self, raw: bytes, now: float, operations: Collection[str]) -> Message:
        request = decode(raw)
        if type(request) is not dict:
            raise RequestError("bad_request", 'a request is a map, like {"op": "hello"}.')
        if request.get("op") not in operations:
            raise wrong_field(request, "op", f"one of {', '.join(operations)}")
        match request["op"]:
            case "act" | "observe":
                return self._episodes.step(request, raw, now)
            case "restore":
                return self._episodes.restore(request, now)
            case "end":
                return self._episodes.end(request)
            case "hello":
                return self._hello(request)
            case "stats":
                return self._report(now)
        raise RequestError("bad_request", 'a batch is {"op": "batch", "requests": [...]}.')

    def _refusal(self, error: Exception) -> Message:
        """What the client is told. Only the log names the server's files."""
        if isinstance(error, RequestError):
            refusal, detail = error, _place(error.__cause__)
        elif isinstance(error, SchemaError):
            refusal, detail = RequestError("bad_request", _shortened(str(error))), ""
        elif isinstance(error, TraceError):
            cause = getattr(error.__cause__, "strerror", "its data is not JSON")
            message = f"the server cannot record the step: {cause}. Mend that, and send it again."
            refusal, detail = RequestError("cannot_record", message), f" ({error})"
        else:
            message = f"the server failed on this request with {type(error).__name__}."
            refusal, detail = RequestError("internal", message), _place(error)
        self.stats.errors[refusal.code] += 1
        self.events.warn(refusal.code, f"{refusal.code}: {refusal}{detail}")
        return refusal.to_reply()

    def _hello(self, request: Message) -> Message:
        served = self._models.asked_for(request)
        return {
            "protocol": protocol.VERSION,
            "features": served.profile.features,
            "actions": served.profile.actions,
            "learner": served.profile.learner,
            "meta": served.profile.meta,
            "model": served.name,
            "checksum": served.checksum,
            "models": [each.name for each in self._models.current()],
            "recording": self._writer is not None,
            "limits": asdict(self._limits),
        }

    def _batch(self, batch: Batch, now: float) -> Message:
        if len(batch.requests) > protocol.MAX_BATCH:
            raise RequestError(
                "too_large", f"a batch holds at most {protocol.MAX_BATCH:,} requests. Split it."
            )
        return {"replies": [self._reply(bytes(raw), now, IN_BATCHES) for raw in batch.requests]}

    def _report(self, now: float) -> Message:
        models = {
            each.name: {"learner": each.profile.learner, "checksum": each.checksum}
            for each in self._models.current()
        }
        counts = self.stats.report(now, live=len(self._episodes))
        return counts | {"models": models, "recording": self._writer is not None}


def _place(error: BaseException | None) -> str:
    """Where an error was raised, for whoever has to mend that code."""
    frames = traceback.extract_tb(error.__traceback__) if error else None
    return f" (at {frames[-1].filename}:{frames[-1].lineno})" if frames else ""


def _shortened(message: str) -> str:
    """A message may quote a name of any length. Its two ends hold the cause and the way out."""
    return message if len(message) <= 500 else f"{message[:250]}...{message[-250:]}"
