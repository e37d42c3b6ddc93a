"""Networks and boosted trees, as tables of numbers and the calls that read them."""

from math import nan

import numpy as np

from brain.export.expressions import Expressions
from brain.learners.auto.language import Expr, Var
from brain.ml.condition import Condition
from brain.ml.ensemble import Boosted, Ensemble, Neural
from brain.ml.estimator import Estimator
from brain.ml.forest import LEAF, MISSING_GOES_LEFT


def outputs(estimator: Estimator, name: str, count: int, code: Expressions) -> str:
    """Code for `estimator.outputs`, of which there are so many."""
    assert isinstance(estimator, Ensemble)
    out, opinions = code.out, []
    for member in estimator.members:
        if isinstance(member, Neural):
            scores = _network(member, name, code)
        else:
            scores = _forest(member, name, code)
        opinions.append(
            out.call("softmax", scores, out.number(member.slips)) if count > 1 else scores
        )
    return out.call("average", out.listed(out.rows, opinions)) if opinions[1:] else opinions[0]


def _network(member: Neural, name: str, code: Expressions) -> str:
    out, encoder, keys, inputs = code.out, member.encoder, member.keys, []
    for at, centre, spread in zip(encoder.numbers, encoder.centres, encoder.spreads, strict=True):
        frame = map(out.number, (centre, spread, *encoder.limits))
        inputs.append(out.call("scaled", code.columns[keys[at]], *frame))
    for at, value in zip(encoder.flags, encoder.values, strict=True):
        inputs.append(code.value(Condition.among(keys[at], value)))
    inputs += [code.value(~Condition.seen(keys[at])) for at in encoder.missing]
    signal = code.vector(inputs)
    for at, layer in enumerate((*member.network.trunk, *member.network.head)):
        signal = out.call(f"{member.network.activation}_units", signal) if at else signal
        units = np.column_stack([layer.biases, layer.weights.T]).tolist()
        signal = out.call("layer", out.constant(f"{name} layer {at + 1}", out.table(units)), signal)
    return signal


def _forest(member: Boosted, name: str, code: Expressions) -> str:
    out, forest = code.out, member.forest
    inputs: dict[Expr, int] = {}

    def add(node: int, tree: list[float]) -> list[float]:
        """In the layout that the helper `forest` describes."""
        if forest.feature[node] == LEAF:
            tree += [LEAF, forest.value[node]]
            return tree
        column, rule, start = member.keys[forest.feature[node]], forest.rule[node], len(tree)
        tested: Expr = Var(column)
        threshold = forest.threshold[node]
        if rule >= 0:
            codes = np.flatnonzero(np.unpackbits(forest.categories[rule], bitorder="little"))
            tested, threshold = ~Condition.among(column, *codes), 0
        tree += [inputs.setdefault(tested, len(inputs)), threshold, int(rule == MISSING_GOES_LEFT)]
        tree.append(nan)
        tree[start + 3] = len(add(forest.left[node], tree))
        return add(forest.right[node], tree)

    trees = out.constant(f"{name} trees", out.table([add(root, []) for root in forest.roots]))
    scores = out.call("forest", trees, code.vector(map(code.value, inputs)), str(forest.outputs))
    return code.vector([out.number(0), f"{scores}[0]"]) if member.binary else scores
