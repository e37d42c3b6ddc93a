"""The compiled loops of the search. Plain loops only, since those compile quickly."""

from math import ceil, floor, log

from numba import njit

from brain.learners.rules.table import Codes, Floats

SET, ADD, TIMES, MAX, MIN = range(5)


@njit(cache=True)
def run_variable(
    operands: Floats, program: Floats, early: int, frame: Floats, ages: Codes, values: Floats
) -> None:
    """`Variable.read` and `write` at every step.

    An operand is NaN where its update does not happen. A row of `program` is the operation, the
    amount, and the range that the variable must be in, with whether it may be unobserved.
    """
    start, low, high, modulus = frame[0], frame[1], frame[2], frame[3]
    value = start
    for step in range(len(values)):
        if ages[step] == 0:
            value = start
        values[step] = value
        for at in range(len(program)):
            amount = program[at, 1] * operands[at, step]
            allowed = program[at, 2] <= value <= program[at, 3]
            if amount == amount and (allowed or (value != value and program[at, 4] > 0)):
                op = program[at, 0]
                if op == ADD:
                    value += amount
                elif op == TIMES:
                    value *= amount
                elif op == SET or not (value >= amount if op == MAX else value <= amount):
                    value = amount
                if modulus and not 0 <= value < modulus:
                    value %= modulus
                value = low if value < low else high if value > high else value
            if at < early:
                values[step] = value


@njit(cache=True)
def run_machine(moves: Codes, symbols: Codes, ages: Codes, values: Floats) -> None:
    state = 0
    for step in range(len(values)):
        if ages[step] == 0:
            state = 0
        values[step] = state
        state = moves[symbols[step], state]


@njit(cache=True)
def gain(values: Floats, steps: Codes, sizes: Codes, costs: Floats, tally: Codes) -> float:
    """The nats that these values save, over all the cells of a context.

    `steps` holds rows, their cells and their labels; `sizes` the numbers of cells, labels and
    bins; `costs` the Dirichlet terms of a count and of a total. Each cell takes the best of no
    split, a threshold, one value against the rest, and a leaf for each value.
    """
    rows, cells, kinds, bins = steps[0], sizes[0], sizes[1], sizes[2]
    low, high, whole = 1e300, -1e300, True
    for row in rows:
        value = values[row]
        low = value if value < low else low
        high = value if value > high else high
        whole &= not value > floor(value if -1e15 < value < 1e15 else 0.0)
    if not low <= high or not high - low < 1e300:
        return 0.0
    scale = 1.0
    if whole and high - low < bins - 1:
        bins = int(high - low) + 2
    elif high - low > 1e-200:
        scale = (bins - 3) / (high - low)
    origin = ceil(low * scale) - 1  # so that no bin holds values on both sides of zero
    width = kinds + 1  # a bin's counts, and then their total
    for at in range((cells * bins + 2) * width):
        tally[at] = 0
    for at in range(len(rows)):
        value = values[rows[at]]
        place = max(0, min(bins - 1, ceil(value * scale) - origin)) if value == value else 0
        place = (2 + steps[1, at] * bins + place) * width
        tally[place + steps[2, at]] += 1
        tally[place + kinds] += 1
    saved = 0.0
    for cell in range(cells):
        first, used = (2 + cell * bins) * width, 0
        for at in range(2 * width):  # the cell's counts, and then those below a threshold
            tally[at] = 0
        for place in range(first, first + bins * width, width):
            if tally[place + kinds]:
                used += 1
                for at in range(width):
                    tally[at] += tally[place + at]
        unsplit = 0.0
        for at in range(width):
            unsplit += costs[at // kinds, tally[at]]
        halves, leaves = unsplit, 0.0
        for place in range(first, first + bins * width, width):
            if tally[place + kinds]:
                own = rest = sides = 0.0
                for at in range(width):
                    table, count = costs[1 if at == kinds else 0], tally[place + at]
                    tally[width + at] += count
                    own += table[count]
                    rest += table[tally[at] - count]
                    sides += table[tally[width + at]] + table[tally[at] - tally[width + at]]
                leaves += own + 1
                sides = own + rest if own + rest < sides else sides
                halves = sides if sides < halves else halves
        halves += 1 + log(used + 1)
        least = halves if halves < leaves else leaves
        saved += unsplit - least if least < unsplit else 0.0
    return saved


@njit(cache=True)
def best_cut(
    values: Floats, order: Codes, slots: Codes, kinds: int, xlogx: Floats, tally: Codes
) -> tuple[float, int]:
    """The one threshold that tells the most about labels within cells, and its place in `order`.

    A row's slot is `cell * (kinds + 1) + label`, or negative to leave the row out.
    """
    for at in range(tally.shape[1]):
        tally[0, at] = tally[1, at] = 0
    for slot in slots:
        if slot >= 0:
            tally[1, slot] += 1
            tally[1, slot - slot % (kinds + 1) + kinds] += 1
    saved, most, where, previous = 0.0, 0.0, -1, -1
    for at in range(len(order)):
        slot = slots[order[at]]
        if slot < 0:
            continue
        if saved > most and previous >= 0:
            below = values[order[previous]]
            if below == below and below != values[order[at]]:
                most, where = saved, previous
        for sign in (1, -1):
            left, right = tally[0, slot], tally[1, slot]
            saved += sign * (xlogx[left + 1] - xlogx[left] + xlogx[right - 1] - xlogx[right])
            tally[0, slot], tally[1, slot] = left + 1, right - 1
            slot += kinds - slot % (kinds + 1)
        previous = at
    return most, where


@njit(cache=True, fastmath=True)
def expect(
    moves: Floats,
    emits: Floats,
    start: Floats,
    steps: Codes,
    beliefs: Floats,
    move_counts: Floats,
    emit_counts: Floats,
) -> float:
    """The forward-backward pass of EM over some steps of one episode.

    `steps` holds input symbols and rows of `emits`. Returns the log-likelihood, adds to the
    counts, and leaves the odds of the first state in `beliefs[0]`.
    """
    size, length = len(start), steps.shape[1]
    likelihood = 0.0
    for state in range(size):
        beliefs[0, state] = start[state]
    for step in range(length):
        now, following, emit = beliefs[step], beliefs[step + 1], emits[steps[1, step]]
        total = 0.0
        for state in range(size):
            now[state] *= emit[state]
            total += now[state]
            following[state] = 0.0
        likelihood += log(total)
        move = moves[steps[0, step]]
        for state in range(size):
            now[state] = share = now[state] / total
            if share > 1e-5:
                for target in range(size):
                    following[target] += share * move[state, target]
    later, ahead = beliefs[length], beliefs[length + 1]
    for state in range(size):
        later[state] = 1.0
    for step in range(length - 1, -1, -1):
        now, move, emit = beliefs[step], moves[steps[0, step]], emits[steps[1, step]]
        total = 1e-300
        for state in range(size):
            reach = 0.0
            if now[state] > 1e-5:
                for target in range(size):
                    reach += move[state, target] * later[target]
            ahead[state] = reach
            total += reach * now[state]
        counts = move_counts[steps[0, step]]
        for state in range(size):
            if now[state] > 1e-5:
                share = now[state] / total
                for target in range(size):
                    counts[state, target] += share * later[target]
        for state in range(size):
            later[state] = ahead[state] * emit[state] / total
            now[state] *= ahead[state] / total
            emit_counts[steps[1, step], state] += now[state]
    return likelihood
