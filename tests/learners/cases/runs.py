"""Runs written as the papers write them: percept, action, percept, action..."""

import brain
from brain import Action, Episode, Situation, Step


def situation(percept, legal=None):
    return Situation.of(percept if isinstance(percept, dict) else {"x": percept}, legal)


def episode(*run):
    pairs = zip(run[0::2], run[1::2], strict=True)
    return Episode([Step(situation(percept), name and Action(name)) for percept, name in pairs])


def asking(model, *query, legal=None):
    """The memory and the situation at the end of a run that ends with a percept."""
    memory = model.begin(0)
    for step in episode(*query[:-1]).steps:
        memory = model.advance(memory, step.seen, step.action)
    return memory, situation(query[-1], legal)


def answer(model, *query, legal=None):
    return model.choose(*asking(model, *query, legal=legal)).action.name


def accuracy(model, held_out):
    steps = list(brain.replay(model, held_out))
    right = [model.choose(memory, step.seen).action == step.action for step, memory in steps]
    return sum(right) / len(right)
