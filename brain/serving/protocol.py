"""The wire's encoding, limits and refusals, which both of its ends share."""

from dataclasses import dataclass
from typing import Any, Literal

import msgpack
import msgspec

from brain.core.errors import BrainError, SettingError
from brain.traces.line import plain_data

VERSION = 1

MAX_NAME = 256
MAX_NESTING = 32
MAX_BATCH = 10_000

type Message = dict[str, Any]

type Code = Literal[
    "bad_request",
    "too_large",
    "too_many_episodes",
    "unknown_model",
    "no_model",
    "unknown_episode",
    "out_of_order",
    "conflict",
    "model_changed",
    "policy_failed",
    "cannot_record",
    "internal",
]


@dataclass(frozen=True)
class Limits:
    message_bytes: int = 4 * 2**20
    episodes: int = 100_000
    idle_seconds: float = 3600.0

    def __post_init__(self) -> None:
        for name, limit in vars(self).items():
            if not limit > 0:
                raise SettingError(f"the limit {name} is {limit}. Give a number above 0.")


class RequestError(BrainError):
    """The server refused a request, and the episode is as it was."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message

    def to_reply(self) -> Message:
        return {"error": {"code": self.code, "message": self.message}}


def accepted(reply: Message) -> Message:
    """The reply, unless it is an error."""
    if "error" in reply:
        raise RequestError(reply["error"]["code"], reply["error"]["message"])
    return reply


encode = msgspec.msgpack.Encoder(enc_hook=plain_data).encode


def decode(raw: bytes) -> Any:
    try:
        # Keys may be numbers, since an action's name may be one.
        return msgpack.unpackb(raw, strict_map_key=False, max_ext_len=0)
    except msgpack.StackError:
        raise _too_deep("the message") from None
    except ValueError, TypeError:
        raise RequestError(
            "bad_request",
            "the message is not one msgpack value without extension types. "
            'Send a map like {"op": "hello"}, encoded with msgpack.',
        ) from None


def name_in(request: Message, key: str) -> str:
    """A field that names something. A whole number is the same name as its digits."""
    value = request.get(key)
    if type(value) is str and 0 < len(value) <= MAX_NAME:
        return value
    if type(value) is int:
        return str(value)
    raise wrong_field(request, key, f"text of 1 to {MAX_NAME} characters")


def count_in(request: Message, key: str, default: int | None = None) -> int:
    """A field that holds a whole number, which some languages can only send as a float."""
    value = request.get(key)
    if type(value) is int and value >= 0:
        return value
    if type(value) is float and value.is_integer() and 0 <= value <= 2**53:
        return int(value)
    if value is None and default is not None:
        return default
    raise wrong_field(request, key, "a whole number, 0 or more")


def wrong_field(request: Message, key: str, wanted: str) -> RequestError:
    value = request.get(key)
    kinds: dict[type, str] = {type(None): "missing", list: "a list", dict: "a map"}
    found = kinds.get(type(value)) or f"{value!r:.40}"
    return RequestError("bad_request", f'"{key}" is {found}. It must be {wanted}.')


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
