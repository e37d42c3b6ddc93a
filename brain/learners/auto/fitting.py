"""From episodes to a model."""

from collections.abc import Sequence

from brain.episode import Episode
from brain.learners.auto.deciders import Rules
from brain.learners.auto.model import AutoModel
from brain.learners.dataset import Dataset
from brain.learners.parameters.labelling import find_variants
from brain.learners.rules.growing import grow
from brain.learners.rules.table import feature_table


def fit_memoryless(episodes: Sequence[Episode]) -> AutoModel:
    dataset = Dataset.of(episodes)
    found = find_variants(dataset.schema, feature_table(dataset), dataset.lessons)
    table = feature_table(dataset, {key for each in found.variants for key in each.columns()})
    tree = grow(table, found.labels, dataset.examples, len(found.variants)).tree
    return AutoModel(dataset.schema, found.variants, (), Rules(tree, len(found.variants)))
