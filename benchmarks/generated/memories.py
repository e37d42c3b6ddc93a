"""Kinds of memory. Each draws its details, and returns what turns percepts into small numbers."""

from collections.abc import Callable, Iterator

from benchmarks.generated.senses import Percept, Senses

type Moods = Callable[[list[Percept]], Iterator[int]]


def reactive(senses: Senses) -> Moods:
    one, other, third = senses.event(0.3), senses.event(0.4), senses.event(0.5)
    return lambda percepts: (2 if one(p) else int(other(p) and third(p)) for p in percepts)


def latch(senses: Senses) -> Moods:
    on, off = (senses.event(senses.random.uniform(0.02, 0.08)) for _ in range(2))

    def moods(percepts: list[Percept]) -> Iterator[int]:
        armed = False
        for percept in percepts:
            armed = on(percept) or (armed and not off(percept))
            yield armed

    return moods


def toggle(senses: Senses) -> Moods:
    flip = senses.event(senses.random.uniform(0.03, 0.2))

    def moods(percepts: list[Percept]) -> Iterator[int]:
        side = False
        for percept in percepts:
            side ^= flip(percept)
            yield side

    return moods


def count(senses: Senses) -> Moods:
    """Every nth event, n events since a reset, or more of one event than of another."""
    random = senses.random
    kind, most = random.choice(["every", "since", "balance"]), random.randint(3, 9)
    up = senses.event(random.uniform(0.15, 0.3))
    down = senses.event(0.2 if kind == "balance" else 0.03)

    def moods(percepts: list[Percept]) -> Iterator[int]:
        tally = 0
        for percept in percepts:
            if kind == "every":
                tally = tally % most + up(percept)
            elif kind == "since":
                tally = 0 if down(percept) else tally + up(percept)
            else:
                tally = max(0, min(most, tally + up(percept) - down(percept)))
            yield tally > most / 2 if kind == "balance" else tally >= most

    return moods


def timer(senses: Senses) -> Moods:
    length, restarts = senses.random.randint(4, 30), senses.random.random() < 0.5
    start = senses.event(0.6 / length)

    def moods(percepts: list[Percept]) -> Iterator[int]:
        left = 0
        for percept in percepts:
            left = length if start(percept) and (restarts or not left) else max(left - 1, 0)
            yield left > 0

    return moods


def cycle(senses: Senses) -> Moods:
    random = senses.random
    script = [0, 1, *random.choices(range(3), k=random.randint(3, 22))]
    pause = senses.event(0.25) if random.random() < 0.5 else lambda percept: False

    def moods(percepts: list[Percept]) -> Iterator[int]:
        place = 0
        for percept in percepts:
            yield script[place % len(script)]
            place += not pause(percept)

    return moods


def delay(senses: Senses) -> Moods:
    steps, symbol = senses.random.randint(11, 30), senses.symbol(3)
    return lambda percepts: (
        symbol(percepts[at - steps]) if at >= steps else 0 for at in range(len(percepts))
    )


def last_seen(senses: Senses) -> Moods:
    name = senses.number(90, hidden=senses.random.uniform(0.85, 0.96), low=-90)
    edge = senses.random.choice([0, 15, 30])

    def moods(percepts: list[Percept]) -> Iterator[int]:
        last = 0
        for percept in percepts:
            last = last if percept[name] is None else percept[name]
            yield 1 if last > edge else 2 if last < -edge else 0

    return moods


def accumulator(senses: Senses) -> Moods:
    """A sum that is emptied or drawn on when full, or emptied by an event."""
    random = senses.random
    kind, top = random.choice(["empties", "carries", "event"]), random.choice([1, 5, 20])
    name, full, spill = senses.number(top), top * random.randint(3, 9), senses.event(0.05)

    def moods(percepts: list[Percept]) -> Iterator[int]:
        total = 0.0
        for percept in percepts:
            total = 0.0 if kind == "event" and spill(percept) else total + percept[name]
            yield total > full
            if total > full and kind != "event":
                total = total - full if kind == "carries" else 0.0

    return moods


def machine(senses: Senses, states: int = 12) -> Moods:
    """A Mealy machine in which every state can be reached from every other."""
    random = senses.random
    inputs = random.randint(2, 4)
    symbol = senses.symbol(inputs)
    moves = [random.choices(range(states), k=inputs) for _ in range(states)]
    outputs = [random.choices(range(3), k=inputs) for _ in range(states)]
    for state, targets in enumerate(moves):
        targets[random.randrange(inputs)] = (state + 1) % states

    def moods(percepts: list[Percept]) -> Iterator[int]:
        state = 0
        for percept in percepts:
            yield outputs[state][symbol(percept)]
            state = moves[state][symbol(percept)]

    return moods
