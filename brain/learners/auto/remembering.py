"""What a register remembers, as a sentence and as a state diagram."""

from collections.abc import Iterator
from dataclasses import replace
from math import isfinite

from brain.core.explanation import StateDiagram, Transition
from brain.learners.auto.layout import ACTION
from brain.learners.auto.registers import Delay, Event, Machine, Register, Update, Variable
from brain.learners.auto.wording import stored_column
from brain.learners.rules.condition import Condition
from brain.learners.rules.wording import Words, number
from brain.support.phrases import listed

_MOST_STATES = 12
_VERBS = {
    "set": "set it to",
    "add": "add",
    "times": "multiply it by",
    "max": "raise it to",
    "min": "lower it to",
}


def sentence(register: Register, words: Words) -> str:
    return f"Remember {words.names[register.column]}: {_meaning(register, words)}."


def _meaning(register: Register, words: Words) -> str:
    if isinstance(register, Machine):
        return f"one of {register.size} states, which changes after each step as drawn below"
    if isinstance(register, Delay):
        counted = f", counting only those with {_event(words, register.when)}" * bool(register.when)
        steps = f"{register.steps} step{'s' * (register.steps > 1)}"
        return f"{words.columns([register.source])} {steps} ago{counted}"
    source, start = stored_column(register), words.value(register.column, register.start)
    if source is not None and len(register.updates) == 1:
        return _stored(source, register.updates[0].when, words) + f" ({start} at first)"
    changes = [f"starts at {start}"]
    changes += [
        f"on {_event(words, each.when)}, {_change(each, words)}" for each in register.before
    ]
    changes += [f"after {_event(words, e.when)}, {_change(e, words)}" for e in register.after]
    changes += [f"count modulo {number(register.modulus)}"] * bool(register.modulus)
    limits = {"never below": register.low, "never above": register.high}
    changes += [f"{side} {number(limit)}" for side, limit in limits.items() if isfinite(limit)]
    return "; ".join(changes)


def _stored(source: int, when: Event, words: Words) -> str:
    name = words.columns([source])
    if source == ACTION and (actions := _actions_in(when)):
        return f"which of {listed((words.value(ACTION, a) for a in actions), 'and')} came last"
    if source == ACTION and len(when) == 1 and (when[0].column, when[0].op) == (ACTION, "not in"):
        others = listed((words.value(ACTION, code) for code in when[0].operand), "or")
        return f"the last action other than {others}"
    if not when:
        return f"{name}, as it was when last {'taken' if source <= ACTION else 'observed'}"
    return f"{name}, as it was at the last step with {_event(words, when)}"


def _actions_in(when: Event) -> tuple[float, ...]:
    """The actions, if the event is only that one of them was taken."""
    plain = len(when) == 1 and (when[0].column, when[0].op) == (ACTION, "in")
    return when[0].operand if plain else ()


def _event(words: Words, event: Event) -> str:
    return words.all_of(event) or "every step"


def _change(update: Update, words: Words) -> str:
    if update.op == "add" and update.amount < 0:
        return f"subtract {words.sum([(update.source, -update.amount)])}"
    return f"{_VERBS[update.op]} {words.sum([(update.source, update.amount)])}"


def diagram(register: Register, words: Words) -> StateDiagram | None:
    """None for a register that has too many values to draw."""
    if isinstance(register, Delay):
        return None
    found = _machine(register, words) if isinstance(register, Machine) else _walk(register, words)
    if not found:
        return None
    labels: dict[tuple[str, str], list[str]] = {}
    for each in found:
        labels.setdefault((each.source, each.target), []).append(each.label)
    start = words.value(register.column, register.start)
    return StateDiagram(
        f"States of {words.names[register.column]}",
        tuple(dict.fromkeys([start, *(old for old, _ in labels), *(new for _, new in labels)])),
        tuple(Transition(old, new, " | ".join(ways)) for (old, new), ways in labels.items()),
    )


def _machine(machine: Machine, words: Words) -> list[Transition]:
    found = []
    for state in range(machine.size):
        targets = {pattern: to[state] for pattern, to in machine.moves}
        for pattern, target in targets.items():
            if target != state:
                others = [each for each in targets if targets[each] != target]
                label = _event(words, _telling(machine.tests, pattern, others))
                found.append(Transition(str(state), str(target), label))
    return list(dict.fromkeys(found))


def _telling(tests: Event, pattern: int, others: list[int]) -> Event:
    """Few of a machine's tests that tell one input from others; those that hold, if it can."""
    needed = (1 << len(tests)) - 1
    for bit in sorted(range(len(tests)), key=lambda bit: pattern >> bit & 1):
        if all((pattern ^ other) & needed & ~(1 << bit) for other in others):
            needed &= ~(1 << bit)
    return tuple(
        test if pattern >> bit & 1 else _failing(test)
        for bit, test in enumerate(tests)
        if needed >> bit & 1
    )


def _failing(test: Condition) -> Condition:
    """Its opposite, without a clause for the unobserved unless the test is only about that."""
    return ~test if test.operand == () else replace(~test, unseen=False)


def _walk(variable: Variable, words: Words) -> list[Transition]:
    """The values that its updates reach, one at a time."""
    column = variable.column
    if any(each.source is not None and not _spelt_out(each) for each in variable.updates):
        return []
    found, values = [], [variable.start]
    for value in values:
        for update in _single_updates(variable):
            own = tuple(each for each in update.when if each.column == column)
            alone = replace(variable, before=(replace(update, when=own),), after=())
            following = alone.read(value, {})
            old, new = words.value(column, value), words.value(column, following)
            if new != old:
                label = _event(words, tuple(each for each in update.when if each not in own))
                found.append(Transition(old, new, label))
                values += [] if following in values else [following]
        if len(values) > _MOST_STATES:
            return []
    return found


def _single_updates(variable: Variable) -> Iterator[Update]:
    for update in variable.updates:
        yield from _spelt_out(update) or [update]


def _spelt_out(update: Update) -> list[Update]:
    """An update that stores one of a few actions, as an update for each."""
    return [
        Update((replace(update.when[0], operand=(code,)),), update.op, code * update.amount)
        for code in (_actions_in(update.when) if update.source == ACTION else ())
    ]
