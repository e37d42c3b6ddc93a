"""Ways to act. In exported code, a variant is its action, its parameters and their usual values."""

from collections.abc import Sequence

from brain.core.action import shown
from brain.export.estimators import outputs
from brain.export.expressions import Expressions
from brain.export.printer import Lines
from brain.learners.auto.program import PickedOption
from brain.learners.parameters.variant import Formula, Variant
from brain.ml.linear import Linear


class Ways(dict[int, str]):
    """The name of each label's way. Only those that are asked for are declared."""

    def __init__(self, variants: Sequence[Variant | PickedOption], code: Expressions) -> None:
        self._variants, self._code, self._out = variants, code, code.out
        self.lines: Lines = []

    def __missing__(self, label: int) -> str:
        out, code, variant = self._out, self._code, self._variants[label]
        params, usual = dict[str, str](), dict[str, str]()
        if isinstance(variant, PickedOption):
            title = f"take {code.words.names[variant.column]}"
            action = out.call("option_at", "legal", code.columns[variant.column])
        else:
            title, action = self._title(variant), out.text(variant.name)
            for key, formula in variant.formulas.items():
                params[key] = self._formula(key, formula)
                if isinstance(formula, Linear) and formula.terms:
                    usual[key] = out.number(variant.typical[key])
            params |= {key: out.literal(value) for key, value in variant.fixed.items()}
        self[label] = name = out.name(title)
        parts = action, out.map_of(params), out.map_of(usual)
        self.lines += out.declare(name, out.listed(out.group, parts))
        return name

    def _title(self, variant: Variant) -> str:
        """Its action, and the first parameter that tells it from that action's other variants."""
        others = [x for x in self._variants if isinstance(x, Variant) and x.name == variant.name]
        action = variant.name if len(others) < len(self._variants) else ""
        for key, value in variant.fixed.items():
            if any(each.fixed.get(key) != value for each in others):
                return f"{action} {key} {shown(value)}"
        for key, line in variant.formulas.items():
            if isinstance(line, Linear) and any(x.formulas.get(key) != line for x in others):
                constant = f"{line.offset:.3g}".replace("-", "minus ")
                said = self._code.words.columns(line.columns()) if line.terms else constant
                return f"{action or key} {said}"
        return variant.name

    def _formula(self, key: str, formula: Formula) -> str:
        if isinstance(formula, Linear):
            return self._code.value(formula)
        out, estimate = self._out, outputs(formula.estimator, key, 1, self._code)
        limited = out.call("min", out.number(formula.high), f"{estimate}[0]")
        return out.call("max", out.number(formula.low), limited)
