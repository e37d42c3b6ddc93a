import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain import Action, SchemaError, Situation, flatten
from brain.core.percept import MAX_FEATURES
from brain.core.schema import with_features

scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4)
anything = st.recursive(
    scalars | st.binary(max_size=2),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=12,
)


def test_nested_values_get_dotted_names():
    raw = {"ball": {"at": np.array([1.5, np.nan])}, "seen": np.bool_(True), "mates": []}
    assert flatten(raw) == {"ball.at.0": 1.5, "ball.at.1": None, "seen": True, "mates": None}


@given(anything)
def test_anything_is_flattened_for_good_or_refused(raw):
    try:
        flat = flatten(raw)
    except SchemaError:
        return
    assert flatten(flat) == flat
    assert all(math.isfinite(value) for value in flat.values() if isinstance(value, float))


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        ({"a.b": 1, "a": {"b": 2}}, "twice"),
        ({"far": math.inf}, "'far' in the percept is infinite"),
        ({"blob": b"x"}, "bytes"),
        ("ball", "must be a map"),
        ({"wide": [0] * (MAX_FEATURES + 1)}, "more than 50,000"),
    ],
)
def test_a_bad_percept_names_its_cause(raw, cause):
    with pytest.raises(SchemaError, match=cause):
        flatten(raw)


def test_a_caller_may_reuse_its_percept():
    raw = {"x": 1}
    seen = Situation.of(raw)
    raw["x"] = 2
    assert seen.percept == {"x": 1}


def test_one_action_has_one_name():
    assert {Action(name).name for name in (1, 1.0, "1", " 1.0 ", np.int64(1))} == {"1"}


def test_parameters_keep_their_kind():
    given = {"power": 3, "fire": True, "weapon": "bow", "target": None}
    params = Action("act", given).params
    assert params == {"power": 3, "fire": True, "weapon": "bow"}
    assert list(map(type, params.values())) == [float, bool, str]


@pytest.mark.parametrize(
    "params", [{"power": float("nan")}, {"power": float("inf")}, {"power": b"9"}]
)
def test_parameters_are_finite_numbers(params):
    with pytest.raises(SchemaError, match="power"):
        Action("kick", params)


def test_options_are_narrowed_to_what_is_legal():
    seen = Situation.of({}, legal=[1.0], options={1: {"cost": [3]}, 2: {}})
    assert (seen.legal, seen.options) == (("1",), {"1": {"cost.0": 3}})
    with pytest.raises(SchemaError, match="no action is legal"):
        Situation.of({}, legal=[])


def test_a_misspelt_feature_is_an_error_but_letter_case_is_not():
    assert with_features({" Sonar": 2}, ["sonar"])["sonar"] == 2
    assert with_features({"ball": None}, ["ball.distance"])["ball.distance"] is None
    with pytest.raises(SchemaError, match=r"no 'sonar' \(it has 'soner'\)"):
        with_features({"soner": 2}, ["sonar"])
