"""Fitting a score to choices: the conditional logit, first linear and then by boosting."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import lightgbm
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from brain.learners.boosting import Forest
from brain.learners.options.inputs import Inputs, Rows, Scores
from brain.learners.options.scorer import Boosted, Linear, softmax
from brain.learners.threads import boosting_threads
from brain.support.progress import track

_FOLDS = 4
_MOST_CROSS_VALIDATED = 3_000
_MOST_HELD_OUT = 8_000
_PENALTIES = (30.0, 3.0, 0.3, 0.003)
_MOST_ROUNDS = 700
_PATIENCE = 25


@dataclass(frozen=True)
class Sample:
    """The options of some steps, end to end."""

    rows: Rows
    sizes: NDArray[np.intp]
    chosen: NDArray[np.bool_]

    def __len__(self) -> int:
        return len(self.sizes)

    def steps(self, start: int, stop: int) -> Sample:
        """A view."""
        span = self.span(start, stop)
        return Sample(self.rows[span], self.sizes[start:stop], self.chosen[span])

    def span(self, start: int, stop: int) -> slice:
        return slice(int(self.sizes[:start].sum()), int(self.sizes[:stop].sum()))

    @classmethod
    def join(cls, parts: Sequence[Sample]) -> Sample:
        return cls(
            np.concatenate([part.rows for part in parts]),
            np.concatenate([part.sizes for part in parts]),
            np.concatenate([part.chosen for part in parts]),
        )

    def loss(self, scores: Scores) -> float:
        return float(-np.log(softmax(scores, self.sizes)[self.chosen] + 1e-9).sum())

    def folds(self) -> Iterator[tuple[Sample, Sample]]:
        """Training and checking parts. Runs of steps stay together, as neighbours are alike."""
        count = len(self)
        if count > _MOST_CROSS_VALIDATED:
            cut = count - min(count // _FOLDS, _MOST_HELD_OUT)
            yield self.steps(0, cut), self.steps(cut, count)
        elif count >= _FOLDS:
            for fold in range(_FOLDS):
                start, stop = fold * count // _FOLDS, (fold + 1) * count // _FOLDS
                rest = Sample.join([self.steps(0, start), self.steps(stop, count)])
                yield rest, self.steps(start, stop)


def fit_boosted(inputs: Inputs, sample: Sample, seed: int) -> Boosted:
    """The linear score, and trees on what it leaves; held-out steps say how much of each."""
    folds = list(sample.folds())
    tried: list[tuple[float, float, list[Linear]]] = []
    for penalty in _PENALTIES if folds else _PENALTIES[2:3]:
        fits = [_fit_linear(inputs, part, penalty) for part, _ in folds]
        loss = sum(
            held.loss(fit.scores(held.rows)) for fit, (_, held) in zip(fits, folds, strict=True)
        )
        if tried and loss > tried[-1][0]:
            break
        tried.append((loss, penalty, fits))
    _, penalty, fits = tried[-1]
    settings = _settings(inputs, len(sample), seed)
    growths = [
        _Growth(inputs, settings, part, fit.scores(part.rows), held, fit.scores(held.rows))
        for fit, (part, held) in zip(fits, folds, strict=True)
    ]
    best = _grow_while_it_helps(growths) if growths else 0
    linear = _fit_linear(inputs, sample, penalty)
    final = _Growth(inputs, settings, sample, linear.scores(sample.rows))
    for _ in range(best):
        final.grow()
    return Boosted(linear, final.forest(best))


def _fit_linear(inputs: Inputs, sample: Sample, penalty: float) -> Linear:
    width, numbers = len(inputs.option.features), inputs.numbers
    linear = Linear(np.zeros(width), np.zeros(width))
    if not numbers:
        return linear
    own = np.ma.masked_invalid(sample.rows[:, numbers].astype(np.float64))
    usual = own.mean(axis=0).filled(0.0)
    centred = (own - usual).filled(0.0)
    # Only differences within a step matter, so those set each feature's scale.
    means = np.add.reduceat(centred, np.cumsum(sample.sizes) - sample.sizes) / sample.sizes[:, None]
    centred -= means.repeat(sample.sizes, axis=0)
    spread = centred.std(axis=0)
    spread[spread < 1e-12] = np.inf
    scaled = (centred / spread).astype(np.float32)

    def cost(weights: Scores) -> tuple[float, Scores]:
        shares = softmax((scaled @ weights.astype(np.float32)).astype(np.float64), sample.sizes)
        loss = -np.log(shares[sample.chosen] + 1e-300).sum() + penalty / 2 * weights @ weights
        return loss, (shares - sample.chosen).astype(np.float32) @ scaled + penalty * weights

    start = np.zeros(len(numbers))
    found = minimize(cost, start, jac=True, method="L-BFGS-B", options={"maxiter": 60})
    linear.weights[numbers], linear.usual[numbers] = found.x / spread, usual
    return linear


def _settings(inputs: Inputs, steps: int, seed: int) -> dict[str, Any]:
    rich = inputs.is_rich
    return {
        "objective": "none",
        "learning_rate": 0.1,
        "num_leaves": int(np.clip(steps**0.5 / 3, 8, 160)),
        "min_data_in_leaf": int(np.clip(steps**0.5 / 10, 1, 40)),
        "min_data_in_bin": 1,
        "min_data_per_group": int(np.clip(steps**0.5 / 2, 1, 200)),
        "min_sum_hessian_in_leaf": 1e-3,
        "lambda_l2": float(np.clip(steps**0.5 / 20, 1, 30)) if rich else 1.0,
        "max_cat_to_onehot": 8,
        "feature_fraction": 0.35 if rich else 1.0,
        "extra_trees": rich,
        "max_bin": 63 if rich else 255,
        "feature_pre_filter": False,
        "force_col_wise": True,
        "deterministic": True,
        "seed": seed,
        "verbose": -1,
    }


class _Growth:
    """One booster, grown a tree at a time."""

    def __init__(
        self,
        inputs: Inputs,
        settings: dict[str, Any],
        sample: Sample,
        scores: Scores,
        held: Sample | None = None,
        held_scores: Scores | None = None,
    ) -> None:
        self._sample, self._held = sample, held
        settings = settings | {"num_threads": boosting_threads(*sample.rows.shape)}
        categories = [at for at, each in enumerate(inputs.columns) if each.kind == "category"]
        table = lightgbm.Dataset(
            sample.rows,
            sample.chosen,
            init_score=scores,
            categorical_feature=categories,
            params=settings,
        )
        self._booster = lightgbm.Booster(settings, table)
        if held is not None:
            checked = table.create_valid(
                held.rows, held.chosen, init_score=held_scores, params=settings
            )
            self._booster.add_valid(checked, "held")

    def grow(self) -> None:
        def slopes(scores: Scores, _: object) -> tuple[Scores, Scores]:
            shares = softmax(scores, self._sample.sizes)
            return shares - self._sample.chosen, np.maximum(shares * (1 - shares), 1e-6)

        self._booster.update(fobj=slopes)

    def held_loss(self) -> float:
        held = self._held
        assert held is not None
        return self._booster.eval_valid(lambda scores, _: ("loss", held.loss(scores), False))[0][2]

    def forest(self, rounds: int) -> Forest:
        return Forest.of(self._booster, rounds)


def _grow_while_it_helps(growths: Sequence[_Growth]) -> int:
    """The number of trees with the least held-out loss."""
    best, least = 0, sum(growth.held_loss() for growth in growths)
    for done in track(range(1, _MOST_ROUNDS + 1), "Growing trees"):
        for growth in growths:
            growth.grow()
        loss = sum(growth.held_loss() for growth in growths)
        if loss < least * (1 - 1e-4) - 0.01:
            best, least = done, loss
        elif done - best >= _PATIENCE:
            break
    return best
