"""Lines of a trace, gathered into episodes. One run's lines may lie in several files."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from math import isnan
from typing import Any

from brain.core.action import Action, action_name
from brain.core.episode import Episode, Situation, Step
from brain.core.errors import SchemaError
from brain.core.percept import flatten
from brain.core.schema import as_number
from brain.traces.line import FORMAT_VERSION, turn_from

log = logging.getLogger(__name__)

_PLAIN_KEYS = {"version", "episode", "run", "step", "by", "percept", "action", "params", "scene"}
KEYS = _PLAIN_KEYS | {
    *("legal", "options", "tags", "expert", "intended"),
    *("taken", "end", "meta", "group"),
}


@dataclass
class Run:
    """The part of an episode that one file holds."""

    source: str
    name: str
    id: str
    """Empty where lines have no `run` and `step`, and so simply follow each other."""
    recorded: bool
    """Whether we wrote it, in which case it is exact and its steps count from 0."""
    steps: dict[int, Step] = field(default_factory=dict)
    taken: dict[int, Action | None] = field(default_factory=dict)
    meta: dict[str, object] = field(default_factory=dict)
    group: str | None = None

    def add(self, line: Mapping[str, Any]) -> None:
        number = line["step"] if self.id else len(self.steps)
        if line.keys() <= _PLAIN_KEYS:
            step = _plain_step(line)
        else:
            self._take_note(line, number)
            if line.get("end") is True and "percept" not in line:
                return
            step = step_from(line)
        if not self.recorded and self.steps.get(number, step) != step:
            raise SchemaError(
                f"step {number} of run {self.id!r:.40} came before, with other contents. "
                'Give each episode its own "run".'
            )
        self.steps[number] = step

    def _take_note(self, line: Mapping[str, Any], number: int) -> None:
        if "taken" in line:
            self.taken[number - 1] = _action_or_none(line["taken"])
        if (meta := line.get("meta")) is not None:
            if not isinstance(meta, dict):
                raise SchemaError('"meta" must be a map, like {"map": "maze"}.')
            self.meta |= meta
        if line.get("group") is not None:
            self.group = _label(line["group"], "group")

    def continues(self, earlier: Run) -> bool:
        """People number their own runs afresh in each file, but our ids are random."""
        return self.recorded or (
            (self.name == earlier.name or self.source != earlier.source)
            and all(earlier.steps.get(number, step) == step for number, step in self.steps.items())
        )

    def absorb(self, later: Run) -> None:
        """Of a step that was written twice, the later is the one that the client heard of."""
        self.steps |= later.steps
        self.taken |= later.taken
        self.meta |= later.meta
        self.group = later.group if self.group is None else self.group

    def episodes(self, gaps: list[str]) -> Iterator[Episode]:
        """Adds a line to `gaps` for each place where steps are missing."""
        for number, taken in self.taken.items():
            if (step := self.steps.get(number)) and step.action != taken:
                chosen = step.intended or step.action
                self.steps[number] = replace(
                    step, action=taken, intended=None if chosen == taken else chosen
                )
        for stretch in self._stretches(gaps):
            steps = [self.steps[number] for number in stretch]
            # Only a run's opening keeps its id, since a copy's steps are numbered from 0.
            run = self.id if self.recorded and stretch[0] == 0 else ""
            yield Episode(steps, self.name, self.meta, self.group, self.source, run)

    def _stretches(self, gaps: list[str]) -> list[list[int]]:
        """Memory cannot be followed across lost steps, so a gap starts another episode."""
        stretches: list[list[int]] = []
        expected = 0
        for number in sorted(self.steps):
            gap = self.recorded and number != expected
            if gap:
                lacking = f"steps {expected} to {number - 1}"
                gaps.append(f"{self.source}: episode {self.name!r:.40} lacks {lacking}")
            if gap or not stretches:
                stretches.append([])
            stretches[-1].append(number)
            expected = number + 1
        return stretches


class Runs:
    """The runs of one file, whose lines may be interleaved."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.found: dict[tuple[str, str], Run] = {}

    def add(self, line: object) -> None:
        if not isinstance(line, dict):
            raise SchemaError('a step is a map, like {"percept": {"x": 1}, "action": "left"}.')
        version, name, run = line.get("version"), line.get("episode"), line.get("run")
        if type(version) is int and version > FORMAT_VERSION:
            raise SchemaError(
                f"this is trace format {version}, and this release reads up to {FORMAT_VERSION}. "
                "Upgrade with `git pull && pip install .` in your clone of brain."
            )
        if type(name) is not str:
            name = "" if name is None else _label(name, "episode")
        if type(run) is not str or type(line.get("step")) is not int:
            run = ""
        found = self.found.get((run, name))
        if found is None:
            found = self.found[run, name] = Run(self.source, name, run, type(version) is int)
        found.add(line)


def joined(runs: Iterable[Run]) -> Iterator[Episode]:
    whole: list[Run] = []
    by_id: dict[str, list[Run]] = {}
    for run in runs:
        namesakes = by_id.setdefault(run.id, []) if run.id else []
        earlier = next(filter(run.continues, namesakes), None)
        if earlier is None:
            namesakes.append(run)
            whole.append(run)
        else:
            earlier.absorb(run)
    gaps: list[str] = []
    for run in whole:
        yield from run.episodes(gaps)
    if gaps:
        log.warning(
            "%s, so what follows is an episode of its own%s. "
            "If another file has them, name it too.",
            *(gaps[0], f" ({len(gaps):,} gaps in all)" * (len(gaps) > 1)),
        )


def step_from(line: Mapping[str, Any]) -> Step:
    turn, intended = turn_from(line), _action_or_none(line.get("intended"))
    return Step(
        turn.seen, _action(line), _actor(line), turn.expert, intended, turn.tags, turn.scene
    )


def _plain_step(line: Mapping[str, Any]) -> Step:
    """`step_from` at twice the speed, for the keys that most lines keep to."""
    if "percept" not in line:
        return step_from(line)
    seen = Situation(flatten(line["percept"]))
    return Step(seen, _action(line), _actor(line), None, None, None, line.get("scene"))


def _actor(line: Mapping[str, Any]) -> Any:
    by = line.get("by", "expert")
    if by not in ("expert", "model"):
        raise SchemaError(f'"by" is {by!r:.40}. Write "expert" or "model", or leave it out.')
    return by


def _action(line: Mapping[str, Any]) -> Action | None:
    if "action" not in line:
        raise SchemaError('the step has no "action". Add one, or null if nothing was done.')
    name, params = line["action"], line.get("params")
    if type(name) is str and not params:
        return _bare_action(name)
    if isinstance(name, list | dict):
        raise SchemaError(
            'the action is not a name. Put its numbers in "params", like '
            '"action": "steer", "params": [0.5, 1].'
        )
    if isinstance(params, dict):
        params = {key: _unquoted(value) for key, value in params.items()}
    return None if name is None else Action(name, params)


def _unquoted(value: object) -> object:
    """Some exporters write every number as text."""
    return number if type(value) is str and not isnan(number := as_number(value)) else value


_bare_action = lru_cache(maxsize=4096)(Action)


def _action_or_none(raw: object) -> Action | None:
    return None if raw is None else Action.of(raw)


def _label(raw: object, key: str) -> str:
    if isinstance(raw, list | dict):
        raise SchemaError(f'"{key}" must be text or a number.')
    return raw if isinstance(raw, str) else action_name(raw)
