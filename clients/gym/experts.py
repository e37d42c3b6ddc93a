"""Controllers for CartPole and Pendulum, and a way to use any Gymnasium policy as an expert."""

from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from math import atan2
from typing import Any

from brain import Action, AnyPolicy, Decision, PolicyError, Profile, Reactive, Situation

from .copies import own_copy
from .world import Env, GymWorld, LiveSituation

type Bot = Callable[[Any], Any]
"""From the environment's own observation to its own action."""

_PUSH_LEFT, _PUSH_RIGHT = Action(0), Action(1)
_MOST_TORQUE = 2.0


@dataclass(frozen=True)
class _EnvExpert(Reactive):
    profile: Profile = field(default_factory=Profile)
    """Names its environment, so that the user need not."""


@dataclass
class _Moment:
    """An episode's bot at one step. Asking changes a bot, so it is asked once."""

    seed: int
    bot: Bot | None = None
    answer: Action | None = None


class _NativeExpert:
    def __init__(
        self, env: str, env_args: Mapping[str, object], new_bot: Callable[[Env | None, int], Bot]
    ) -> None:
        with closing(GymWorld(env, env_args, seed=0)) as world:
            self.profile = Profile(tuple(world.sense().percept), meta=world.meta)
        self._observations, self._actions = world.observations, world.controls
        self._new_bot = new_bot

    def begin(self, seed: int) -> _Moment:
        return _Moment(seed)

    def choose(self, memory: _Moment, seen: Situation) -> Decision:
        if memory.bot is None:
            env = seen.env if isinstance(seen, LiveSituation) else None
            memory.bot = self._new_bot(env, memory.seed)
        if memory.answer is None:
            observation = self._observations.observation(seen.percept)
            memory.answer = self._actions.action(memory.bot(observation))
        return Decision(memory.answer)

    def advance(self, memory: _Moment, seen: Situation, taken: Action | None) -> _Moment:
        self.choose(memory, seen)  # it must also see the steps that it only watched
        return _Moment(memory.seed, memory.bot)


def native_expert(env: str, policy: Bot | type, **env_args: object) -> AnyPolicy:
    """An expert from what takes the environment's observation and gives its action.

    Each episode has a copy of the policy, or a new instance if it is a class.

    >>> pusher = native_expert("MountainCar-v0", lambda obs: 2 if obs[1] > 0 else 0)
    """

    def new_bot(_: Env | None, seed: int) -> Bot:
        bot: Bot = policy() if isinstance(policy, type) else own_copy(policy, seed)
        return bot

    return _NativeExpert(env, env_args, new_bot)


def env_expert(env: str, make_policy: Callable[[Env], Bot], **env_args: object) -> AnyPolicy:
    """An expert that looks into the environment. Each episode's is given to `make_policy`."""

    def new_bot(live: Env | None, _: int) -> Bot:
        if live is None:
            raise PolicyError(
                "this expert needs the environment itself, which a server or a trace lacks. "
                "Give it to `brain record gym`, `brain play gym` or `brain correct gym`."
            )
        return make_policy(live)

    return _NativeExpert(env, env_args, new_bot)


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
