"""Controllers for CartPole and Pendulum, and a way to use any Gymnasium policy as an expert."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from math import atan2
from typing import Any

from brain import Action, AnyPolicy, Percept, Profile, Reactive

from .world import GymWorld

_PUSH_LEFT, _PUSH_RIGHT = Action(0), Action(1)
_MOST_TORQUE = 2.0


@dataclass(frozen=True)
class _EnvExpert(Reactive):
    profile: Profile = field(default_factory=Profile)
    """Names its environment, so that the user need not."""


def native_expert(env: str, policy: Callable[[Any], Any], **env_args: object) -> AnyPolicy:
    """An expert from a function that takes the environment's observation and gives its action.

    >>> pusher = native_expert("MountainCar-v0", lambda obs: 2 if obs[1] > 0 else 0)
    """
    with closing(GymWorld(env, env_args, seed=0)) as world:
        profile = Profile(tuple(world.sense().percept), meta=world.meta)

    def rule(percept: Percept) -> Action:
        return world.controls.action(policy(world.observations.observation(percept)))

    return _EnvExpert(rule, profile)


def balance_pole(percept: Any) -> Action:
    """Push the cart under the pole, with a slight pull back to the middle."""
    lean = percept["angle"] + 0.3 * percept["tip_velocity"]
    drift = 0.02 * percept["position"] + 0.06 * percept["velocity"]
    return _PUSH_RIGHT if lean + drift > 0 else _PUSH_LEFT


def swing_up(percept: Any) -> Action:
    """Pump in just the energy that reaches the top, and hold the pendulum there."""
    angle, spin = atan2(percept["sin"], percept["cos"]), percept["spin"]
    if percept["cos"] > 0.85:
        torque = -10 * angle - 2 * spin
    else:
        energy_lacking = 15 * (1 - percept["cos"]) - spin**2 / 2
        torque = 0.3 * energy_lacking * spin
    return Action("act", {"torque": max(-_MOST_TORQUE, min(_MOST_TORQUE, torque))})


EXPERTS: dict[str, AnyPolicy] = {
    "cartpole": _EnvExpert(balance_pole, Profile(("angle",), meta={"env": "CartPole-v0"})),
    "pendulum": _EnvExpert(swing_up, Profile(("spin",), meta={"env": "Pendulum-v1"})),
}
