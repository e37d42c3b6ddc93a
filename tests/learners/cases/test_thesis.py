"""Figures of Gunaratne 2018, on its own traces."""

import pytest

import brain


@pytest.mark.parametrize(
    ("traces", "learner", "settings", "printed"),
    [
        ("vacuum/zigzag", "tb", {}, 0.94),
        ("vacuum/zigzag", "weighted", {}, 0.86),
        ("vacuum/fixed-sequence", "n-ordered", {}, 0.98),
        ("vacuum/fixed-sequence", "n-unordered", {}, 0.99),
        ("cartpole", "knn", {}, 0.92),
        ("obstacle/toggle-sonar", "tb", {"ppt": 0}, 0.96),
    ],
)
def test_accuracy_is_within_three_points(data, traces, learner, settings, printed):
    episodes = brain.read(data / traces)
    evaluation = brain.evaluate(episodes, [learner], settings=settings, baselines=False, jobs=1)

    assert evaluation.results[0].accuracy >= printed - 0.03
