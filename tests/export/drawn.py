"""Programs that are drawn at random, with awkward names, and episodes for them to play."""

from math import inf
from random import Random

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from brain import Schema
from brain.core.schema import Feature
from brain.learners.auto.decision import Decider
from brain.learners.auto.features.pick import Among, Pick
from brain.learners.auto.model import AutoModel
from brain.learners.auto.options.inputs import Fields, Inputs
from brain.learners.auto.options.scores import OptionNetwork, Scorer, Scorers
from brain.learners.auto.program import Head, ItemText, PickedOption, Program
from brain.learners.parameters import Parameters
from brain.learners.parameters.variant import Estimate, Variant
from brain.ml.condition import Condition
from brain.ml.encoder import Encoder
from brain.ml.ensemble import Boosted, Ensemble, Neural
from brain.ml.forest import Forest
from brain.ml.linear import Linear
from brain.ml.network import Network, random_layers
from brain.ml.tree import Tree
from tests.learners.auto.test_programs import FIRST, KINDS, OPTIONS, definitions

AWKWARD = [
    *("class", "self", "this", "legal", "first", "number", "nan", "item", "any", "params", "act"),
    *("__proto__", "constructor", "toString", "2 fast", "a b", "a_b", "aB", "{0}", "%s", "${x}"),
    *('say "hi"', "it's", "back\\", "new\nline", "cr\rx", "sep\u2028x", "nel\x85x", "nul\0x"),
    *("*/ x", "# x", "// x", "</script>", "<!--", '"""', "`x`", "été", "敵", "🙂", "tag\U000e0001"),
]
NUMBERS = (-1.0, 0.0, 0.5, 1.0, 2.0, 3.0)
PICK = FIRST + 3


def cases():
    """Each kind of definition comes first in some of them."""
    found = []
    for kind in KINDS:
        others = [st.one_of([definitions(x, at) for x in KINDS]) for at in (FIRST + 1, FIRST + 2)]
        drawn = []
        collect = given(definitions(kind, FIRST), *others)(_collector(drawn))
        settings(max_examples=3)(collect)()
        found += drawn[1:]  # the first is the plainest that there is
    return [Drawing(seed, each).case() for seed, each in enumerate(found)]


def _collector(drawn):
    def collect(first, second, third):
        drawn.append((first, second, third))

    return collect


class Drawing:
    def __init__(self, seed, drawn):
        self.random = random = Random(seed)
        self.arrays = np.random.default_rng(seed)
        names = iter(random.sample(AWKWARD, 18))
        self.x, self.n, self.word, self.cost, self.items, self.id = (next(names) for _ in range(6))
        self.words, self.actions, self.keys = ([next(names) for _ in range(3)] for _ in range(3))
        self.keys.sort()
        self.shape = random.choice(["options", "list", "map", "grid"])
        self.nested = random.random() < 0.5
        self.drawn = (*drawn, Pick(PICK, Among(OPTIONS.column), OPTIONS.column + 1))
        self.columns = [0, 1, 2, *range(FIRST, PICK + 1)]

    def case(self):
        random, (by, flag, text) = self.random, self.keys
        features = (
            Feature(f"{self.x}.at.1" if self.nested else self.x),
            Feature(self.n),
            Feature(self.word, "category", tuple(self.words)),
        )
        kinds = Feature(flag, "flag"), Feature(text, "category", tuple(self.words))
        schema = Schema(features, dict.fromkeys(self.actions, tuple(self.keys)), kinds)
        picks = self.shape == "options"
        items = OPTIONS.but(
            fields=(Feature(self.cost),),
            name="" if picks else self.items,
            is_grid=self.shape == "grid",
        )
        variants = [self.variant(random.choice(self.actions)) for _ in range(random.randint(2, 5))]
        parameters = None
        if picks:
            aims = tuple(self.variant(self.actions[0], [0, 1]) for _ in range(2))
            parameters = Parameters(aims, {self.actions[0]: self.tree(2, 1, [0, 1, 2])})
            variants.append(PickedOption(PICK))
        target = ItemText(OPTIONS.column, PICK, random.choice([self.id, "#"]))
        flags = random.choice([(True, False), (True, False, None)])
        heads = (
            Head(self.actions[1], flag, self.decider(len(flags)), flags),
            Head(self.actions[1], text, self.decider(3), (self.words[0], target, None)),
        )
        decider = self.decider(len(variants))
        # Its parameter gives away what the drawn definitions hold.
        told = tuple(
            Variant(self.actions[2], {by: Linear(0.0, ((each.column, 1.0),))}, {by: -7.0})
            for each in self.drawn[:1]
        )
        scores = self.scores() if picks and random.random() < 0.6 else None
        program = Program(
            (items,), self.drawn, decider, (*told, *variants[1:]), scores, parameters, heads
        )
        episodes = [(seed, [self.step() for _ in range(30)]) for seed in (0, -5, 2**40)]
        return AutoModel(schema, Program.of_data(program.to_data())), episodes

    def variant(self, name, columns=None):
        random, (by, flag, _) = self.random, self.keys
        read = random.sample(columns or self.columns, random.randint(0, 2))
        terms = tuple((column, random.choice(NUMBERS)) for column in read)
        limits = random.choice([-inf, -1.0]), random.choice([inf, 2.5])
        formula = Linear(random.choice(NUMBERS), terms, *limits)
        if columns is None and random.random() < 0.1:
            formula = Estimate(self.estimator(1), -0.5, 1.0)
        fixed = {flag: True} if random.random() < 0.3 else {}
        return Variant(name, {by: formula}, {by: 9.0}, fixed)

    def decider(self, labels):
        estimator = self.estimator(labels) if self.random.random() < 0.2 else None
        tree = self.tree(labels, 3, [*self.columns, 3, 4])
        return Decider(tree, self.random.choice([None, 0.1]), estimator)

    def tree(self, labels, depth, columns):
        random = self.random
        if not depth or random.random() < 0.2:
            some = random.sample(range(labels), random.randint(1, labels))
            return Tree({label: random.choice([1, 1, 2, 30, 41, 200]) for label in some})
        op = random.choice(["<", "<=", ">", ">=", *["in", "not in"] * 2])
        values = tuple(random.sample(NUMBERS, random.randint(0, 3))) if "in" in op else ()
        test = random.choice(columns), op, random.choice(NUMBERS), values, random.random() < 0.5
        return Tree.split(Condition(*test), *(self.tree(labels, depth - 1, columns) for _ in "ab"))

    def estimator(self, outputs):
        random, keys = self.random, (0, 1, 2)
        sample = self.arrays.choice([np.nan, 0, 1, 2], (30, 3))
        encoder = Encoder.fit(sample, [False, False, True], random.choice(["standard", "ramps"]))
        trunk, *head = random_layers((len(encoder.sources), 3, 3, outputs), self.arrays)
        network = Network(random.choice(["tanh", "relu"]), (trunk,), tuple(head))
        members = [Neural(keys, encoder, network, 0.1), self.boosted(keys, outputs)]
        return Ensemble(tuple(random.sample(members, random.randint(1, 2))))

    def scores(self):
        """For described options, and perhaps for steps at which there are only names."""
        kinds = [(Feature(self.cost),), ()][: self.random.randint(1, 2)]
        return Scorers(tuple(map(self.scorer, kinds)))

    def scorer(self, features):
        sensed = Fields((Feature(self.n), Feature("absent")), (self.n,))
        names = Feature("the name", "category", tuple(self.actions))
        inputs = Inputs(Fields(features, ()), sensed, names, (PICK,))
        sizes = len(inputs.own_columns), len(inputs.columns) - len(inputs.own_columns)
        samples = (self.arrays.choice([np.nan, 0, 1, 2], (30, size)) for size in sizes)
        own, step = (Encoder.fit(each, [False] * each.shape[1]) for each in samples)
        trunk, *head = random_layers((len(step.sources), 3, 3, 1), self.arrays)
        (options,) = random_layers((len(own.sources), 3), self.arrays)
        network = OptionNetwork(own, step, Network("relu", (trunk,), tuple(head), options=options))
        return Scorer(inputs, (network,), self.boosted((0, sizes[0], sizes[0] - 3), 1).forest, 100)

    def boosted(self, keys, outputs):
        """Each tree tests a number, and on its right a category."""
        binary = outputs == 2
        trees = 2 * (outputs - binary)
        roots = 5 * np.arange(trees, dtype=np.int32)

        def each(*nodes):
            return np.tile(np.array(nodes, np.int32), trees)

        forest = Forest(
            roots,
            each(self.random.choice(keys[:-1]), -1, keys[-1], -1, -1),
            self.arrays.choice(NUMBERS, 5 * trees),
            each(self.random.choice([-1, -2]), -1, 0, -1, -1),
            each(1, 0, 3, 0, 0) + roots.repeat(5),
            each(2, 0, 4, 0, 0) + roots.repeat(5),
            self.arrays.normal(size=5 * trees),
            np.array([[self.random.randint(1, 7)]], np.uint8),
            outputs - binary,
        )
        return Boosted(keys, forest, binary)

    def step(self):
        random = self.random

        def number():
            return random.choice([None, None, True, 3, *NUMBERS])

        def item():
            return {self.cost: number(), self.id: random.choice([None, 4, *self.words])}

        word = random.choice([None, "new", f" {self.words[0]} ", *self.words * 2])
        x = random.choice([None, *[{"at": [0, number()]}] * 4]) if self.nested else number()
        percept = {self.x: x, self.n: number(), self.word: word}
        some = random.sample([*self.actions, "strange"], random.randint(1, 4))
        legal, items = random.choice([None, some]), [item() for _ in some[1:]]
        if self.shape == "options":
            options = {name: {self.cost: number()} for name in sorted(some)}
            return percept, legal, random.choice([None, options, options])
        shapes = {"list": items, "map": dict(zip("zyx", items, strict=False)), "grid": [items] * 2}
        return percept | {self.items: shapes[self.shape]}, legal, None
