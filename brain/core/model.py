"""Learners, and the models that they return."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from brain.core.action import Action
from brain.core.episode import Episode, Meta, Situation
from brain.core.errors import SchemaError
from brain.core.explanation import Explanation
from brain.core.policy import Decision
from brain.core.schema import Schema
from brain.core.stored import Data


@dataclass(frozen=True)
class Origin:
    """Where a model came from. `train` and `load` fill it in."""

    learner: str = ""
    settings: Data = field(default_factory=dict)
    meta: Meta = field(default_factory=dict)
    """What the metas of its episodes agree on."""
    checksum: str = ""
    """Of the file that it was loaded from."""
    fingerprints: tuple[bytes, ...] = ()
    """Of the episodes that it was trained on, or of a sample where they were very many."""


class Model[Memory](ABC):
    """A learned policy that can be saved as plain data."""

    schema: Schema
    origin: Origin = Origin()

    @property
    def features(self) -> tuple[str, ...]:
        """The features that it uses, each of which a live percept must have."""
        return self.schema.required(range(len(self.schema.features)))

    @abstractmethod
    def begin(self, seed: int) -> Memory: ...

    @abstractmethod
    def advance(self, memory: Memory, seen: Situation, taken: Action | None) -> Memory: ...

    @abstractmethod
    def weigh(self, memory: Memory, seen: Situation) -> Decision:
        """The likeliest legal action, with the probabilities. Evaluation scores this."""

    def choose(self, memory: Memory, seen: Situation) -> Decision:
        """What to play. A model overrides this to sample, or to skip the probabilities."""
        return self.weigh(memory, seen)

    @abstractmethod
    def reason(self, memory: Memory, seen: Situation) -> str:
        """Why it decides as it does here: the rule, the nearest cases or the probabilities."""

    def remembered(self, memory: Memory, seen: Situation) -> Mapping[str, str]:
        """What it remembers or works out here, by the names that its explanation uses."""
        return {}

    @abstractmethod
    def explain(self) -> Explanation: ...

    @abstractmethod
    def to_data(self) -> Data:
        """All that its learner's `load` needs, besides the schema and the settings."""


type AnyModel = Model[Any]


class Learner(ABC):
    """A frozen dataclass whose fields are its settings, each made with `setting`."""

    suits: ClassVar[str]
    """The kind of expert to pick it for, in one line."""

    @abstractmethod
    def fit(self, episodes: Sequence[Episode], *, seed: int) -> AnyModel: ...

    @abstractmethod
    def load(self, schema: Schema, data: Data) -> AnyModel:
        """The model that gave `data`. Raise `ValueError` if the data could not be one."""


def legal_probabilities(scores: Mapping[str, float], seen: Situation) -> dict[str, float]:
    """Scores of zero or more, as shares over the legal actions; even where none has a score."""
    names = tuple(scores) if seen.legal is None else seen.legal
    total = sum(scores.get(name, 0.0) for name in names)
    if not total > 0:
        _require_same_spelling(scores, names)
        return dict.fromkeys(names, 1 / len(names))
    return {name: scores.get(name, 0.0) / total for name in names}


def _require_same_spelling(known: Collection[str], legal: Collection[str]) -> None:
    """Otherwise the model would choose blindly. Single letters, such as K and k, may differ."""
    ours = {name.casefold(): name for name in known if len(name) > 1}
    meant = {name: ours[name.casefold()] for name in legal if name.casefold() in ours}
    if meant and not any(name in known for name in legal):
        given, name = next(iter(meant.items()))
        raise SchemaError(
            f"legal has {given!r:.60}, which the model spells {name!r:.60}. Use that."
        )


def likeliest(probabilities: Mapping[str, float]) -> str:
    """The first of the most probable names."""
    return max(probabilities, key=probabilities.__getitem__)
