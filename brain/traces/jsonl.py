"""JSON Lines traces."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from brain.action import Action
from brain.episode import Episode, Step
from brain.traces.line import turn_from
from brain.traces.reader import Reader, read_bytes


@dataclass(frozen=True)
class JsonLinesReader(Reader):
    def read(self, path: Path) -> Iterable[Episode]:
        runs: dict[str, list[dict]] = {}
        for line in map(json.loads, filter(bytes.strip, read_bytes(path).splitlines())):
            runs.setdefault(str(line.get("episode", "")), []).append(line)
        for name, lines in runs.items():
            steps: list[Step] = []
            for line in lines:
                if "taken" in line and steps:
                    last, taken = steps[-1], line["taken"] and Action.of(line["taken"])
                    steps[-1] = Step(
                        last.seen, taken, last.by, last.expert, last.action, last.tags, last.scene
                    )
                if not line.get("end"):
                    turn, by = turn_from(line), line.get("by", "expert")
                    action = Action.of(line)
                    steps.append(
                        Step(turn.seen, action, by, turn.expert, None, turn.tags, turn.scene)
                    )
            yield Episode(steps, name, lines[0].get("meta", {}), lines[0].get("group"))
