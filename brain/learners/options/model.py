"""A model that scores each legal option from its description, the percept and the last action."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from functools import cached_property
from math import isnan

import numpy as np

from brain.core.action import Action
from brain.core.episode import Situation
from brain.core.errors import SchemaError
from brain.core.explanation import Explanation
from brain.core.model import Data, Model, legal_probabilities, likeliest
from brain.core.percept import Percept
from brain.core.policy import Decision
from brain.core.schema import Feature, Schema
from brain.learners.options.inputs import Rows
from brain.learners.options.scorer import Scorer
from brain.learners.parameters import Parameters


@dataclass(frozen=True)
class Influence:
    name: str
    share: float
    lean: float
    """From -1, where less is always preferred, to 1, where more is."""

    def __str__(self) -> str:
        lean = "" if abs(self.lean) < 0.5 else f": prefers {'more' if self.lean > 0 else 'less'}"
        return f"  {self.share:4.0%}  {self.name}{lean}"


@dataclass(frozen=True)
class Skill:
    """What was learned of one kind of step."""

    scorer: Scorer
    steps: int
    influences: Sequence[Influence]


class OptionsModel(Model[str | None]):
    """Its memory is the name of the last action."""

    def __init__(
        self,
        schema: Schema,
        skills: Sequence[Skill],
        taken: Mapping[str, int],
        parameters: Parameters | None,
    ) -> None:
        self.schema = schema
        self._skills = skills
        self._taken = dict(sorted(taken.items()))
        self._parameters = parameters
        self._scorers: dict[str | None, Scorer] = {}  # by option feature, or None if it has none
        for scorer in (skill.scorer for skill in skills):
            names = [each.name.strip().casefold() for each in scorer.inputs.option.features]
            for name in names or (None,):
                self._scorers[name] = scorer

    @cached_property
    def features(self) -> tuple[str, ...]:
        """Those that every kind of step has. A kind's own are asked for when it comes."""
        required = [skill.scorer.inputs.percept.required for skill in self._skills]
        return tuple(sorted(frozenset.intersection(*required))) if required else ()

    def begin(self, seed: int) -> None:
        return None

    def advance(self, memory: str | None, seen: Situation, taken: Action | None) -> str | None:
        return memory if taken is None else taken.name

    def weigh(self, memory: str | None, seen: Situation) -> Decision:
        scorer, options = self._scorer_for(seen)
        if scorer is None or len(options) == 1:
            probabilities = legal_probabilities(self._taken, seen)
        else:
            shares = scorer.probabilities(scorer.inputs.rows(seen.percept, options, memory))
            probabilities = dict(zip(options, shares.tolist(), strict=True))
        name = likeliest(probabilities)
        if self._parameters is None:
            return Decision(Action(name), probabilities)
        return Decision(
            self._parameters.action(name, self.schema.encode(seen.percept)), probabilities
        )

    def _scorer_for(self, seen: Situation) -> tuple[Scorer | None, Mapping[str, Percept]]:
        described = seen.options or {}
        for about in described.values():
            for name in about:
                if scorer := self._scorers.get(name.strip().casefold()):
                    return scorer, described
        observed = (k for about in described.values() for k, v in about.items() if v is not None)
        if (unknown := next(observed, None)) and len(described) > 1:
            self._refuse_misspelling(unknown, described)
        plain = self._scorers.get(None)
        names = seen.legal or (plain.inputs.names.values if plain else self.schema.action_names)
        return plain if unknown is None else None, {name: {} for name in names}

    def _refuse_misspelling(self, unknown: str, described: Mapping[str, Percept]) -> None:
        """Familiar actions under strange features are a mistake, and not a new kind of step."""
        for inputs in (skill.scorer.inputs for skill in self._skills):
            if inputs.option.required and not described.keys().isdisjoint(inputs.names.values):
                raise SchemaError(
                    f"the options have {unknown!r:.60} but none of the features that the model "
                    f"uses. Describe them by {', '.join(sorted(inputs.option.required)):.200}."
                )

    def reason(self, memory: str | None, seen: Situation) -> str:
        scorer, options = self._scorer_for(seen)
        shares = self.weigh(memory, seen).probabilities or {}
        best, *others = sorted(shares, key=lambda name: -shares[name])
        if not others:
            return f"{best} is the only choice."
        if scorer is None:
            return f"training showed no step like this one, and {best} is the commonest choice."
        rival, names = others[0], list(options)
        rows = scorer.inputs.rows(seen.percept, options, memory)[
            [names.index(best), names.index(rival)]
        ]
        moves = scorer.contrast(rows)
        columns = scorer.inputs.columns
        causes = [
            _compared(columns[at], rows[:, at]) for at in np.argsort(-moves)[:3] if moves[at] > 0
        ]
        because = f", for {'; '.join(causes)}" if causes else ""
        return f"{best} ({shares[best]:.0%}) over {rival} ({shares[rival]:.0%}){because}."

    def explain(self) -> Explanation:
        lines = ["It scores each legal option, and takes the best."]
        for skill in self._skills:
            inputs = skill.scorer.inputs
            common = sorted(inputs.names.values, key=lambda name: -self._taken.get(name, 0))
            lines += [
                "",
                f"Among {', '.join(common[:4])}{', ...' * (len(common) > 4)} "
                f"({skill.steps:,} choices, {len(inputs.option.features)} option features, "
                f"{skill.scorer}), what decides most:",
                *map(str, skill.influences),
            ]
        return Explanation(tuple(lines))

    def to_data(self) -> Data:
        return {
            "option_kinds": [
                {
                    **skill.scorer.to_data(),
                    "steps": skill.steps,
                    "influences": [astuple(each) for each in skill.influences],
                }
                for skill in self._skills
            ],
            "taken": self._taken,
            "parameters": None if self._parameters is None else self._parameters.to_data(),
        }

    @classmethod
    def from_data(cls, schema: Schema, data: Data) -> OptionsModel:
        skills = [
            Skill(
                Scorer.from_data(kind),
                int(kind["steps"]),
                [
                    Influence(str(n), float(share), float(lean))
                    for n, share, lean in kind["influences"]
                ],
            )
            for kind in data["option_kinds"]
        ]
        taken = {Action(name).name: int(count) for name, count in data["taken"].items()}
        if not taken or min(taken.values()) < 1 or not schema.actions:
            raise ValueError("the model has no actions")
        stored = data["parameters"]
        return cls(
            schema, skills, taken, None if stored is None else Parameters.from_data(schema, stored)
        )


def _compared(feature: Feature, pair: Rows) -> str:
    def shown(value: float) -> str:
        if isnan(value):
            return "not observed"
        if feature.kind == "category":
            return feature.values[int(value)] if value >= 0 else "new"
        return f"{value:.4g}"

    ours, theirs = map(shown, pair.tolist())
    return f"{feature.name} {ours}" + ("" if ours == theirs else f" against {theirs}")
