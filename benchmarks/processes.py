"""What a whole process costs, as its user sees it."""

import os
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from time import perf_counter

BRAIN = (sys.executable, "-m", "brain")
_RSS_PER_MEGABYTE = 1024**2 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    """The peak of its largest process. Linux counts what the caller holds, so keep that small."""


def cost_of(command: Sequence[object]) -> Cost:
    started = perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(list(map(str, command)), **quiet) as process:
        complaint = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{complaint}")
    return Cost(perf_counter() - started, usage.ru_maxrss / _RSS_PER_MEGABYTE)
