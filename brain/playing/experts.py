"""Agents for experts and local policies, by the names that users give them."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from brain.core.action import Action
from brain.core.episode import Situation
from brain.core.errors import BrainError, PolicyError, SettingError
from brain.core.model import Model
from brain.core.policy import AnyPolicy, Decision
from brain.playing.keyboard import Keyboard
from brain.runtime.agent import Agent, Profile
from brain.runtime.client import Client
from brain.runtime.local import LocalAgent
from brain.runtime.sources import as_policy, import_policy, names_an_object, open_policy

KEYBOARD = "keyboard"


def expert_choices(client: Client) -> str:
    return f"{', '.join([*client.experts, KEYBOARD])}, or your own as package.module:object"


def open_expert(client: Client, name: str) -> Agent:
    """One of the client's experts, a `package.module:object`, or a person at the `keyboard`.

    An expert that suits only some of its client's games says which in a `profile` attribute.
    """
    if name in client.experts:
        policy = as_policy(client.experts[name])
    elif names_an_object(name):
        policy = import_policy(name)
    elif name == KEYBOARD:
        return Keyboard(client)
    else:
        raise SettingError(
            f"this game has no expert named {name!r:.60}. Give {expert_choices(client)}."
        )
    stated = getattr(policy, "profile", None)
    profile = stated if isinstance(stated, Profile) else None
    return LocalAgent(_Blamed(policy, name), by="expert", profile=profile)


def open_model(source: str) -> Agent:
    """A model file, or a `package.module:object` whose steps are not examples."""
    policy = open_policy(source)
    return LocalAgent(policy if isinstance(policy, Model) else _Blamed(policy, source))


@dataclass(frozen=True)
class _Blamed:
    """A policy whose exceptions become one line that names it and the place in its code."""

    policy: AnyPolicy
    name: str

    def begin(self, seed: int) -> Any:
        return self._call(self.policy.begin, seed)

    def choose(self, memory: Any, seen: Situation) -> Decision:
        return self._call(self.policy.choose, memory, seen)

    def advance(self, memory: Any, seen: Situation, taken: Action | None) -> Any:
        return self._call(self.policy.advance, memory, seen, taken)

    def _call[T](self, method: Callable[..., T], *arguments: object) -> T:
        try:
            return method(*arguments)
        except BrainError as error:
            raise PolicyError(f"{self.name}: {error}") from error
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            seen = [each for each in arguments if isinstance(each, Situation)]
            hint = f" The percept has {', '.join(seen[0].percept):.200}." if seen else ""
            raise PolicyError(
                f"{self.name} failed at {place.filename}, line {place.lineno}: "
                f"{type(error).__name__}: {str(error).rstrip('.')}.{hint}"
            ) from error
