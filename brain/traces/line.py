"""The keys of one step, which a trace's line and a request on the wire share."""

from collections.abc import Mapping
from typing import Any

from brain.core.action import Action
from brain.core.episode import Step
from brain.core.errors import SchemaError
from brain.runtime.agent import Turn

FORMAT_VERSION = 1


def turn_from(fields: Mapping[str, Any]) -> Turn:
    """All of a step but its action, checked."""
    if "percept" not in fields:
        raise SchemaError('the step has no "percept". Add one, like {"distance": 2.5}.')
    return Turn.of(*map(fields.get, ("percept", "legal", "options", "tags", "scene", "expert")))


def turn_fields(turn: Turn | Step) -> dict[str, Any]:
    seen = turn.seen
    fields: dict[str, Any] = {"percept": seen.percept}
    if seen.legal is not None:
        fields["legal"] = seen.legal
    if seen.options is not None:
        fields["options"] = seen.options
    if turn.expert is not None:
        fields["expert"] = turn.expert.to_data()
    if turn.tags:
        fields["tags"] = turn.tags
    if turn.scene is not None:
        fields["scene"] = turn.scene
    return fields


def action_fields(action: Action | None) -> dict[str, object] | None:
    """The value of `taken`."""
    return None if action is None else action.to_data()


def step_fields(step: Step) -> dict[str, Any]:
    """A step that was corrected by `taken` keeps the actor's own choice as `intended`."""
    fields = {"by": step.by, **turn_fields(step)}
    fields.update({"action": None} if step.action is None else step.action.to_data())
    if step.intended is not None:
        fields["intended"] = step.intended.to_data()
    return fields


def plain_data(value: object) -> object:
    """For an encoder: a game's scene or meta may hold numpy's values, or any kind of map."""
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"{type(value).__name__} is not plain data")
