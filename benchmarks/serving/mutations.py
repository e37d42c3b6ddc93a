"""Seeded damage to bytes and to plain data."""

import re
from math import inf, nan
from random import Random
from typing import Any

_NUMBER = re.compile(rb"-?\d+(?:\.\d+)?")
_ODD_NUMBERS = [b"-1", b"0", b"nan", b"inf", b"1e999", b"9" * 12, b"9" * 5000, b"", "²".encode()]
_ODD_BYTES = [b"\0", b"\xff\xfe", b"\r", b"\n", b'"', b"|", b",", b"(" * 3000, b"[" * 3000, b"{"]

_ODD_VALUES = [
    *(None, True, False, 0, 1, -1, 2, 1000, 2**31, 2**63, -(2**63), 2**64 - 1),
    *(0.5, 1.0, -0.0, 1e308, 5e-324, nan, inf, -inf),
    *("", " ", "a", "x", "1", "\0\n\x1b[2J", "é🙂", "../..", "w" * 300, b"", b"\xff"),
    *([], {}, [[]], [None], [0, 0], ["a", "b"], {"": None}, {1: 2}, {None: 1}, {"action": "a"}),
]


def damaged_bytes(raw: bytes, chance: Random) -> bytes:
    data = bytearray(raw)
    for _ in range(chance.choice([1, 1, 2, 5, 20])):
        at, source = (chance.randint(0, len(data)) for _ in range(2))
        length = chance.choice([1, 1, 4, 40, 400])
        match chance.randrange(12):
            case 0:
                del data[at:]
            case 1 | 2:
                del data[at : at + length]
            case 3 | 4:
                data[at:at] = data[source : source + length]
            case 5 | 6:
                data[at:at] = chance.choice(_ODD_BYTES)
            case 7 | 8 if number := _NUMBER.search(data, at):
                data[number.start() : number.end()] = chance.choice(_ODD_NUMBERS)
            case 9:
                data[at : at + 1] = data[source : source + 1]
            case _:
                data[at : at + 1] = chance.randbytes(1)
    return bytes(data)


def damaged_data(data: Any, chance: Random) -> Any:
    """A copy with one part, at any depth, changed, dropped or doubled."""
    if isinstance(data, dict | list) and data and chance.random() < 0.92:
        copy = data.copy()
        key = chance.choice(list(data) if isinstance(data, dict) else range(len(data)))
        match chance.randrange(12):
            case 0:
                del copy[key]
            case 1 if isinstance(copy, list):
                copy.insert(key, chance.choice(copy))
            case 1:
                copy[chance.choice(["", "x", 7, 0.5, None, b"op"])] = copy.pop(key)
            case _:
                copy[key] = damaged_data(data[key], chance)
        return copy
    if hasattr(data, "dtype") and data.size and chance.random() < 0.9:
        return _damaged_array(data, chance)
    if type(data) is int and abs(data) < 2**62 and chance.random() < 0.5:
        return data + chance.choice([-2, -1, 1, 2])
    if chance.random() < 0.03:
        for _ in range(chance.choice([15, 31, 40, 120])):
            data = [data]
        return data
    return chance.choice(_ODD_VALUES)


def _damaged_array(array: Any, chance: Random) -> Any:
    changed = array.copy()
    odd = [nan, inf, -inf, 1e30, -1, 0] if array.dtype.kind == "f" else [0, 1, 2, 100, 127]
    match chance.randrange(9):
        case 0:
            return array[1:]
        case 1:
            return array[:0]
        case 2:
            return array.T if array.ndim > 1 else array[None]
        case 3:
            return array.view("u1").astype(chance.choice(["f8", "i8", "?", ">i4", "f2"]))
        case 4:
            changed.fill(chance.choice(odd))
        case 5:
            changed.flat[chance.randrange(array.size)] = chance.choice(odd)
        case 6:
            return array[::-1]
        case _:
            changed.reshape(-1).view("u1")[chance.randrange(array.nbytes)] = chance.randrange(256)
    return changed
