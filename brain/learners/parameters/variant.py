"""Variants: an action with one formula for each parameter, such as `turn 40`."""

from functools import cached_property
from math import isfinite

from brain.core.action import Action, Param, shown
from brain.core.schema import Feature, Schema
from brain.core.stored import Finite, Stored, require
from brain.learners.words import Words
from brain.ml.condition import Row
from brain.ml.estimator import Estimator
from brain.ml.linear import Linear


class Estimate(Stored, frozen=True, eq=False, tag="estimate"):
    """For a parameter that follows no formula."""

    estimator: Estimator
    low: Finite
    high: Finite

    def __post_init__(self) -> None:
        self.estimator.check(outputs=1)

    def columns(self) -> set[int]:
        return self.estimator.columns()

    def value(self, row: Row) -> float:
        return max(self.low, min(self.high, self.estimator.outputs(row)[0]))


type Formula = Linear | Estimate


class Variant(Stored, frozen=True, eq=False, tag="action"):
    name: str
    formulas: dict[str, Formula]
    typical: dict[str, Finite]
    """Each parameter's median, which stands in where its formula cannot be worked out."""
    fixed: dict[str, bool | str] = {}  # noqa: RUF012 (msgspec copies it)
    """The parameters that are flags or text."""

    def check(self, schema: Schema) -> None:
        known = self.formulas.keys() <= self.typical.keys() & schema.actions[self.name]
        known &= self.fixed.keys() <= set(schema.actions[self.name])
        require(known, "a formula is for a parameter that its action lacks")

    def in_kinds(self, schema: Schema) -> Variant:
        """With flags and text in place of the codes that they were learned as."""
        coded = [kind for kind in schema.params if kind.name in self.formulas]
        fixed = {kind.name: decoded(kind, self.typical[kind.name]) for kind in coded}
        formulas = {key: each for key, each in self.formulas.items() if key not in fixed}
        return self.but(formulas=formulas, fixed=fixed)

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
        return Action(
            self.name, {k: each.value([]) for k, each in self.formulas.items()} | self.fixed
        )

    def action(self, row: Row) -> Action | None:
        """None where a formula's input is not observed."""
        if self._constant is not None:
            return self._constant
        params: dict[str, Param] = {**self.fixed}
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
        return Action.trusted(self.name, {**params, **self.fixed})

    def describe(self, words: Words) -> str:
        def said(formula: Formula) -> str:
            if isinstance(formula, Linear):
                return words.linear(formula)
            return f"an estimate from {words.columns(formula.columns())}"

        parts = {key: said(each) for key, each in self.formulas.items()}
        parts |= {key: shown(value) for key, value in self.fixed.items()}
        params = ", ".join(f"{key} = {text}" for key, text in parts.items())
        return f"{self.name}({params})" if params else self.name


def decoded(kind: Feature, code: float) -> bool | str:
    return code > 0.5 if kind.kind == "flag" else kind.values[max(0, int(code))]
