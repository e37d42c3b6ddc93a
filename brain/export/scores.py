"""Scoring each option, as code. Follows `Scorers.shares`."""

from math import nan

from brain.core.schema import Feature
from brain.export import estimators
from brain.export.expressions import Expressions
from brain.export.printer import Branch, Lines
from brain.learners.auto.options.inputs import Fields
from brain.learners.auto.options.scores import Scorer, Scorers
from brain.learners.auto.program import OptionScores
from brain.ml.ensemble import Boosted

_NO_KIND = -1


class Scores:
    """For each kind of step, a row of numbers for each option, and the best row wins."""

    def __init__(self, scores: OptionScores, code: Expressions) -> None:
        assert isinstance(scores, Scorers)
        self.kinds, self.code, self.out = scores.kinds, code, code.out
        bare = (at for at, kind in enumerate(self.kinds) if not kind.inputs.option.features)
        self._plain = max(bare, default=_NO_KIND)
        self.remember: Lines = []
        """Statements for after the decision."""

    @property
    def usual_actions(self) -> tuple[str, ...]:
        """Those that are scored where the game names none."""
        return () if self._plain == _NO_KIND else self.kinds[self._plain].inputs.names.values

    def decide(self, otherwise: Lines) -> Lines:
        out = self.out
        places = {
            out.text(feature.name): str(at)
            for at, kind in enumerate(self.kinds)
            for feature in kind.inputs.option.features
        }
        features = out.constant("option features", out.listed(out.texts, places))
        kinds = out.constant("their kinds", self.code.vector(places.values()))
        lines = out.declare("offered", out.call("described", "options", "legal"))
        lines += out.declare(
            "kind", out.call("kind_of", "offered", features, kinds, str(self._plain))
        )
        branches: list[Branch] = [
            (f"kind {out.equal} {at}", self._choose(kind)) for at, kind in enumerate(self.kinds)
        ]
        return lines + out.branches([*branches, (None, otherwise)])

    def _choose(self, kind: Scorer) -> Lines:
        out, code, inputs = self.out, self.code, kind.inputs
        situation, rows = out.name("situation"), out.name("rows")
        sensed = [self._read(inputs.percept, each) for each in inputs.percept.features]
        remembered = [code.columns[at] for at in inputs.registers]
        lines = out.declare(situation, out.call("singles", code.vector(sensed + remembered)))
        lines += out.declare(rows, self._rows(kind, situation))
        own = code.places("row", len(inputs.columns))
        step, terms = code.places(situation, len(sensed + remembered)), []
        for each in kind.networks:
            network, shared = each.network, out.name("shared")
            first, *later = network.head
            signal = estimators.encoded(each.step, step, code)
            for layer in network.trunk:
                signal = estimators.weighed(layer, signal, "situation", code)
                signal = out.call(f"{network.activation}_units", signal)
            lines += out.declare(shared, estimators.weighed(first, signal, "situation", code))
            assert network.options is not None
            signal = estimators.encoded(each.own, own, code)
            signal = out.call(
                "plus", shared, estimators.weighed(network.options, signal, "option", code)
            )
            for layer in later:
                signal = out.call(f"{network.activation}_units", signal)
                signal = estimators.weighed(layer, signal, "option", code)
            terms.append(signal)
        if kind.trees is not None:
            terms.append(estimators.forest(Boosted(own, kind.trees), "option", code))
        score = out.function.format("row", " + ".join(f"{each}[0]" for each in terms))
        return lines + out.assign("action", out.call("highest", "legal", rows, score))

    def _read(self, fields: Fields, feature: Feature) -> str:
        out, name = self.out, feature.name
        required = name in fields.required
        given = out.sensed(name) if required else out.get.format("percept", out.text(name))
        return self.code.encoded(feature, given)

    def _rows(self, kind: Scorer, situation: str) -> str:
        """In the order of `Inputs.columns`."""
        out, code, inputs = self.out, self.code, kind.inputs
        given = ((x, out.get.format("item", out.text(x.name))) for x in inputs.option.features)
        features = out.function.format("item", code.vector(code.encoded(*each) for each in given))
        names, last = code.levels("option names", inputs.names.values), code.vector([])
        if inputs.own_columns[-1] != inputs.names:  # it ends with the last action
            out.fields.append((field := out.name("last option"), out.number(nan), ""))
            last = code.vector([out.member.format(field)])
            taken = out.call("category", out.action_name, names)
            self.remember += out.assign(out.member.format(field), taken)
        compares = inputs.own_columns[len(inputs.option.features)] != inputs.names
        compared = code.vector(map(str, inputs.numbers if compares else ()))
        return out.call("rows_of", "legal", "offered", features, compared, names, last, situation)
