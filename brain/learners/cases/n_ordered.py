"""The n-ordered similarity (Gunaratne 2018, 5.2.2, equation 5.1), with the vote of `knn`.

Two runs are as similar as the mean of their n newest elements, compared in order. An element that
a case's run is too short to have counts 0. The sum in equation 5.1 has n + 1 terms as printed;
we take n, as Table 5.4 does. That table compares whole percepts: `whole_percepts=true`.
"""

from dataclasses import dataclass

import numpy as np

from brain.learners.cases.ordered import Ordered
from brain.ml.arrays import Floats


@dataclass(frozen=True)
class NOrdered(Ordered):
    suits = "An expert that follows a sequence, or whose last few steps all matter."

    def importance(self) -> Floats:
        return np.ones(self.n)

    @property
    def method(self) -> str:
        return f"The {self.k} cases whose newest {self.n} elements match best, in order, vote."
