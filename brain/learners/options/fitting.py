"""Learning to score described options. Nothing here knows any game."""

from collections.abc import Sequence

import numpy as np

from brain.core.episode import Episode
from brain.core.schema import Schema
from brain.learners.dataset import Dataset
from brain.learners.options.choices import Choices, Examples, Kind
from brain.learners.options.descent import fit_network
from brain.learners.options.growing import Sample, fit_boosted
from brain.learners.options.inputs import Inputs, with_percepts
from brain.learners.options.model import Influence, OptionsModel, Skill
from brain.learners.options.network import Network
from brain.learners.options.scorer import Boosted, Scorer
from brain.learners.parameters import Parameters

_FEWEST_FOR_A_NETWORK = 2_000
_MOST_BOOSTED = 30_000
_FEWEST_JUDGES, _MOST_JUDGES = 2, 4
_STEPS_FOR_ALL_JUDGES = 700_000
_EXPLAINED_STEPS = 60


def fit_options(episodes: Sequence[Episode], *, seed: int) -> OptionsModel:
    choices = Choices.of(episodes)
    shared = choices.shared_features()
    skills = [_fit_kind(kind, kind.inputs(shared), seed) for kind in choices.kinds]
    if choices.has_params:
        dataset = Dataset.of(episodes)
        return OptionsModel(dataset.schema, skills, choices.taken, Parameters.fit(dataset))
    features = {f.name: f for skill in skills for f in skill.scorer.inputs.percept.features}
    schema = Schema(
        tuple(features[name] for name in sorted(features)), dict.fromkeys(sorted(choices.taken), ())
    )
    return OptionsModel(schema, skills, choices.taken, None)


def _fit_kind(kind: Kind, inputs: Inputs, seed: int) -> Skill:
    """Trees find rules, and do with few examples. Of many rich ones, networks make more."""
    steps, examples = kind.taken.total(), kind.examples(inputs)
    judges: list[Boosted | Network] = []
    if not inputs.is_rich or steps <= _MOST_BOOSTED:
        rows = with_percepts(examples.own, examples.percepts, examples.sizes)
        judges.append(fit_boosted(inputs, Sample(rows, examples.sizes, examples.chosen), seed))
    if inputs.is_rich and steps >= _FEWEST_FOR_A_NETWORK:
        # Judges err apart, so their mean beats each. Large data gets fewer, to bound the time.
        count = min(max(_STEPS_FOR_ALL_JUDGES // steps, _FEWEST_JUDGES), _MOST_JUDGES)
        chance = np.random.default_rng(seed)
        judges += [fit_network(inputs, examples, chance) for _ in range(count - len(judges))]
    scorer = Scorer(inputs, judges)
    return Skill(scorer, steps, _influences(scorer, examples))


def _influences(scorer: Scorer, examples: Examples) -> list[Influence]:
    """What tells the expert's option from its closest rival, over a spread of steps."""
    moves, gaps, ends = [], [], examples.sizes.cumsum()
    for step in range(0, len(ends), max(len(ends) // _EXPLAINED_STEPS, 1)):
        one, span = slice(step, step + 1), slice(ends[step] - examples.sizes[step], ends[step])
        rows = with_percepts(examples.own[span], examples.percepts[one], examples.sizes[one])
        chosen = examples.chosen[span]
        pair = rows[[chosen.argmax(), np.where(chosen, -1, scorer.probabilities(rows)).argmax()]]
        moves.append(scorer.contrast(pair))
        gaps.append(np.sign(np.nan_to_num(pair[0] - pair[1])))
    sizes = np.abs(moves).sum(axis=0)
    leans = np.sum(np.multiply(moves, gaps), axis=0) / np.maximum(sizes, 1e-12)
    columns = scorer.inputs.columns
    return [
        Influence(
            columns[at].name,
            float(sizes[at] / sizes.sum()),
            0.0 if columns[at].kind == "category" else float(leans[at]),
        )
        for at in np.argsort(-sizes, kind="stable")[:12]
        if sizes[at] > 0.005 * sizes.sum()
    ]
