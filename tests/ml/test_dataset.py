import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain import Action, Dataset, Episode, Situation, Step, TraceError
from brain.core.columns import ColumnSteps

values = st.none() | st.booleans() | st.sampled_from([0, 1, 2.5, "1", "red", "Red", "TRUE"])
percepts = st.dictionaries(st.sampled_from("abc"), values)


@given(st.lists(st.lists(percepts, min_size=1, max_size=6), min_size=1, max_size=3))
def test_training_and_live_play_encode_a_percept_alike(runs):
    dataset = Dataset.of([Episode([Step(Situation(p), Action("go")) for p in run]) for run in runs])
    live = [dataset.schema.encode(percept) for run in runs for percept in run]
    np.testing.assert_array_equal(dataset.values, np.reshape(live, dataset.values.shape))
    assert [part.stop - part.start for part in dataset.episodes] == [len(run) for run in runs]


def test_columns_give_what_their_steps_give():
    columns = ColumnSteps(
        {"x": np.array([1.0, np.nan]), "colour": np.array([None, "red"], dtype=object)},
        np.array(["kick", "wait"], dtype=object),
        {"power": np.array([9.0, np.nan])},
    )
    fast, slow = Dataset.of([Episode(columns)]), Dataset.of([Episode(list(columns))])
    assert fast.schema == slow.schema
    assert fast.schema.actions == {"kick": ("power",), "wait": ()}
    np.testing.assert_array_equal(fast.values, slow.values)


def test_a_models_step_is_history_unless_corrected():
    seen, left, right = Situation({}), Action("left"), Action("right")
    steps = [
        Step(seen, left),
        Step(seen, left, by="model"),
        Step(seen, left, by="model", expert=right),
        Step(seen, None, intended=right),
    ]
    dataset = Dataset.of([Episode(steps)])
    assert dataset.lessons.codes.tolist() == [0, -1, 1, 1]
    assert dataset.taken.codes.tolist() == [0, 0, 0, -1]


def test_a_parameter_that_is_text_only_at_some_steps_is_refused():
    steps = [Step(Situation({}), Action("go", {"by": by})) for by in (1.5, "far")]
    with pytest.raises(TraceError, match="'by' is text at some steps, such as 'far'"):
        Dataset.of([Episode(steps)])
