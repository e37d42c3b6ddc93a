"""What a player says: actions as commands, and commands as actions."""

import re
from collections.abc import Iterator, Mapping
from math import cos, isfinite, radians
from typing import NamedTuple

from brain import Action, SchemaError, SettingError

BODY_COMMANDS = {
    "dash": ("power", "direction"),
    "dash_legs": ("left_power", "left_direction", "right_power", "right_direction"),
    "turn": ("moment",),
    "kick": ("power", "direction"),
    "move": ("x", "y"),
    "catch": ("direction",),
    "tackle": ("direction", "foul"),
}
"""Each one's parameters, in the order sent. The server runs one of these in a cycle."""

TACKLE_DIRECTION_VERSION = 12
"""Below this version, a tackle has a `power` in place of a direction, and goes straight ahead."""

NECK = "neck"
"""The parameter, of any action, that turns the neck in the same cycle."""

OPTIONAL = {("dash", "direction"), ("tackle", "foul")}
"""Parameters that a command may leave out, which then count as 0."""

_TEAM_NAME = re.compile(r"[A-Za-z0-9_-]{1,15}")
_COMMAND = re.compile(r"\(\s*+(\w++)([^()]*+)\)")
_LEGS = re.compile(r"\(\s*+dash\s*+((?:\(\s*+(?:l|r|left|right)\s[^()]*+\)\s*+){1,2})\)")
_QUOTED = re.compile(r'"[^"]*"')
_HELLO = re.compile(r"\(\s*(?:init|reconnect)\s+([^\s()]+)(?:\s+([0-9]{1,2})\b)?")
_VERSION = re.compile(r"\(\s*version\s+([0-9]{1,2})")
_NUMBER = re.compile(r"[+-]?(?:[0-9]*+\.)?[0-9]++(?:[eE][+-]?[0-9]++)?")
_SWITCHES = {"on": "1", "true": "1", "off": "0", "false": "0"}


class Hello(NamedTuple):
    team: str
    version: int | None
    goalie: bool
    number: int | None = None
    """Only of a player that reconnects."""

    def __str__(self) -> str:
        return f"(init {self.team} (version {self.version}){' (goalie)' if self.goalie else ''})"


def hello(message: str) -> Hello | None:
    """A player's first words."""
    found = _HELLO.match(message)
    if found is None:
        return None
    version = _VERSION.search(message)
    number = int(found[2]) if found[2] else None
    return Hello(found[1], int(version[1]) if version else None, "(goalie)" in message, number)


def checked_team(name: str) -> str:
    """A name that the server takes, and that cannot be read as part of a command."""
    if not _TEAM_NAME.fullmatch(name):
        raise SettingError(
            f"{name!r:.40} cannot be a team's name. Use up to 15 letters, digits, - and _."
        )
    return name


def split(message: str) -> Iterator[tuple[str, list[str]]]:
    """The name and arguments of each command in a datagram."""
    if '"' in message:
        message = _QUOTED.sub("", message)  # what a player says aloud may look like a command
    message = _LEGS.sub(_as_dash_legs, message)
    return ((name, arguments.split()) for name, arguments in _COMMAND.findall(message))


def _as_dash_legs(found: re.Match[str]) -> str:
    """Version 19 has `(dash (l POWER DIRECTION) (r POWER DIRECTION))`, either leg optional."""
    legs = {leg[0]: arguments for leg, arguments in _COMMAND.findall(found[1])}
    return f"(dash_legs {legs.get('l', '0 0')} {legs.get('r', '0 0')})"


def with_other_leg(first: dict[str, float], second: Mapping[str, float]) -> bool:
    """Add to a `dash_legs` the leg that it left resting, as the server does within a cycle."""
    added = False
    for leg in (("left_power", "left_direction"), ("right_power", "right_direction")):
        if not any(first[key] for key in leg) and any(second[key] for key in leg):
            first.update((key, second[key]) for key in leg)
            added = True
    return added


def _keys(name: str, version: int) -> tuple[str, ...]:
    by_power = name == "tackle" and version < TACKLE_DIRECTION_VERSION
    return ("power", "foul") if by_power else BODY_COMMANDS[name]


def numbers(arguments: list[str]) -> list[float] | None:
    if not all(map(_NUMBER.fullmatch, arguments)):
        return None
    values = [float(word) for word in arguments]
    return values if all(map(isfinite, values)) else None


def parameters(
    name: str, arguments: list[str], version: int = TACKLE_DIRECTION_VERSION
) -> dict[str, float] | None:
    """A body command's parameters as sent, or None if the server would refuse its form."""
    if name == "tackle":
        arguments = [*arguments[:1], *(_SWITCHES.get(word, "") for word in arguments[1:])]
    keys, values = _keys(name, version), numbers(arguments)
    fewest = len(keys) - ((name, keys[-1]) in OPTIONAL)
    if values is None or not fewest <= len(values) <= len(keys):
        return None
    return dict(zip(keys, values, strict=False))


def spoken(action: Action, version: int = TACKLE_DIRECTION_VERSION) -> str:
    """The commands for an action. Values go unclamped, as the expert sent them."""
    name, params = action.name, action.numbers()
    if name not in BODY_COMMANDS:
        raise SchemaError(
            f"{name!r:.40} is not a soccer action. Answer one of {', '.join(BODY_COMMANDS)}."
        )
    if name == "tackle":
        params = _in_both_forms(params)
    words = []
    for key in _keys(name, version):
        if key == "foul":
            words += ["on"] if params.get(key, 0) >= 0.5 else []
        elif (name, key) in OPTIONAL:
            words += [_number(params[key])] if params.get(key) else []
        elif key in params:
            words.append(_number(params[key]))
        else:
            raise SchemaError(
                f"the action {name} has no {key!r}. Give it {' and '.join(BODY_COMMANDS[name])}."
            )
    neck = f"(turn_neck {_number(params[NECK])})" if params.get(NECK) else ""
    if name == "dash_legs":
        return "(dash (l {} {}) (r {} {}))".format(*words) + neck
    return f"({name} {' '.join(words)}){neck}"


def _in_both_forms(tackle: dict[str, float]) -> dict[str, float]:
    """For a clone that plays in another version than its expert: forwards or backwards."""
    if "direction" in tackle:
        return {"power": 100 if cos(radians(tackle["direction"])) >= 0 else -100} | tackle
    if "power" in tackle:
        return {"direction": 0 if tackle["power"] >= 0 else 180} | tackle
    return tackle


def _number(value: float) -> str:
    return f"{round(max(-1e5, min(value, 1e5)), 4):.10g}"
