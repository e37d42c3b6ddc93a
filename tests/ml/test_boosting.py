import numpy as np
import pytest

from brain.ml.boosting import Booster
from brain.ml.forest import Forest


def grown(classes):
    random = np.random.default_rng(0)
    rows = np.column_stack([random.normal(size=(600, 2)), random.integers(0, 40, 600)])
    rows[random.random(600) < 0.2, 0] = np.nan
    labels = (np.isnan(rows[:, 0]) + (rows[:, 1] > 0.3) + (rows[:, 2] % 3 == 0) * 2) % classes
    how = {"objective": "multiclass", "num_class": classes, "min_data_per_group": 5}
    booster = Booster(rows, labels, [False, False, True], how)
    booster.grow(8)
    return booster, rows


@pytest.mark.parametrize("count", [20, 600], ids=["interpreted", "compiled"])
def test_scores_equal_lightgbm_even_for_values_that_training_never_showed(count):
    booster, rows = grown(3)
    rows[:5, 1], rows[5:8, 2], rows[8:11, 2], rows[11:14, 2] = np.nan, -1, 999, np.nan
    forest = Forest.of_data(booster.forest().to_data())

    assert len(forest.categories)
    assert forest.scores(rows[:count]) == pytest.approx(
        booster.lightgbm.predict(rows[:count], raw_score=True)
    )


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("left", 0),
        ("right", 10**6),
        ("feature", 3),
        ("rule", 10**4),
        ("roots", -1),
        ("value", np.nan),
    ],
)
def test_trees_that_could_stray_or_loop_are_refused(name, value):
    data = grown(2)[0].forest().to_data()
    data[name][0] = value

    with pytest.raises(ValueError, match=r"the trees|out of range"):
        Forest.of_data(data).check(columns=3, outputs=2)
