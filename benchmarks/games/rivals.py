"""Stock learners on the flattened percept, with their default settings."""

import warnings
from functools import partial

import numpy as np
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.impute import SimpleImputer
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from brain import Action, Dataset, Reactive
from brain.learners.parameters.variant import decoded


def clone(classifier, regressor, episodes):
    warnings.simplefilter("ignore")
    data = Dataset.of(episodes)
    schema, names = data.schema, classifier().fit(data.values, data.lessons.codes)
    params = {}
    for key, values in data.lessons.params.items():
        given, kind = ~np.isnan(values), schema.param_kinds[key]
        if len(kind.values) <= 50:  # more words than that are ids, which no classifier can name
            learner = regressor if kind.kind == "number" else classifier
            params[key] = learner().fit(data.values[given], values[given])

    def rule(percept):
        row = [schema.encode(percept)]
        name = schema.action_names[names.predict(row)[0] if len(schema.actions) > 1 else 0]
        values = {key: params[key].predict(row)[0] for key in schema.actions[name] if key in params}
        coded = {k.name: decoded(k, values[k.name]) for k in schema.params if k.name in values}
        return Action(name, values | coded)

    return Reactive(rule)


def scaled(network):
    filler = partial(SimpleImputer, add_indicator=True)
    return lambda: make_pipeline(filler(), StandardScaler(), network(random_state=0))


RIVALS = {
    "LightGBM": partial(
        clone, *(partial(x, verbose=-1, n_jobs=1) for x in (LGBMClassifier, LGBMRegressor))
    ),
    "MLP": partial(clone, scaled(MLPClassifier), scaled(MLPRegressor)),
}
