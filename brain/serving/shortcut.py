"""The two commonest messages, decoded and checked in one compiled call.

Whatever does not fit them, right or wrong, goes the long way, which explains its refusals.
"""

import sys
from typing import Annotated

from msgspec import Meta, Raw, Struct, msgpack

from brain.core.percept import MAX_FEATURES

type _Finite = Annotated[float, Meta(ge=-sys.float_info.max, le=sys.float_info.max)]
type _Whole = Annotated[int, Meta(le=2**63 - 1)]


class PlainAct(Struct, tag_field="op", tag="act", forbid_unknown_fields=True, gc=False):
    """An `act` with nothing but a percept, which is flat already."""

    episode: str
    step: int
    percept: Annotated[
        dict[str, _Finite | _Whole | str | bool | None], Meta(max_length=MAX_FEATURES)
    ]


class Batch(Struct, tag_field="op", tag="batch"):
    requests: list[Raw]


decode_shortcut = msgpack.Decoder(PlainAct | Batch).decode
