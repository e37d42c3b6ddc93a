"""From a request's bytes to its reply's. No request makes this raise."""

import traceback
from dataclasses import asdict
from time import perf_counter

from brain.core.errors import SchemaError, TraceError
from brain.serving import protocol
from brain.serving.episodes import Episodes
from brain.serving.events import EventLog
from brain.serving.messages import ALONE, IN_BATCH, Act, Batch, End, Hello, Observe, Reader, Restore
from brain.serving.models import Models
from brain.serving.protocol import Limits, Message, RequestError, encode
from brain.serving.stats import Stats
from brain.traces.writer import TraceWriter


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
            return encode(self._reply(raw, now, ALONE))
        except Exception as error:
            return self.refuse(error)

    def refuse(self, error: Exception) -> bytes:
        return encode(self._refusal(error))

    def tick(self, now: float) -> None:
        """The work that time brings, and not a request."""
        self._episodes.expire(now)
        self._models.current()
        if self._writer:
            self._writer.keep()
        self.stats.tick(now)
        self.events.tick(now)

    def _reply(self, raw: bytes, now: float, reader: Reader) -> Message:
        try:
            request = reader.read(raw)
            match request:
                case Act() | Observe():
                    return self._episodes.step(request, raw, now)
                case Restore():
                    return self._episodes.restore(request, now)
                case End():
                    return self._episodes.end(request)
                case Batch():
                    return self._batch(request, now)
                case Hello():
                    return self._hello(request)
                case _:
                    return self._report(now)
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

    def _hello(self, request: Hello) -> Message:
        served = self._models.asked_for(request.model)
        return {
            "protocol": protocol.VERSION,
            "features": served.agent.profile.features,
            "actions": served.agent.profile.actions,
            "learner": served.agent.profile.learner,
            "meta": served.agent.profile.meta,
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
        return {"replies": [self._reply(bytes(raw), now, IN_BATCH) for raw in batch.requests]}

    def _report(self, now: float) -> Message:
        models = {
            each.name: {"learner": each.agent.profile.learner, "checksum": each.checksum}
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
