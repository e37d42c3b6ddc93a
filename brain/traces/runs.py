"""Lines of a trace, gathered into episodes. One run's lines may lie in several files."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from brain.core.action import Action, action_name
from brain.core.episode import Episode, Situation, Step
from brain.core.errors import SchemaError
from brain.core.percept import flatten
from brain.support.phrases import counted
from brain.traces.line import FORMAT_VERSION, turn_from

log = logging.getLogger(__name__)

_MOST_NAMESAKES = 100  # or a file whose episodes all have one run would take quadratic time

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
    """Empty where lines have no `run` and `step`."""
    recorded: bool
    """Whether we wrote it, in which case it is exact and its steps count from 0."""
    steps: dict[int, Step] = field(default_factory=dict)
    order: dict[int, int] = field(default_factory=dict)
    """Where lines have a `step` but no `run`, that of each."""
    taken: dict[int, Action | None] = field(default_factory=dict)
    meta: dict[str, object] = field(default_factory=dict)
    group: str | None = None

    def add(self, line: Mapping[str, Any], number: int) -> None:
        if line.keys() <= _PLAIN_KEYS:
            self.steps[number] = _plain_step(line)
            return
        self._take_note(line, number)
        if not _is_end(line):
            self.steps[number] = _step_from(line)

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
        """Runs of one id are one episode unless they differ in a step, or in name within a file."""
        return (self.name == earlier.name or self.source != earlier.source) and all(
            _as_written(earlier.steps[number]) == _as_written(step)
            for number, step in self.steps.items()
            if number in earlier.steps and not self._takes_again(number, earlier)
        )

    def _takes_again(self, number: int, earlier: Run) -> bool:
        """A client that never got a step's answer may send another step in its place."""
        is_last = number - 1 in earlier.steps and number + 1 not in earlier.steps
        return self.recorded and is_last and number - 1 not in self.steps

    def absorb(self, later: Run) -> None:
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
            if len(set(self.order.values())) == len(self.steps) == len(self.order):
                stretch.sort(key=lambda number: self.order.get(number, number))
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
        self.found: list[Run] = []
        self._open: dict[tuple[str, str], Run] = {}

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
        number = line.get("step")
        if type(run) is not str or type(number) is not int:
            run = ""
        found = self._open.get((run, name))
        # A step's number comes again after a crash, or where the next episode begins.
        if found is None or (run and number in found.steps and not _is_end(line)):
            found = self._open[run, name] = Run(self.source, name, run, type(version) is int)
            self.found.append(found)
        if not run and type(number) is int:
            found.order[len(found.steps)] = number
        found.add(line, line["step"] if run else len(found.steps))


def joined(runs: Iterable[Run]) -> Iterator[Episode]:
    whole: list[Run] = []
    by_id: dict[str, list[Run]] = {}
    repeats = 0
    for run in runs:
        namesakes = by_id.setdefault(run.id, []) if run.id else []
        earlier = next(filter(run.continues, reversed(namesakes[-_MOST_NAMESAKES:])), None)
        if earlier is None:
            namesakes.append(run)
            whole.append(run)
        else:
            repeats += len(earlier.steps.keys() & run.steps.keys())
            earlier.absorb(run)
    if repeats:
        log.info("Left out %s, as the same step of the same run.", counted(repeats, "repeat"))
    gaps: list[str] = []
    for run in whole:
        yield from run.episodes(gaps)
    if gaps:
        log.warning(
            "%s, so what follows is an episode of its own%s. "
            "If another file has them, name it too.",
            *(gaps[0], f" ({len(gaps):,} gaps in all)" * (len(gaps) > 1)),
        )


def _is_end(line: Mapping[str, Any]) -> bool:
    return line.get("end") is True and "percept" not in line


def _as_written(step: Step) -> tuple[object, ...]:
    """What a step shares with its converted copy, in which `taken` has been applied."""
    return step.seen, step.by, step.expert, step.intended or step.action


def _step_from(line: Mapping[str, Any]) -> Step:
    turn, intended = turn_from(line), _action_or_none(line.get("intended"))
    return Step(
        turn.seen, _action(line), _actor(line), turn.expert, intended, turn.tags, turn.scene
    )


def _plain_step(line: Mapping[str, Any]) -> Step:
    """`_step_from` at twice the speed, for the keys that most lines keep to."""
    if "percept" not in line:
        return _step_from(line)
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
    return None if name is None else Action(name, params)


_bare_action = lru_cache(maxsize=4096)(Action)


def _action_or_none(raw: object) -> Action | None:
    return None if raw is None else Action.of(raw)


def _label(raw: object, key: str) -> str:
    if isinstance(raw, list | dict):
        raise SchemaError(f'"{key}" must be text or a number.')
    return raw if isinstance(raw, str) else action_name(raw)
