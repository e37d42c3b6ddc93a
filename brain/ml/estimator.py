"""What a program needs of an estimator, so that a program without one needs no numpy."""

from brain.core.stored import Deferred
from brain.ml.condition import Row


class Estimator(Deferred):
    __slots__ = ()
    home = "brain.ml.ensemble:Ensemble"

    def check(self, outputs: int) -> None:
        """Raise `ValueError` unless it gives so many finite outputs."""
        raise NotImplementedError

    def columns(self) -> set[int]:
        raise NotImplementedError

    def outputs(self, row: Row) -> list[float]:
        """One number, or the probabilities of two or more labels."""
        raise NotImplementedError
