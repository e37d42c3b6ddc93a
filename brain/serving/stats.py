"""Counts and latencies, in a fixed amount of memory."""

from collections import Counter, deque

from brain.serving.protocol import Message

RECENT_REQUESTS = 10_000
RECENT_SECONDS = 10


class Stats:
    def __init__(self, now: float) -> None:
        self.requests = 0
        self.steps = 0
        self.repeats = 0
        self.undelivered = 0
        self.errors: Counter[str] = Counter()
        self.unseen: Counter[str] = Counter()
        self.episodes = dict.fromkeys(("opened", "restored", "ended", "expired"), 0)
        self.durations: deque[float] = deque(maxlen=RECENT_REQUESTS)
        self._started = now
        self._samples = deque([(now, 0, 0)], maxlen=RECENT_SECONDS)

    def tick(self, now: float) -> None:
        if now - self._samples[-1][0] >= 1:
            self._samples.append((now, self.requests, self.steps))

    def report(self, now: float, live: int) -> Message:
        then, requests, steps = self._samples[0]
        durations = sorted(self.durations) or [0.0]
        return {
            "uptime_seconds": now - self._started,
            "requests": self.requests,
            "steps": self.steps,
            "repeats": self.repeats,
            "undelivered": self.undelivered,
            "requests_per_second": (self.requests - requests) / (now - then),
            "steps_per_second": (self.steps - steps) / (now - then),
            "latency_ms": {
                name: 1000 * durations[round(share * (len(durations) - 1))]
                for name, share in {"p50": 0.5, "p90": 0.9, "p99": 0.99, "max": 1}.items()
            },
            "episodes": {"live": live, **self.episodes},
            "errors": dict(self.errors),
            "unseen": dict(self.unseen),
        }
