"""Learning to score described options. Nothing here knows any game."""

from collections.abc import Sequence

import numpy as np

from brain.episode import Episode
from brain.learners.dataset import Dataset
from brain.learners.options import growing
from brain.learners.options.choices import Block, Choices, Kind
from brain.learners.options.growing import Sample
from brain.learners.options.inputs import Inputs
from brain.learners.options.model import Influence, OptionsModel, Skill
from brain.learners.options.scorer import Scorer, Scores, shortlisted, softmax
from brain.learners.parameters import Parameters
from brain.progress import track
from brain.schema import Schema

_PILOT_STEPS = 16_000
_MOST_ROUNDS = 700
_EXPLAINED_STEPS = 60


def fit_options(episodes: Sequence[Episode], *, seed: int) -> OptionsModel:
    choices = Choices.of(episodes)
    skills = [_fit_kind(kind, seed) for kind in choices.kinds]
    if choices.has_params:
        dataset = Dataset.of(episodes)
        return OptionsModel(dataset.schema, skills, choices.taken, Parameters.fit(dataset))
    features = {f.name: f for skill in skills for f in skill.scorer.inputs.percept.features}
    schema = Schema(
        tuple(features[name] for name in sorted(features)), dict.fromkeys(sorted(choices.taken), ())
    )
    return OptionsModel(schema, skills, choices.taken, None)


def _fit_kind(kind: Kind, seed: int) -> Skill:
    inputs, steps = kind.inputs(), kind.taken.total()
    spread = kind.blocks[:: max(steps // _PILOT_STEPS, 1)]
    sample = Sample.join([_sample(block, inputs) for block in spread])
    if len(sample) == steps:
        scorer = Scorer(inputs, *growing.fit_first(inputs, sample, seed, _MOST_ROUNDS), None)
    else:
        pilot = Scorer(inputs, *growing.fit_pilot(inputs, sample, seed), None)
        close, scores = _close_choices(kind.blocks, pilot)
        few = len(close) < 100
        finer = None if few else growing.fit_finer(inputs, close, scores, seed, _MOST_ROUNDS)
        scorer = Scorer(inputs, pilot.linear, pilot.trees, finer)
    return Skill(scorer, steps, _influences(scorer, sample))


def _sample(block: Block, inputs: Inputs) -> Sample:
    return Sample(block.rows(inputs), block.sizes, block.chosen)


def _close_choices(blocks: list[Block], pilot: Scorer) -> tuple[Sample, Scores]:
    """The shortlists that leave a real choice, with their scores. This uses up `blocks`."""
    most = sum(len(block.chosen) for block in blocks)
    # Memory is taken only as rows are written, and the blocks give theirs back meanwhile.
    rows = np.empty((most, len(pilot.inputs.columns)), np.float32)
    filled, sizes, chosen, scores = 0, [], [], []
    for _ in track(range(len(blocks)), "Shortlisting options"):
        part = _sample(blocks.pop(0), pilot.inputs)
        first = pilot.first_scores(part.rows)
        kept = shortlisted(softmax(first, part.sizes), part.sizes)
        counts = np.add.reduceat(kept, np.cumsum(part.sizes) - part.sizes, dtype=np.intp)
        useful = kept[part.chosen] & (counts > 1)
        kept &= useful.repeat(part.sizes)
        rows[filled : filled + kept.sum()] = part.rows[kept]
        filled += kept.sum()
        sizes.append(counts[useful])
        chosen.append(part.chosen[kept])
        scores.append(first[kept])
    close = Sample(rows[:filled], np.concatenate(sizes), np.concatenate(chosen))
    return close, np.concatenate(scores)


def _influences(scorer: Scorer, sample: Sample) -> list[Influence]:
    """What tells the expert's option from its closest rival, over a spread of steps."""
    moves, gaps = [], []
    for step in range(0, len(sample), max(len(sample) // _EXPLAINED_STEPS, 1)):
        one = sample.steps(step, step + 1)
        rival = np.where(one.chosen, -1, scorer.probabilities(one.rows)).argmax()
        taken, other = one.rows[one.chosen][0], one.rows[rival]
        moves.append(scorer.contributions(taken) - scorer.contributions(other))
        gaps.append(np.sign(np.nan_to_num(taken - other)))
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
