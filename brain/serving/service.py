"""From a request's bytes to its reply's. No request makes this raise."""

import traceback
from collections.abc import Callable, Mapping
from dataclasses import asdict
from time import perf_counter
from typing import TypeAlias

from brain.errors import SchemaError, TraceError
from brain.serving import protocol
from brain.serving.episodes import Episodes
from brain.serving.events import EventLog
from brain.serving.models import Models
from brain.serving.protocol import Limits, Message, RequestError, decode, wrong_field
from brain.serving.stats import Stats
from brain.traces.writer import TraceWriter

Operation: TypeAlias = Callable[[Message, float], Message]


class Service:
    def __init__(self, models: Models, writer: TraceWriter | None, limits: Limits) -> None:
        self.stats = Stats(perf_counter())
        self.events = EventLog(perf_counter())
        self._models = models
        self._recording = writer is not None
        self._limits = limits
        self._encode = protocol.encoder()
        self._episodes = Episodes(models, writer, limits, self.stats, self.events)
        self._in_batches: dict[str, Operation] = {
            "act": self._episodes.step,
            "observe": self._episodes.step,
            "restore": self._episodes.restore,
            "end": self._episodes.end,
        }
        self._operations = self._in_batches | {
            "hello": self._hello,
            "batch": self._batch,
            "stats": self._report,
        }

    def answer(self, raw: bytes, now: float) -> bytes:
        try:
            if len(raw) > self._limits.message_bytes:
                raise RequestError(
                    "too_large",
                    f"the message has {len(raw):,} bytes, and the limit is "
                    f"{self._limits.message_bytes:,}. Send less, or raise --max-message-mb.",
                )
            return self._encode(self._reply(decode(raw), now, self._operations))
        except Exception as error:
            return self.refuse(error)

    def refuse(self, error: Exception) -> bytes:
        return self._encode(self._refusal(error))

    def tick(self, now: float) -> None:
        """The work that time brings, and not a request."""
        self._episodes.expire(now)
        self._models.current()
        self.stats.tick(now)
        self.events.tick(now)

    def _reply(self, request: object, now: float, operations: Mapping[str, Operation]) -> Message:
        try:
            if type(request) is not dict:
                raise RequestError("bad_request", 'a request is a map, like {"op": "hello"}.')
            op = request.get("op")
            if type(op) is not str or op not in operations:
                raise wrong_field(request, "op", f"one of {', '.join(operations)}")
            return operations[op](request, now)
        except Exception as error:
            return self._refusal(error)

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

    def _hello(self, request: Message, now: float) -> Message:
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
            "recording": self._recording,
            "limits": asdict(self._limits),
        }

    def _batch(self, request: Message, now: float) -> Message:
        requests = request.get("requests")
        if not isinstance(requests, list):
            raise wrong_field(request, "requests", "a list of requests")
        if len(requests) > protocol.MAX_BATCH:
            raise RequestError(
                "too_large", f"a batch holds at most {protocol.MAX_BATCH:,} requests. Split it."
            )
        return {"replies": [self._reply(each, now, self._in_batches) for each in requests]}

    def _report(self, request: Message, now: float) -> Message:
        models = {
            each.name: {"learner": each.profile.learner, "checksum": each.checksum}
            for each in self._models.current()
        }
        counts = self.stats.report(now, live=len(self._episodes))
        return counts | {"models": models, "recording": self._recording}


def _place(error: BaseException | None) -> str:
    """Where an error was raised, for whoever has to mend that code."""
    frames = traceback.extract_tb(error.__traceback__) if error else None
    return f" (at {frames[-1].filename}:{frames[-1].lineno})" if frames else ""


def _shortened(message: str) -> str:
    """A message may quote a name of any length. Its two ends hold the cause and the way out."""
    return message if len(message) <= 500 else f"{message[:250]}...{message[-250:]}"
