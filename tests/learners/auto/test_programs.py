"""Programs that are drawn directly do the same in training, in play, and after loading."""

from math import inf
from typing import Annotated, Literal, get_args, get_origin

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain import Action, Dataset, Episode, Situation, Step
from brain.core.stored import Finite
from brain.learners.auto.decision import Decider
from brain.learners.auto.features.geometry import Bearing, Distance, Towards
from brain.learners.auto.features.pick import Among, Count, Field, Mean, Pick
from brain.learners.auto.kinds import FEATURE_KINDS, MEMORY_KINDS
from brain.learners.auto.language import reads
from brain.learners.auto.layout import ACTION
from brain.learners.auto.memory.machine import Machine
from brain.learners.auto.memory.round import Round, Waypoint
from brain.learners.auto.memory.variable import Update, Variable
from brain.learners.auto.model import AutoModel
from brain.learners.auto.preparation import item_lists, steps_of
from brain.learners.auto.program import Program
from brain.learners.parameters.variant import Variant
from brain.ml.condition import Condition
from brain.ml.linear import Terms
from brain.ml.tree import Tree

KINDS = FEATURE_KINDS + MEMORY_KINDS
NUMBERS = st.sampled_from([0.0, 1.0, 2.0, -1.0, 0.5, 3.0])


def episodes():
    random = np.random.default_rng(0)

    def step():
        x, n = (None if random.random() < 0.3 else int(random.integers(-1, 4)) for _ in range(2))
        percept = {"x": x and x / 2, "n": n, "word": str(random.choice(["red", "blue", "green"]))}
        costs = random.choice([None, 1, 2, 3], 3)
        options = {name: {"cost": cost} for name, cost in zip("abc", costs, strict=True)}
        action = Action(random.choice(list("abc")), {"by": int(random.integers(3))})
        seen = Situation(percept, options=options if random.random() < 0.8 else None)
        return Step(seen, action if random.random() < 0.9 else None)

    return [Episode([step() for _ in range(length)]) for length in (30, 1, 25)]


EPISODES = episodes()
DATASET = Dataset.of(EPISODES, options=True)
(OPTIONS,) = item_lists(DATASET)
FIRST = 20


def conditions(columns):
    column, values = st.sampled_from(columns), st.lists(NUMBERS, max_size=2).map(tuple)
    ordered = st.sampled_from(["<", "<=", ">", ">="])
    return st.builds(Condition, column, ordered, NUMBERS, unseen=st.booleans()) | st.builds(
        Condition, column, st.sampled_from(["in", "not in"]), values=values, unseen=st.booleans()
    )


def definitions(kind, column):
    """A kind that has only plain fields needs no case here."""
    sensed = [0, 1, 2, *range(FIRST, column)]
    known = [*sensed, ACTION, ACTION - 1] if kind.remembers else sensed

    def events(columns):
        return st.lists(conditions(columns), max_size=2).map(tuple)

    def updates(columns):
        parts = events([*columns, column]), ..., NUMBERS, st.none() | st.sampled_from(columns)
        return st.lists(
            st.builds(Update, parts[0], field(Update, "op"), *parts[2:]), max_size=3
        ).map(tuple)

    def field(owner, name):
        hint = next(each.type for each in msgspec.structs.fields(owner) if each.name == name)
        if get_origin(hint) is Annotated:
            return st.integers(get_args(hint)[1].ge, 3)
        if get_origin(hint) is Literal:
            return st.sampled_from(get_args(hint))
        terms = st.lists(st.tuples(st.sampled_from(sensed), NUMBERS), min_size=1, max_size=3)
        plain = {int: st.sampled_from(known), bool: st.booleans(), Condition: conditions(known)}
        plain |= {int | None: st.none() | plain[int], Finite: NUMBERS}
        return (plain | {Terms: terms.map(tuple), float: NUMBERS}).get(hint, events(known))

    if kind is Variable:
        limits = (
            st.sampled_from([-inf, 0.0]),
            st.sampled_from([inf, 2.0]),
            st.sampled_from([0.0, 3.0]),
        )
        return st.builds(
            kind,
            st.just(column),
            updates(sensed),
            updates(known),
            NUMBERS | st.just(np.nan),
            *limits,
        )
    if kind is Machine:
        move = st.tuples(events(known), st.tuples(*[st.integers(0, 2)] * 3))
        return st.builds(kind, st.just(column), st.lists(move, min_size=1, max_size=3).map(tuple))
    point, cost = st.tuples(*[st.sampled_from(sensed)] * 2), OPTIONS.column + 1
    flag, place = st.booleans(), st.just((cost, cost))
    among = st.builds(Among, st.just(OPTIONS.column), events([cost]), place, point, NUMBERS, flag)
    places = st.lists(st.tuples(NUMBERS, NUMBERS), min_size=1, max_size=3).map(tuple)
    parts = {
        Pick: (among, st.sampled_from([None, cost]), flag),
        Count: (among,),
        Mean: (among, st.just(cost)),
        Field: (st.just(OPTIONS.column), st.sampled_from(sensed), st.just(cost)),
        Distance: (point | st.just(()), point, flag),
        Towards: (point, point, st.integers(0, 1)),
        Bearing: (point, point, st.none() | st.sampled_from(sensed), flag),
        Round: (point, places, NUMBERS, events(sensed)),
        Waypoint: (st.tuples(NUMBERS, NUMBERS), st.just(0), st.none() | st.sampled_from(sensed)),
    }
    if kind in parts:
        return st.builds(kind, st.just(column), *parts[kind])
    drawn = st.builds(
        kind, st.just(column), *(field(kind, name) for name in kind.__struct_fields__[1:])
    )
    return drawn.filter(lambda each: min(reads(tuple(each.before())), default=0) >= 0)


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.__name__)
@given(data=st.data())
def test_training_and_play_agree(kind, data):
    kinds = data.draw(
        st.permutations([kind, *data.draw(st.lists(st.sampled_from(KINDS), max_size=3))])
    )
    drawn = tuple(data.draw(definitions(each, at)) for at, each in enumerate(kinds, FIRST))
    program = Program((OPTIONS,), drawn, Decider(Tree({0: 1})), (Variant("a", {}, {}),))
    model = AutoModel(DATASET.schema, Program.of_data(program.to_data()))

    rows = []
    for episode in EPISODES:
        memory = model.begin(0)
        for step in episode.steps:
            rows.append(model.interpreter.row(memory[2], step.seen))
            memory = model.advance(memory, step.seen, step.action)
    trained = steps_of(DATASET, np.arange(len(DATASET))).plus(*drawn).table
    for each in drawn:
        played = [row[each.column] for row in rows]
        np.testing.assert_allclose(
            played, trained[each.column].values, atol=1e-12, err_msg=str(each)
        )
    assert model.explain().lines
