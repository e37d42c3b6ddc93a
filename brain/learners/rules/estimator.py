"""Estimators: a network, boosted trees, or the mean of both."""

from dataclasses import dataclass
from typing import Any

from brain.learners.rules.boosted import Boosted
from brain.learners.rules.condition import Row
from brain.learners.rules.network import Network

type Part = Network | Boosted
_KINDS: dict[str, type[Part]] = {"network": Network, "boosted": Boosted}


@dataclass(frozen=True, eq=False)
class Estimator:
    parts: tuple[Part, ...]

    def __str__(self) -> str:
        return " with ".join(
            "a small network" if isinstance(part, Network) else "a forest of boosted trees"
            for part in self.parts
        )

    def columns(self) -> set[int]:
        return {column for part in self.parts for column in part.columns()}

    def outputs(self, row: Row) -> list[float]:
        if len(self.parts) == 1:
            return self.parts[0].outputs(row)
        opinions = zip(*(part.outputs(row) for part in self.parts), strict=True)
        return [sum(each) / len(each) for each in opinions]

    def to_data(self) -> list[Any]:
        return [part.to_data() for part in self.parts]

    @classmethod
    def from_data(cls, data: Any, outputs: int) -> Estimator:
        if not data:
            raise ValueError("an estimator has no parts")
        return cls(tuple(_KINDS[part["kind"]].from_data(part, outputs) for part in data))
