"""The named features and actions that a model was trained on."""

import logging
import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from functools import cached_property, lru_cache
from math import isfinite, nan
from typing import Literal

from brain.core.errors import SchemaError
from brain.core.percept import Percept, Value
from brain.core.stored import Stored
from brain.support.phrases import some_of

UNSEEN = -1.0
"""The code of a category that training never showed."""

_WORD_BREAK = re.compile(r"[\s_-]+")
_FLAGS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}

log = logging.getLogger(__name__)


def as_number(value: Value) -> float:
    """A value as a number, or NaN. A file's `TRUE` and `"2"` equal a live client's True and 2."""
    if value is None:
        return nan
    if not isinstance(value, str):
        return float(value)
    try:
        number = float(value)
    except ValueError:
        return _FLAGS.get(value.strip().casefold(), nan)
    return number if isfinite(number) else nan


def loose_name(name: str) -> str:
    """What a spreadsheet's `Ball Distance` and a live client's `ball_distance` share."""
    return _WORD_BREAK.sub("_", name.strip().casefold())


def category_key(value: Value) -> str:
    """What all spellings of one category share."""
    text = str(value).strip().casefold()
    if text in _FLAGS:
        return "true" if _FLAGS[text] else "false"
    return text.removesuffix(".0") if isfinite(as_number(value)) else text


class Feature(Stored, frozen=True, array_like=True):
    name: str
    kind: Literal["number", "flag", "category"] = "number"
    values: tuple[str, ...] = ()
    """A category's values. Each one's code is its place here."""
    optional: bool = False
    """It belongs to an item of a list that varies, so a percept may lack it."""

    @cached_property
    def _codes(self) -> dict[str, float]:
        codes = {category_key(value): float(code) for code, value in enumerate(self.values)}
        # A letter case that training told apart stays apart.
        return codes | {value: float(code) for code, value in enumerate(self.values)}

    def encode(self, value: Value) -> float:
        """The number itself, 0 or 1 for a flag, a category's code, or NaN for not observed."""
        if self.kind != "category" or value is None:
            number = as_number(value)
            if number != number and value:
                _warn_of_text(self.name)
            return number
        code = self._codes.get(str(value))
        return self._codes.get(category_key(value), UNSEEN) if code is None else code

    def admits(self, value: Value) -> bool:
        """Whether a value is of a kind that training showed. As numbers, flags are 0 and 1."""
        if value is None or value == "":
            return True
        match self.kind:
            case "number":
                return isfinite(as_number(value))
            case "flag":
                return as_number(value) in (0, 1)
            case "category":
                return _kind_of(value) in self._kinds or self.encode(value) != UNSEEN

    @cached_property
    def _kinds(self) -> set[str]:
        return set(map(_kind_of, self.values))


def _kind_of(value: Value) -> str:
    if category_key(value) in ("true", "false"):
        return "flag"
    return "number" if isfinite(as_number(value)) else "word"


@lru_cache(maxsize=1024)  # so that each is told of once
def _warn_of_text(feature: str) -> None:
    log.warning("%.60r has text among its numbers, which counts as not observed.", feature)


class Schema(Stored, frozen=True):
    features: tuple[Feature, ...]
    actions: Mapping[str, tuple[str, ...]]
    """Each action's parameter names. An action's code is its place here."""
    params: tuple[Feature, ...] = ()
    """The parameters that are flags or text. The others are numbers."""

    @cached_property
    def feature_names(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.features)

    @cached_property
    def action_names(self) -> tuple[str, ...]:
        return tuple(self.actions)

    @cached_property
    def action_codes(self) -> Mapping[str, int]:
        return {name: code for code, name in enumerate(self.actions)}

    @cached_property
    def param_kinds(self) -> Mapping[str, Feature]:
        numbers = {key: Feature(key) for keys in self.actions.values() for key in keys}
        return numbers | {each.name: each for each in self.params}

    def required(self, places: Iterable[int]) -> tuple[str, ...]:
        """The names that a percept must have, for a model that reads these features."""
        features = (self.features[place] for place in sorted(set(places)))
        return tuple(feature.name for feature in features if not feature.optional)

    def encode(self, percept: Percept) -> list[float]:
        """One number for each feature, as in a row of `Dataset.values`."""
        return [feature.encode(percept.get(feature.name)) for feature in self.features]


def with_features(
    percept: Percept, needed: Iterable[str], *, required: bool = True, what: str = "the percept"
) -> Percept:
    """The percept with every needed feature as a key, or an error: a misspelling must not blind.

    Letter case and spacing are forgiven, and `{"ball": None}` hides all of `ball.*`.
    A trace may leave out what is not observed, so there the keys are not `required`.
    """
    missing = [name for name in needed if name not in percept]
    if not missing:
        return percept
    loosely = {loose_name(name): value for name, value in percept.items()}
    completed = dict(percept)
    for name in missing:
        key = loose_name(name)
        parents = (key[:at] for at, letter in enumerate(key) if letter == ".")
        given = key in loosely or any(loosely.get(parent, 0) is None for parent in parents)
        if required and not given:
            similar = get_close_matches(name, list(percept)[:500], n=1)
            hint = f" (it has {similar[0]!r:.80})" if similar else ""
            others = [each for each in missing if each != name and loose_name(each) not in loosely]
            more = f" It also lacks {some_of(others)}." if others else ""
            raise SchemaError(
                f"{what} has no {name!r}{hint}, which the model uses.{more} "
                "Send it, as null if it is not observed."
            )
        completed[name] = loosely.get(key)
    return completed
