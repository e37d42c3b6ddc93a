"""Variants: an action with one formula for each parameter, such as `turn 40`."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import isfinite
from typing import Any

from brain.core.action import Action
from brain.core.schema import Schema
from brain.learners.parameters.formula import Formula, Linear, formula_from_data
from brain.learners.rules.condition import Row, finite
from brain.learners.rules.wording import Words


@dataclass(frozen=True, eq=False)
class Variant:
    name: str
    formulas: Mapping[str, Formula]
    typical: Mapping[str, float]
    """Each parameter's median, which stands in where its formula cannot be worked out."""

    def columns(self) -> set[int]:
        return {column for formula in self.formulas.values() for column in formula.columns()}

    @cached_property
    def _inputs(self) -> set[int]:
        lines = [formula for formula in self.formulas.values() if isinstance(formula, Linear)]
        return {column for line in lines for column in line.columns()}

    @cached_property
    def _constant(self) -> Action | None:
        if self.columns():
            return None
        return Action(self.name, {key: each.value([]) for key, each in self.formulas.items()})

    def action(self, row: Row) -> Action | None:
        """None where a formula's input is not observed."""
        if self._constant is not None:
            return self._constant
        params = {}
        for key, formula in self.formulas.items():
            params[key] = value = formula.value(row)
            if not isfinite(value):
                return None
        return Action.trusted(self.name, params)

    def applies(self, row: Row) -> bool:
        """Whether its formulas' inputs are observed."""
        return not self._inputs or all(row[column] == row[column] for column in self._inputs)

    def blind_action(self, row: Row) -> Action:
        """`action`, for when there is no other choice."""
        if self._constant is not None:
            return self._constant
        values = {key: formula.value(row) for key, formula in self.formulas.items()}
        params = {key: v if isfinite(v) else self.typical[key] for key, v in values.items()}
        return Action.trusted(self.name, params)

    def describe(self, words: Words) -> str:
        params = ", ".join(f"{key} = {each.describe(words)}" for key, each in self.formulas.items())
        return f"{self.name}({params})" if params else self.name

    def to_data(self) -> dict[str, Any]:
        formulas = {key: formula.to_data() for key, formula in self.formulas.items()}
        return {"action": self.name, "formulas": formulas, "typical": dict(self.typical)}

    @classmethod
    def from_data(cls, schema: Schema, data: Any) -> Variant:
        formulas = {key: formula_from_data(each) for key, each in data["formulas"].items()}
        if not set(formulas) <= set(schema.actions[data["action"]]):
            raise ValueError("a formula is for a parameter that its action lacks")
        return cls(data["action"], formulas, {k: finite(data["typical"][k]) for k in formulas})
