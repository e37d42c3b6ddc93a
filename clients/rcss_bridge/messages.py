"""What the server says. Text that does not fit gives None, or is passed over; nothing raises."""

import re
from typing import NamedTuple

from .field import LANDMARKS

# Bounded, so that whatever matches is finite, and a long run of digits costs no backtracking.
NUMBER = r"(-?[0-9]{1,9}(?:\.[0-9]++)?(?:e-[0-9]+|e\+0[0-9])?)"
_MEASURES = re.compile(rf"{NUMBER}(?: {NUMBER})?(?: {NUMBER} {NUMBER})?[ )]")
_WELCOME = re.compile(r"\((?:init|reconnect) ([lr]) (?:([0-9]{1,2}) )?(\w+)\)")
_TIME = re.compile(r"\(\w+ ([0-9]{1,9})[ )]")
_CALL = re.compile(r"\(hear [0-9]+ referee (\w{1,40})\)")
_SCORE = re.compile(r"\(score [0-9]+ ([0-9]{1,4}) ([0-9]{1,4})\)")
_BODY = re.compile(
    rf"\(sense_body [0-9]+ \(view_mode (high|low) (narrow|normal|wide)\) \(stamina {NUMBER}[^)]*\)"
    rf" \(speed {NUMBER}[^)]*\)(?: \(head_angle {NUMBER}\))?"
)

# Versions up to 5 spell names out. A capital marks what is felt nearby, outside the view.
_LONG = {"f": "flag", "g": "goal"}
_LANDMARKS = LANDMARKS | {_LONG[name[0]] + name[1:]: at for name, at in LANDMARKS.items()}
_BALLS = {"b", "B", "ball", "Ball"}
_GOALS = {"g l": "l", "g r": "r", "goal l": "l", "goal r": "r"}


class Welcome(NamedTuple):
    side: str
    number: int | None
    """Not given to a player that reconnects."""
    mode: str


class Body(NamedTuple):
    quality: str
    width: str
    stamina: float
    speed: float
    head_angle: float


class Seen(NamedTuple):
    distance: float | None
    """None in low quality."""
    direction: float
    """From the head."""
    distance_change: float | None = None
    direction_change: float | None = None


class Sight(NamedTuple):
    ball: Seen | None
    goals: dict[str, Seen]
    """By side."""
    players: list[tuple[str | None, Seen]]
    """Each with its team's name, where that could be made out."""
    landmarks: list[tuple[complex, str]]
    """Where each stands, and its text for `measures`: there are many, and a few are enough."""


def text_of(datagram: bytes) -> str:
    """The server, like us, reads up to the first NUL."""
    return datagram.partition(b"\0")[0].decode("latin-1")


def welcome(message: str) -> Welcome | None:
    found = _WELCOME.match(message)
    return found and Welcome(found[1], int(found[2]) if found[2] else None, found[3])


def time_of(message: str) -> int | None:
    found = _TIME.match(message)
    return int(found[1]) if found else None


def referee_call(message: str) -> str | None:
    found = _CALL.match(message)
    return found[1] if found else None


def score(message: str) -> tuple[int, int] | None:
    """Our goals, and theirs."""
    found = _SCORE.match(message)
    return found and (int(found[1]), int(found[2]))


def body(message: str) -> Body | None:
    found = _BODY.match(message)
    if found is None:
        return None
    quality, width, stamina, speed, head_angle = found.groups()
    return Body(quality, width, float(stamina), float(speed), float(head_angle or 0))


def sight(message: str) -> Sight:
    ball = None
    goals, players, landmarks = {}, [], []
    for entry in message.split("((")[1:]:
        name, _, text = entry.partition(") ")
        if name in _LANDMARKS:
            landmarks.append((_LANDMARKS[name], text))
            if name in _GOALS and (goal := measures(text)):
                goals[_GOALS[name]] = goal
        elif name in _BALLS:
            ball = measures(text)
        elif name.startswith(("p", "P")) and (player := measures(text)):
            words = name.split()
            players.append((words[1].strip('"') if len(words) > 1 else None, player))
    return Sight(ball, goals, players, landmarks)


def measures(text: str) -> Seen | None:
    found = _MEASURES.match(text)
    if found is None:
        return None
    first, direction, distance_change, direction_change = found.groups()
    if direction is None:
        return Seen(None, float(first))
    if distance_change is None:
        return Seen(float(first), float(direction))
    return Seen(float(first), float(direction), float(distance_change), float(direction_change))
