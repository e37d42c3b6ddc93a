"""The weighted similarity (Gunaratne 2018, 5.2.4, equation 5.6), with the vote of `knn`.

Runs compare in order, and the element t places back weighs 1 + omega * e^-t. Our departures:

- Only the newest n elements count, where the thesis takes whole runs, whose cost grows for ever.
- The sum is divided by the weights, not by the run's length. No ranking or vote changes, and a
  similarity stays within 0 and 1.
"""

from dataclasses import dataclass

import numpy as np

from brain.core.settings import setting
from brain.learners.cases.learner import run_length
from brain.learners.cases.ordered import Ordered
from brain.ml.arrays import Floats


@dataclass(frozen=True)
class Weighted(Ordered):
    suits = "An expert led by its latest steps, and a little by earlier ones."

    n: int = run_length(21)
    omega: float = setting(10.0, "The extra weight of the newest element.", at_least=0, at_most=1e9)

    def importance(self) -> Floats:
        return 1 + self.omega * np.exp(-np.arange(self.n, dtype=np.float64))

    @property
    def method(self) -> str:
        return (
            f"The {self.k} cases whose newest {self.n} elements match best vote; "
            f"the element t places back weighs 1 + {self.omega:g} e^-t."
        )
