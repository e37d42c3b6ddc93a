"""What an evaluation compares: each learner with each combination of the swept settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from math import prod

from brain import plugins
from brain.core.errors import SettingError
from brain.core.settings import fields_of, holds_many, setting_name

BASELINES = ("majority", "tree")
MOST_COMBINATIONS = 1000


@dataclass(frozen=True)
class Candidate:
    learner: str
    settings: Mapping[str, object] = field(default_factory=dict)
    baseline: bool = False

    @property
    def label(self) -> str:
        return " ".join([self.learner, *(f"{key}={value}" for key, value in self.settings.items())])


def candidates(learners: Sequence[str], settings: Mapping[str, object]) -> list[Candidate]:
    """A setting goes to every learner that has it, or to one if written `learner.key`."""
    names = [
        n for name in learners for n in (plugins.names("learner") if name == "all" else [name])
    ]
    swept = {name: _settings_of(name, settings) for name in names}
    for key, value in settings.items():
        if not any(_settings_of(name, {key: value}) for name in swept):
            offered = (f"{n}: {', '.join(_fields(n)) or 'none'}" for n in swept)
            raise SettingError(
                f"no chosen learner has a setting {key!r}. They have {'; '.join(offered):.300}."
            )
    return [candidate for name, values in swept.items() for candidate in _sweep(name, values)]


def baselines(beside: Sequence[Candidate]) -> list[Candidate]:
    """Always answering the commonest action, and a tree without memory."""
    return [Candidate(name, baseline=True) for name in BASELINES if Candidate(name) not in beside]


def _fields(learner: str) -> list[str]:
    return list(fields_of(plugins.load("learner", learner)))


def _settings_of(learner: str, settings: Mapping[str, object]) -> dict[str, list[object]]:
    own = {}
    for key, value in settings.items():
        name = setting_name(key.removeprefix(f"{learner}."))
        if name in _fields(learner):
            own[name] = _values(value, many=holds_many(plugins.load("learner", learner), name))
    return own


def _values(given: object, *, many: bool) -> list[object]:
    if isinstance(given, str) and not many:
        return [value.strip() for value in given.split(",")]
    return list(given) if isinstance(given, list | tuple | range) and not many else [given]


def _sweep(learner: str, swept: Mapping[str, list[object]]) -> list[Candidate]:
    combinations = prod(map(len, swept.values()))
    if not 0 < combinations <= MOST_COMBINATIONS:
        raise SettingError(
            f"the settings of {learner} make {combinations:,} combinations. "
            f"Sweep between 1 and {MOST_COMBINATIONS:,}."
        )
    found = []
    for values in product(*swept.values()):
        given = dict(zip(swept, values, strict=True))
        checked = plugins.learner(learner, given)
        found.append(Candidate(learner, {key: getattr(checked, key) for key in given}))
    return found
