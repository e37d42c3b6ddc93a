"""Reading the traces that a command is given."""

import gc
from collections.abc import Mapping, Sequence
from pathlib import Path

from brain.core.episode import Episode
from brain.traces.reading import read


def read_traces(traces: Sequence[Path], options: Mapping[str, str]) -> list[Episode]:
    episodes = read(*traces, options=options)
    gc.freeze()  # they last as long as the process, so no collection need walk them again
    return episodes
