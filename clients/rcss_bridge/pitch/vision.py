"""What a player senses of the true state, worded and blurred as rcssserver does it."""

from cmath import phase
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from math import cos, degrees, exp, log, radians
from random import Random
from typing import Any

from ..field import HALF_LENGTH, HALF_WIDTH, LANDMARKS, bearing, forward, polar, wrapped
from .physics import Ball, Figure, Mover

_FELT_WITHIN = 3.0
_LINES = {"r": (0, HALF_LENGTH), "b": (90, HALF_WIDTH), "l": (180, HALF_LENGTH)}
_LINES["t"] = (-90, HALF_WIDTH)


@dataclass(slots=True)
class Eyes:
    synch_see: bool = False
    width: str = "normal"
    quality: str = "high"

    @property
    def angle(self) -> int:
        if self.synch_see:
            return {"narrow": 60, "normal": 120, "wide": 180}[self.width]
        return {"narrow": 45, "normal": 90, "wide": 180}[self.width]

    @property
    def period(self) -> float:
        """The cycles from one see to the next."""
        return self.angle / (120 if self.quality == "low" else 60)


def sense_body(time: int, figure: Figure, eyes: Eyes) -> str:
    heading = wrapped(bearing(figure.velocity) - figure.body - figure.neck)
    return (
        f"(sense_body {time} (view_mode {eyes.quality} {eyes.width}) "
        f"(stamina {figure.stamina:g} {figure.effort:g}) "
        f"(speed {abs(figure.velocity):.2f} {heading:.0f}) (head_angle {figure.neck:.0f}))"
    )


def see(
    time: int, viewer: Figure, eyes: Eyes, ball: Ball, figures: Iterable[Figure], rng: Random
) -> str:
    gaze = viewer.body + viewer.neck
    here, turned, edge = viewer.place, polar(1, -gaze), cos(radians(eyes.angle / 2))
    entries = []
    for name, place in LANDMARKS.items():
        offset = (place - here) * turned
        distance = abs(offset)
        if offset.real > distance * edge:
            entries.append((name, _blurred(round(log(distance) * 100)), _direction(offset), ""))
    for mover in (ball, *figures):
        offset = (mover.place - here) * turned
        distance = abs(offset)
        if mover is viewer or not distance:
            continue
        shown = _blurred(round(log(distance) * 10) * 10)
        if offset.real > distance * edge:
            clear = rng.uniform(20, 40) > distance
            more = _changes(mover, viewer, float(shown)) if clear else ""
            if isinstance(mover, Figure) and clear:
                body = mover.body - gaze
                more += f" {wrapped(body):.0f} {wrapped(body + mover.neck):.0f}"
            known = eyes.synch_see or rng.uniform(40, 60) > distance
            entries.append((_name(mover, clear, known), shown, _direction(offset), more))
        elif distance <= _FELT_WITHIN:
            entries.append(("B" if mover is ball else "P", shown, _direction(offset), ""))
    entries += _lines(here, gaze)
    if eyes.quality == "low":
        words = [f" (({name}) {direction})" for name, _, direction, _ in entries]
    else:
        words = [f" (({name}) {far} {direction}{more})" for name, far, direction, more in entries]
    return f"(see {time}{''.join(words)})"


def scene(side: str, ball: Ball, figures: Iterable[Figure]) -> dict[str, Any]:
    """The true state for a drawing, turned so that `side` attacks to the right.

    A player is x, y, facing, 1 for that side or -1 for the other, and its shirt number.
    """
    sign = forward(side)

    def point(mover: Mover) -> list[float]:
        return [round(mover.place.real * sign, 1), round(mover.place.imag * sign, 1)]

    about = 0 if sign > 0 else 180
    players = [
        [*point(each), round(wrapped(each.body + about)), sign * forward(each.side), each.number]
        for each in figures
    ]
    return {"ball": point(ball), "players": players}


@cache
def _blurred(hundredths_of_log: int) -> str:
    return f"{round(exp(hundredths_of_log / 100), 1):g}"


def _direction(offset: complex) -> int:
    return round(degrees(phase(offset)))


def _name(mover: Mover, with_number: bool, with_team: bool) -> str:
    if not isinstance(mover, Figure):
        return "b"
    if with_number:
        return f'p "{mover.team}" {mover.number}'
    return f'p "{mover.team}"' if with_team else "p"


def _changes(mover: Mover, viewer: Figure, shown_distance: float) -> str:
    rate = (mover.velocity - viewer.velocity) / (mover.place - viewer.place)
    return f" {shown_distance * round(rate.real * 50) / 50:.3f} {degrees(rate.imag):.1f}"


def _lines(here: complex, gaze: float) -> Iterator[tuple[str, str, int, str]]:
    """The edge of the pitch at which the gaze leaves it."""
    crossings = []
    for name, (outwards, distance) in _LINES.items():
        angle = wrapped(outwards - gaze)
        gap = distance - (here * polar(1, -outwards)).real
        if abs(angle) < 89.9 and gap > 0:
            crossings.append((gap / cos(radians(angle)), name, angle))
    if crossings:
        distance, name, angle = min(crossings)
        slant = round(angle - 90 if angle > 0 else angle + 90)
        yield f"l {name}", _blurred(round(log(distance) * 100)), slant, ""
