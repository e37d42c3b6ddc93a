"""Learning a state machine exactly, by evidence-driven state merging (Lang and others 1998).

It starts from the tree of all the runs' prefixes. Red nodes are the states so far, and blue ones
their other children. The busiest blue node is merged into the red one that agrees with it the
most, or becomes red if all contradict it.
"""

import numpy as np

from brain.ml.arrays import Codes, Floats
from brain.ml.automaton import Runs
from brain.support.compiled import compiled

MOST_STATES = 80
_NONE = -1


def fit_by_merging(runs: Runs) -> Codes | None:
    """None unless a machine of modest size tells every label."""
    cells, symbols = runs.cells, int(runs.symbols.max()) + 1
    answers = np.full((2, len(runs.ages)), _NONE, np.int32)
    answers[:, cells.rows] = symbols + cells.cells, cells.labels
    # A node has its child for each symbol, its label in each cell, and then its visits.
    nodes = np.full((len(runs.ages) + 1, symbols + cells.size + 1), _NONE, np.int32)
    if not _prefix_tree(nodes, runs.symbols, runs.ages, answers):
        return None
    counts = np.ones((symbols + cells.size, cells.kinds))
    np.add.at(counts, (symbols + cells.cells, cells.labels), 1)
    surprise = np.log(counts.sum(axis=1, keepdims=True) / counts)
    scratch = np.empty((2, 2 * len(nodes) + 2, 2), np.int32)

    red, is_red = [0], np.zeros(len(nodes), np.bool_)
    while len(red) <= MOST_STATES:
        is_red[red] = True
        children = nodes[red, :symbols]
        visits = np.where((children == _NONE) | is_red[children], -2, nodes[children, -1])
        place, symbol = divmod(int(visits.argmax()), symbols)
        if visits[place, symbol] == -2:
            return _moves(children, red)
        parent = red[place]
        how = nodes, symbols, parent, symbol, surprise, scratch
        evidence, _, best = max((_fold(*how, each, False), each == parent, -each) for each in red)
        if evidence < 0:
            red.append(int(children[place, symbol]))
        else:
            _fold(*how, -best, True)
    return None


def _moves(children: Codes, red: list[int]) -> Codes:
    """An input that a state never met leaves it as it is."""
    numbers = {node: state for state, node in enumerate(red)}
    moves = [[numbers.get(c, state) for c in row] for state, row in enumerate(children.tolist())]
    return np.ascontiguousarray(np.array(moves, np.int32).T)


@compiled
def _prefix_tree(nodes: Codes, symbols: Codes, ages: Codes, answers: Codes) -> bool:
    """False where one prefix has two labels."""
    node = size = 0
    for step in range(len(ages)):
        node = node if ages[step] else 0
        nodes[node, -1] += 1
        place, label = answers[0, step], answers[1, step]
        if place != _NONE:
            if nodes[node, place] != _NONE and nodes[node, place] != label:
                return False
            nodes[node, place] = label
        if nodes[node, symbols[step]] == _NONE:
            size += 1
            nodes[node, symbols[step]] = size
        node = nodes[node, symbols[step]]
    return True


@compiled
def _fold(
    nodes: Codes,
    symbols: int,
    parent: int,
    symbol: int,
    surprise: Floats,
    scratch: Codes,
    red: int,
    keep: bool,
) -> float:
    """Merge a parent's child into a red node. Gives the nats of the labels that agree, or -1."""
    pairs, filled, blue = scratch[0], scratch[1], nodes[parent, symbol]
    pairs[0, 0], pairs[0, 1], nodes[parent, symbol] = red, blue, red
    evidence, done, found, changes = 0.0, 0, 1, 0
    while done < found and evidence >= 0:
        kept, gone = pairs[done, 0], pairs[done, 1]
        done += 1
        nodes[kept, -1] += keep * (nodes[gone, -1] + 1)
        for place in range(nodes.shape[1] - 1):
            theirs, ours = nodes[gone, place], nodes[kept, place]
            if theirs == _NONE:
                continue
            if ours == _NONE:
                nodes[kept, place], filled[changes, 0], filled[changes, 1] = theirs, kept, place
                changes += not keep
            elif place < symbols:
                pairs[found, 0], pairs[found, 1] = ours, theirs
                found += 1
            elif ours == theirs:
                evidence += surprise[place, ours]
            else:
                evidence = -1.0
                break
    for change in range(changes):
        nodes[filled[change, 0], filled[change, 1]] = _NONE
    nodes[parent, symbol] = red if keep else blue
    return evidence
