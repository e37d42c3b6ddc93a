"""The usual first try, and our rival: LightGBM over the last ten steps, with default settings."""

from collections.abc import Sequence

import numpy as np
from lightgbm import LGBMClassifier

from brain import Dataset, Episode

STEPS = 10


def windows(episodes: Sequence[Episode]) -> tuple[np.ndarray, np.ndarray]:
    """Each step's percept beside the percepts and actions before it, and its action's code."""
    dataset = Dataset.of(episodes)
    steps = np.column_stack([dataset.values, dataset.taken.codes]).astype(np.float32)
    rows = np.full((len(steps), STEPS, steps.shape[1]), np.nan, np.float32)
    for episode in dataset.episodes:
        for lag in range(min(STEPS, episode.stop - episode.start)):
            rows[episode.start + lag : episode.stop, lag] = steps[
                episode.start : episode.stop - lag
            ]
    rows[:, 0, -1] = np.nan
    return rows.reshape(len(rows), -1), dataset.lessons.codes


def fit(rows: np.ndarray, labels: np.ndarray) -> LGBMClassifier:
    return LGBMClassifier(verbose=-1, n_jobs=1).fit(rows, labels)
