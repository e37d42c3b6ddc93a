"""What a live situation must be like for a model to decide on it."""

import logging
from collections.abc import Sequence
from types import NoneType

from brain.core.episode import MASK_GIVEN, Situation
from brain.core.errors import SchemaError
from brain.core.percept import Percept, Value
from brain.core.schema import UNSEEN, Feature, Schema, with_features
from brain.support.phrases import some_of

MOST_WORDS_LOGGED = 25

_TYPES: dict[str, set[type]] = {
    "number": {float, int, NoneType},
    "flag": {bool, NoneType},
    "category": {NoneType},
}

log = logging.getLogger(__name__)


class MisfitError(SchemaError):
    """The situation is at fault, and the policy was not asked."""


class Intake:
    """Every feature that is used must be there, with a value of the kind that training showed."""

    def __init__(self, used: Sequence[str], schema: Schema | None) -> None:
        self._used = used
        self._schema = schema
        known = {feature.name: feature for feature in schema.features} if schema else {}
        self._features = [known[name] for name in used if name in known]
        self._usual: list[tuple[str, set[type], set[str]]] = [
            (name, _TYPES[known[name].kind], set(known[name].values))
            if name in known
            else (name, {float, int, bool, str, NoneType}, set())
            for name in used
        ]
        self._logged: set[tuple[str, Value]] = set()

    def admit(self, seen: Situation) -> tuple[Situation, Percept | None]:
        """The situation in the model's spelling, and the words in it that training never showed."""
        if seen.legal and not seen.options and self._schema:
            self._refuse_mask(seen.legal, self._schema)
        percept = seen.percept
        for name, types, words in self._usual:
            value = percept.get(name, ...)
            if type(value) not in types and value not in words:
                return self._admit_unusual(seen)
        return seen, None

    def _admit_unusual(self, seen: Situation) -> tuple[Situation, Percept | None]:
        try:
            percept = with_features(seen.percept, self._used)
        except SchemaError as error:
            raise MisfitError(str(error)) from None
        unseen = {}
        for feature in self._features:
            value = percept[feature.name]
            if not feature.admits(value):
                raise _wrong_kind(feature, value)
            if feature.kind == "category" and feature.encode(value) == UNSEEN:
                unseen[feature.name] = value
        for word in unseen.items() - self._logged:
            if len(self._logged) < MOST_WORDS_LOGGED:
                self._logged.add(word)
                log.warning("%.60r is %.60r, which training never showed.", *word)
        return Situation(percept, seen.legal, seen.options), unseen or None

    @staticmethod
    def _refuse_mask(legal: tuple[str, ...], schema: Schema) -> None:
        """`[0, 1]` could be two names, but not for a model that has neither."""
        if legal in (("0", "1"), ("1", "0")) and schema.actions.keys().isdisjoint(legal):
            raise MisfitError(MASK_GIVEN)


def _wrong_kind(feature: Feature, value: Value) -> MisfitError:
    kinds = {"number": "a number", "flag": "true or false"}
    wanted = kinds.get(feature.kind, f"one of {some_of(feature.values)}")
    return MisfitError(
        f"{feature.name!r} is {value!r:.40}, and the model learned it as {wanted}. "
        "Send that, or null if it is not observed."
    )
