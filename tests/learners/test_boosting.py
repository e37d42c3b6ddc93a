import lightgbm
import numpy as np
import pytest

from brain.learners.boosting import Forest


def grown(classes):
    random = np.random.default_rng(0)
    rows = np.column_stack([random.normal(size=(600, 2)), random.integers(0, 40, 600)])
    rows[random.random(600) < 0.2, 0] = np.nan
    labels = (np.isnan(rows[:, 0]) + (rows[:, 1] > 0.3) + (rows[:, 2] % 3 == 0) * 2) % classes
    how = {"objective": "multiclass", "num_class": classes, "verbose": -1, "min_data_per_group": 5}
    table = lightgbm.Dataset(rows, labels, categorical_feature=[2])
    return lightgbm.train(how, table, 8), rows


@pytest.mark.parametrize("count", [20, 600], ids=["interpreted", "compiled"])
def test_scores_equal_lightgbm_even_for_values_that_training_never_showed(count):
    booster, rows = grown(3)
    rows[:5, 1], rows[5:8, 2], rows[8:11, 2], rows[11:14, 2] = np.nan, -1, 999, np.nan
    forest = Forest.from_data(Forest.of(booster).to_data(), columns=3, outputs=3)

    assert len(forest.categories)
    assert forest.scores(rows[:count]) == pytest.approx(
        booster.predict(rows[:count], raw_score=True)
    )


def test_contributions_account_for_the_difference_between_two_rows():
    booster, rows = grown(3)
    forest = Forest.of(booster)

    moved = forest.contributions(rows[0]) - forest.contributions(rows[1])

    assert moved.sum(axis=1) == pytest.approx(np.subtract(*forest.scores(rows[:2])))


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
    data = Forest.of(grown(2)[0]).to_data()
    data[name][0] = value

    with pytest.raises(ValueError, match="the trees"):
        Forest.from_data(data, columns=3, outputs=2)
