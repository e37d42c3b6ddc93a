"""Policies by name: a model file, or a user's own `package.module:object`."""

import os
import re
import sys
from pathlib import Path
from pkgutil import resolve_name

from brain.core.errors import PolicyError
from brain.core.policy import AnyPolicy, Policy, Reactive
from brain.storage import modelfile

_OBJECT_NAME = re.compile(r"[^\W\d][\w.]*:[^\W\d][\w.]*")


def names_an_object(source: str | os.PathLike[str]) -> bool:
    return isinstance(source, str) and bool(_OBJECT_NAME.fullmatch(source)) and not _exists(source)


def _exists(source: str) -> bool:
    return os.path.exists(source)  # noqa: PTH110 (Path.exists raises on an overlong name)


def open_policy(source: str | os.PathLike[str]) -> AnyPolicy:
    return import_policy(str(source)) if names_an_object(source) else modelfile.load(source)


def import_policy(name: str) -> AnyPolicy:
    """The user's own code, looked for in the working folder too, as `python -m` would."""
    if str(Path.cwd()) not in sys.path:
        sys.path.insert(0, str(Path.cwd()))
    try:
        found = resolve_name(name)
        return as_policy(found() if isinstance(found, type) else found)
    except Exception as error:
        raise PolicyError(
            f"cannot load {name}: {type(error).__name__}: {str(error).rstrip('.')}. "
            "Name a policy or a function as package.module:object."
        ) from error


def as_policy(candidate: object) -> AnyPolicy:
    """A policy as it is, or a function of the percept as a policy without memory."""
    if isinstance(candidate, Policy):
        return candidate
    if callable(candidate):
        return Reactive(candidate)
    raise PolicyError(
        f"{type(candidate).__name__} is neither a function nor has begin, choose and advance."
    )
