"""Which moment each command in a match log answered.

Sees do not come in every cycle, and neither log says when they do. But a player that turns,
runs or kicks straight at the ball or the goal shows which moment it was looking at.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping
from math import inf

from .. import commands

_AGES = range(4)
"""How many cycles old a player's latest see can be when its command arrives."""

_OFTEN = 1 / 3


def scheduled_sees(periods: Mapping[int, float]) -> set[int]:
    """The steps with a see in synchronous sight, from the period of the view at each step.

    The server counts cycles since the last see. A narrow view has one in every cycle, so from a
    player's first narrow view on, the count is certain.
    """
    sees, last = set(), -inf
    for step, period in periods.items():
        if step - last >= period:
            sees.add(last := step)
    return sees


def ages_of_sees(
    sent: Mapping[int, str], targets: Callable[[int], Collection[int]], period: int
) -> dict[int, int]:
    """The age of the see behind each message, by the step at which it was `sent`.

    `targets` gives the directions of the ball and the goal at a step. The server's schedule of
    sees repeats after `period` cycles.
    """
    aims = {step: aim for step, message in sent.items() if (aim := _aim(message))}
    fitting = {
        step: [age for age in _AGES if direction in targets(step - age)]
        for step, (_, direction) in aims.items()
    }
    usual = _usual_ages(fitting, period)
    ages = {step: usual.get(step % period, 0) for step in sent}
    # In real time a command races the see of its cycle, so its own aim overrules the schedule,
    # unless such commands seldom aim at anything and a hit is mere chance.
    tries = Counter(name for name, _ in aims.values())
    hits = Counter(aims[step][0] for step, fits in fitting.items() if fits)
    for step, fits in fitting.items():
        name = aims[step][0]
        if fits and ages[step] not in fits and hits[name] >= _OFTEN * tries[name]:
            ages[step] = fits[0]
    return ages


def _usual_ages(fitting: Mapping[int, list[int]], period: int) -> dict[int, int]:
    votes: dict[int, Counter[int]] = defaultdict(Counter)
    for step, fits in fitting.items():
        for age in _AGES[1:]:
            # Hits by chance go both ways, so an older see must win clearly.
            now, then = 0 in fits, age in fits
            votes[step % period][age] += (then and not now) - 2 * (now and not then)
    best = {slot: by_age.most_common(1)[0] for slot, by_age in votes.items()}
    return {slot: age for slot, (age, lead) in best.items() if lead >= 2}


def _aim(message: str) -> tuple[str, float] | None:
    for name, arguments in commands.split(message):
        if name in ("turn", "dash", "kick") and (params := commands.parameters(name, arguments)):
            return name, params.get("moment", params.get("direction", 0.0))
    return None
