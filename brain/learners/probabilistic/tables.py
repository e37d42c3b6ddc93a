"""Our dealings with pgmpy, which fits the tables and writes BIF. Serving needs neither."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pgmpy.factors.discrete import TabularCPD
from pgmpy.models import DiscreteBayesianNetwork
from pgmpy.parameter_estimator import DiscreteBayesianEstimator, DiscreteMLE
from pgmpy.readwrite import BIFWriter

from brain.ml.arrays import Floats, Longs


def fit_table(parent: Longs, child: Longs, shape: tuple[int, int], smoothing: float) -> Floats:
    """P(child given parent), a row for each of the parent's values. Unseen rows are uniform.

    Several parents go in as one, their cell's number: the table is the same, and pgmpy faster.
    """
    if not len(child):
        return np.full(shape, 1 / shape[1])
    pairs, counts = np.unique(parent * shape[1] + child, return_counts=True)
    frame = pd.DataFrame({"parent": pairs // shape[1], "child": pairs % shape[1]})
    states = {"parent": list(range(shape[0])), "child": list(range(shape[1]))}
    estimator = (
        DiscreteBayesianEstimator(states, prior_type="dirichlet", pseudo_counts=smoothing)
        if smoothing
        else DiscreteMLE(states)
    )
    estimator.fit(DiscreteBayesianNetwork([("parent", "child")]), frame, sample_weight=counts)
    table = next(table for table in estimator.parameters_ if table.variable == "child")
    return np.ascontiguousarray(table.get_values().T)


@dataclass(frozen=True, eq=False)
class Node:
    name: str
    states: Sequence[str]
    table: Floats
    """An axis for each parent, and the last for the node itself."""
    parents: Sequence[Node] = ()


def to_bif(name: str, nodes: Sequence[Node]) -> str:
    names = dict(zip(nodes, _words([node.name for node in nodes]), strict=True))
    states = {names[node]: _words(node.states) for node in nodes}
    network = DiscreteBayesianNetwork()
    network.name = _words([name])[0]
    network.add_nodes_from(names.values())
    for node in nodes:
        parents = [names[parent] for parent in node.parents]
        network.add_edges_from([(parent, names[node]) for parent in parents])
        network.add_cpds(
            TabularCPD(
                names[node],
                len(node.states),
                node.table.reshape(-1, len(node.states)).T,
                evidence=parents,
                evidence_card=[len(states[parent]) for parent in parents],
                state_names={each: states[each] for each in (names[node], *parents)},
            )
        )
    return str(BIFWriter(network))


def _words(texts: Sequence[str]) -> list[str]:
    """BIF has no quoting, so each name becomes one plain word, unlike the others in any case."""
    words: dict[str, str] = {}
    for text in texts:
        word = re.sub(r"[^\w.-]", "_", text) or "_"
        while word.lower() in words:
            word += "_"
        words[word.lower()] = word
    return list(words.values())
