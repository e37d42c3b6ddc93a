"""The requests of docs/protocol.md as declared types, which are checked as they are decoded."""

import re
from typing import Annotated, Any, NoReturn, get_args

from msgspec import UNSET, Meta, Raw, Struct, UnsetType, ValidationError, msgpack

from brain.core.action import Action
from brain.core.errors import SchemaError
from brain.runtime.agent import Turn
from brain.runtime.local import Correction
from brain.serving.protocol import RequestError, decode

MAX_NAME = 256
MAX_NESTING = 32
_SMALL_BYTES = 4096

type Name = Annotated[str, Meta(min_length=1, max_length=MAX_NAME)] | int
"""A whole number is the same name as its digits."""

type Count = Annotated[int, Meta(ge=0)] | Annotated[float, Meta(ge=0, le=2**53, multiple_of=1)]
"""Some languages can send a whole number only as a float."""


class Request(Struct, tag_field="op", tag=str.lower, kw_only=True, gc=False):
    """Each kind's `op` is its name. Keys that it does not declare are ignored."""


class Played(Struct, kw_only=True, gc=False):
    """The keys of one step. `Turn.of` and `Action` check them, as they do in a trace."""

    percept: Any = UNSET
    legal: Any = None
    options: Any = None
    tags: Any = None
    scene: Any = None
    expert: Any = None
    taken: Any = UNSET
    action: Any = UNSET
    params: Any = None

    def turn(self) -> Turn:
        if self.percept is UNSET:
            raise SchemaError('the step has no "percept". Add one, like {"distance": 2.5}.')
        if self.scene is not None:
            check_storable(self.scene, "the scene")
        return Turn.of(self.percept, self.legal, self.options, self.tags, self.scene, self.expert)

    def done(self) -> Action:
        return Action(None if self.action is UNSET else self.action, self.params)


class Act(Played, tag_field="op", tag="act", kw_only=True):
    episode: Name
    step: Count
    explain: Any = None
    model: Name | None = None
    seed: Count | None = None
    meta: dict[Any, Any] | None = None
    group: Name | None = None
    nonce: Name | None = None


class Observe(Act, tag="observe"):
    pass


class Restore(Request, kw_only=True):
    episode: Name
    run: Name
    steps: list[Played]
    start: Count | None = None
    checksum: Any = None
    model: Name | None = None
    seed: Count | None = None
    meta: dict[Any, Any] | None = None
    group: Name | None = None


class End(Request):
    episode: Name
    taken: Any = UNSET


class Hello(Request):
    model: Name | None = None


class Batch(Request):
    requests: list[Raw]
    """Decoded one by one, since each succeeds or fails alone."""


class Stats(Request):
    pass


def correction(taken: object) -> Correction:
    return taken if taken is None or isinstance(taken, UnsetType) else Action.of(taken)


def check_storable(value: object, what: str, depth: int = 1) -> None:
    """Free-form data goes into a trace as it is, so it has to be something that JSON can hold."""
    if type(value) is dict:
        if not all(type(key) in (str, int) for key in value):
            raise RequestError("bad_request", f"a key in {what} is not text. Use text keys.")
        value = list(value.values())
    if type(value) is list:
        if depth > MAX_NESTING:
            raise _too_deep(what)
        for part in value:
            if type(part) is not float:
                check_storable(part, what, depth + 1)
    elif not (value is None or isinstance(value, str | int | float)):
        raise RequestError("bad_request", f"{what} holds binary data. Use text and numbers.")


def _too_deep(what: str) -> RequestError:
    return RequestError("too_large", f"{what} is nested more than {MAX_NESTING} deep. Flatten it.")


class Reader:
    """Decodes some kinds of request, and says what is wrong with anything else."""

    def __init__(self, kinds: Any) -> None:
        self._decode = msgpack.Decoder(kinds, ext_hook=_no_extensions).decode
        operations = ", ".join(kind.__struct_config__.tag for kind in get_args(kinds))
        self._wanted = {
            "op": f"one of {operations}",
            "meta": "a map",
            "steps": 'a list of maps with "percept" and "action"',
            "requests": "a list, since a batch is a list of requests",
            **dict.fromkeys(("step", "seed", "start"), "a whole number, 0 or more"),
        }

    def read(self, raw: bytes) -> object:
        try:
            if len(raw) > _SMALL_BYTES:  # false lengths could claim gigabytes, so walk it first
                msgpack.decode(raw, type=Raw)
            try:
                return self._decode(raw)
            except ValidationError as error:
                raise self._wrong_key(decode(raw), error) from None
        except RecursionError:
            raise _too_deep("the message") from None
        except ValueError, OverflowError:
            raise RequestError(
                "bad_request",
                "the message is not one msgpack value without extension types. "
                'Send a map like {"op": "hello"}, encoded with msgpack.',
            ) from None

    def _wrong_key(self, request: object, error: ValidationError) -> RequestError:
        named = re.search(r"(?:at `\$\.|required field `)(\w+)[^ ]*$", str(error))
        if not (named and isinstance(request, dict)):
            return RequestError("bad_request", 'a request is a map, like {"op": "hello"}.')
        key, value = named[1], request.get(named[1])
        kinds: dict[type, str] = {type(None): "missing", list: "a list", dict: "a map"}
        found = kinds.get(type(value)) or f"{value!r:.40}"
        wanted = self._wanted.get(key, f"text of 1 to {MAX_NAME} characters")
        return RequestError("bad_request", f'"{key}" is {found}. It must be {wanted}.')


def _no_extensions(code: int, data: memoryview) -> NoReturn:
    raise ValueError(code)


ALONE = Reader(Act | Observe | Restore | End | Hello | Batch | Stats)
IN_BATCH = Reader(Act | Observe | Restore | End)
