"""What a variable remembers, as a name, a sentence and a state diagram."""

from math import isfinite

from brain.core.explanation import StateDiagram, Transition
from brain.learners.auto.interpreter import performed
from brain.learners.auto.layout import ACTION
from brain.learners.auto.memory.variable import Update, Variable
from brain.learners.auto.words import ProgramWords
from brain.learners.words import number
from brain.ml.condition import Event
from brain.support.phrases import listed

_MOST_STATES = 12
_VERBS = {
    "set": "set it to",
    "add": "add",
    "times": "multiply it by",
    "max": "raise it to",
    "min": "lower it to",
}


def stem(variable: Variable, words: ProgramWords) -> str:
    updates = variable.updates
    if variable.copied is not None:
        return f"last_{words.noun(variable.copied)}"
    if any(each.source is not None for each in updates):
        return next((each.op for each in updates if each.op in ("max", "min")), "sum")
    if variable.modulus:
        return "phase"
    if all(each.op == "set" for each in updates):
        return "mode"
    return "timer" if any(each.op == "add" and not each.when for each in updates) else "count"


def meaning(variable: Variable, words: ProgramWords) -> str:
    source, start = variable.copied, words.value(variable.column, variable.start)
    if source is not None and len(variable.updates) == 1:
        return _stored(source, variable.updates[0].when, words) + f" ({start} at first)"
    changes = [f"starts at {start}"]
    changes += [f"on {words.event(each.when)}, {_change(each, words)}" for each in variable.early]
    changes += [f"after {words.event(e.when)}, {_change(e, words)}" for e in variable.late]
    changes += [f"count modulo {number(variable.modulus)}"] * bool(variable.modulus)
    limits = {"never below": variable.low, "never above": variable.high}
    changes += [f"{side} {number(limit)}" for side, limit in limits.items() if isfinite(limit)]
    return "; ".join(changes)


def _stored(source: int, when: Event, words: ProgramWords) -> str:
    name = words.columns([source])
    if source == ACTION and (actions := _actions_in(when)):
        return f"which of {listed((words.value(ACTION, a) for a in actions), 'and')} came last"
    if source == ACTION and len(when) == 1 and (when[0].column, when[0].op) == (ACTION, "not in"):
        others = listed((words.value(ACTION, code) for code in when[0].values), "or")
        return f"the last action other than {others}"
    if not when:
        return f"{name}, as it was when last {'taken' if source <= ACTION else 'observed'}"
    return f"{name}, as it was at the last step with {words.event(when)}"


def _actions_in(when: Event) -> tuple[float, ...]:
    """The actions, if the event is only that one of them was taken."""
    plain = len(when) == 1 and (when[0].column, when[0].op) == (ACTION, "in")
    return when[0].values if plain else ()


def _change(update: Update, words: ProgramWords) -> str:
    if update.op == "add" and update.amount < 0:
        return f"subtract {words.sum([(update.source, -update.amount)])}"
    return f"{_VERBS[update.op]} {words.sum([(update.source, update.amount)])}"


def diagram(variable: Variable, words: ProgramWords) -> StateDiagram | None:
    """The values that its updates reach, one at a time. None if there are too many to draw."""
    column = variable.column
    if any(each.source is not None and not _spelt_out(each) for each in variable.updates):
        return None
    arrows, values = [], [variable.start]
    for value in values:
        for update in (one for each in variable.updates for one in _spelt_out(each) or [each]):
            own = tuple(each for each in update.when if each.column == column)
            following = performed([variable.statement(update.but(when=own))], {column: value})[
                column
            ]
            old, new = words.value(column, value), words.value(column, following)
            if new != old:
                label = words.event(tuple(each for each in update.when if each not in own))
                arrows.append(Transition(old, new, label))
                values += [] if following in values else [following]
        if len(values) > _MOST_STATES:
            return None
    start = words.value(column, variable.start)
    return StateDiagram.of(f"States of {words.names[column]}", start, arrows)


def _spelt_out(update: Update) -> list[Update]:
    """An update that stores one of a few actions, as an update for each."""
    return [
        Update(((update.when[0]).but(values=(code,)),), update.op, code * update.amount)
        for code in (_actions_in(update.when) if update.source == ACTION else ())
    ]
