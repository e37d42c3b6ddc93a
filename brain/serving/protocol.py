"""The wire's encoding, limits and refusals, which both of its ends share."""

from dataclasses import dataclass
from typing import Any, Literal

import msgspec

from brain.core.errors import BrainError, SettingError
from brain.traces.line import plain_data

VERSION = 1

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
decode = msgspec.msgpack.Decoder().decode
