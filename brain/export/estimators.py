"""Networks and boosted trees, as tables of numbers and the calls that read them."""

from collections.abc import Sequence
from math import nan

import numpy as np

from brain.export.expressions import Expressions
from brain.learners.auto.language import Expr, Var
from brain.ml.condition import Condition
from brain.ml.encoder import Encoder
from brain.ml.ensemble import Boosted, Ensemble, Neural
from brain.ml.estimator import Estimator
from brain.ml.forest import LEAF, MISSING_GOES_LEFT
from brain.ml.network import Layer


def outputs(estimator: Estimator, name: str, count: int, code: Expressions) -> str:
    """Code for `estimator.outputs`, of which there are so many."""
    assert isinstance(estimator, Ensemble)
    out, opinions = code.out, []
    for member in estimator.members:
        if isinstance(member, Neural):
            scores = _network(member, name, code)
        else:
            scores = forest(member, name, code)
        opinions.append(
            out.call("softmax", scores, out.number(member.slips)) if count > 1 else scores
        )
    return out.call("average", out.listed(out.rows, opinions)) if opinions[1:] else opinions[0]


def _network(member: Neural, name: str, code: Expressions) -> str:
    network, signal = member.network, encoded(member.encoder, member.keys, code)
    for at, layer in enumerate((*network.trunk, *network.head)):
        signal = code.out.call(f"{network.activation}_units", signal) if at else signal
        signal = weighed(layer, signal, name, code)
    return signal


def encoded(encoder: Encoder, columns: Sequence[int], code: Expressions) -> str:
    out, inputs = code.out, []
    for at, centre, spread in zip(encoder.numbers, encoder.centres, encoder.spreads, strict=True):
        frame = map(out.number, (centre, spread, *encoder.limits))
        inputs.append(out.call("scaled", code.columns[columns[at]], *frame))
    for at, value in zip(encoder.flags, encoder.values, strict=True):
        inputs.append(code.value(Condition.among(columns[at], value)))
    inputs += [code.value(~Condition.seen(columns[at])) for at in encoder.missing]
    return code.vector(inputs)


def weighed(layer: Layer, signal: str, name: str, code: Expressions) -> str:
    out, units = code.out, np.column_stack([layer.biases, layer.weights.T]).tolist()
    return out.call("layer", out.constant(f"{name} layer", out.table(units)), signal)


def forest(member: Boosted, name: str, code: Expressions) -> str:
    out, nodes = code.out, member.forest
    inputs: dict[Expr, int] = {}

    def add(node: int, tree: list[float]) -> list[float]:
        """In the layout that the helper `forest` describes."""
        if nodes.feature[node] == LEAF:
            tree += [LEAF, nodes.value[node]]
            return tree
        column, rule, start = member.keys[nodes.feature[node]], nodes.rule[node], len(tree)
        tested: Expr = Var(column)
        threshold = nodes.threshold[node]
        if rule >= 0:
            codes = np.flatnonzero(np.unpackbits(nodes.categories[rule], bitorder="little"))
            tested, threshold = ~Condition.among(column, *codes), 0
        tree += [inputs.setdefault(tested, len(inputs)), threshold, int(rule == MISSING_GOES_LEFT)]
        tree.append(nan)
        tree[start + 3] = len(add(nodes.left[node], tree))
        return add(nodes.right[node], tree)

    trees = out.constant(f"{name} trees", out.table([add(root, []) for root in nodes.roots]))
    scores = out.call("forest", trees, code.vector(map(code.value, inputs)), str(nodes.outputs))
    return code.vector([out.number(0), f"{scores}[0]"]) if member.binary else scores
