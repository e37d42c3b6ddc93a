"""A crafted model file is refused, or else answers: it never crashes a server."""

from math import isclose, nan

import numpy as np
import pytest

from brain import plugins, replay
from brain.learners.trial import Trial, demonstration

COMPILED = ["knn", "tb", "weighted", "jaccard", "edit", "ib4", "sibl"]
"""Their kernels check no index, unless NUMBA_BOUNDSCHECK=1 is set and NUMBA_CACHE_DIR is empty."""
SCORING = [
    "auto",
    "majority",
    "bn",
    "naive-bayes",
    "indicator",
    "dbn",
    "dgbn",
    "state-machine",
    "mlp",
]
REFUSALS = ValueError, TypeError, LookupError, AttributeError, ArithmeticError


def damaged(data):
    """Copies of plain data with one part spoilt."""
    if isinstance(data, dict):
        for key in data.keys() - {"parameters"}:
            yield from ({**data, key: part} for part in damaged(data[key]))
    elif isinstance(data, list):
        yield from ([], data[1:], data * 2)
        if data:
            yield from ([part, *data[1:]] for part in damaged(data[0]))
    elif isinstance(data, np.ndarray):
        yield from (data[1:], data[..., :0], data[..., 1:], data[::-1], data.T, -data, data + 99)
        yield from (np.full(data.shape, value) for value in (0, nan, 1e300, 1e-300))
    else:
        yield from (None, -1, nan, "other", not data)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", COMPILED + SCORING)
def test_damaged_data_is_refused_or_answers(name):
    trial, unseen, refused = Trial(name), demonstration(100, steps=4), 0
    for data in damaged(dict(trial.model.to_data())):
        try:
            model = plugins.learner(name).load(trial.model.schema, data)
        except REFUSALS:
            refused += 1
            continue
        assert model.explain().lines
        for step, memory in replay(model, unseen):
            assert isclose(sum(model.weigh(memory, step.seen).probabilities.values()), 1)
            assert model.reason(memory, step.seen)
    assert refused
