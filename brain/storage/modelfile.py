"""The model file: plain msgpack with a version and a checksum. Nothing is ever unpickled."""

import hashlib
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

import msgpack

from brain import plugins
from brain.core.errors import BrainError, ModelError
from brain.core.model import AnyModel, Origin
from brain.core.schema import Schema
from brain.support.whole_file import existing_file, whole_file

FORMAT = "brain-model"
VERSION = 2

_ARRAY = 1  # msgpack's extension code for our numeric arrays
_OPENING = msgpack.packb("format") + msgpack.packb(FORMAT)  # follows the map's one-byte header
_RETRAIN = "Copy it again, or make a new one with `brain train`."


def save(model: AnyModel, path: str | os.PathLike[str]) -> None:
    """Write a model whole or not at all, so that a running server never reads half of one."""
    path = Path(path)
    try:
        check_destination(path)
        with whole_file(path, replace=True) as file:
            file.write(to_bytes(model))
    except OSError as error:
        raise ModelError(f"{path}: cannot write the model: {error.strerror}.") from error


def check_destination(path: Path) -> None:
    """A model may replace a model, but a slip of the hand must not cost a trace."""
    if path.is_dir():
        raise ModelError(f"{path} is a folder. Name a file, such as {path / 'model.brain'}.")
    if (old := existing_file(path)) and old.st_size:
        with path.open("rb") as file:
            if not _is_ours(file.read(len(_OPENING) + 1)):
                raise ModelError(f"{path} exists and is not a model. Remove it, or name another.")


def load(path: str | os.PathLike[str]) -> AnyModel:
    """Read a model file. This runs no code from the file."""
    try:
        return from_bytes(Path(path).read_bytes())
    except FileNotFoundError:
        raise ModelError(f"{path}: no such model file. Make one with `brain train`.") from None
    except OSError as error:
        raise ModelError(f"{path}: cannot read the model: {error.strerror}.") from error
    except BrainError as error:
        raise ModelError(f"{path}: {error}") from error


def to_bytes(model: AnyModel) -> bytes:
    origin = model.origin
    if not origin.learner:
        raise ModelError("this model does not name its learner. Make it with `brain.train`.")
    contents = {
        "learner": origin.learner,
        "settings": origin.settings,
        "meta": origin.meta,
        "fingerprints": origin.fingerprints,
        "schema": model.schema.to_data(),
        "model": model.to_data(),
    }
    body = msgpack.packb(contents, default=_pack_array)
    header = {"format": FORMAT, "version": VERSION, "checksum": _checksum(body)}
    return bytes(msgpack.packb(header | {"body": body}))


def from_bytes(raw: bytes) -> AnyModel:
    version, body = _checked_body(raw)
    try:
        contents = msgpack.unpackb(body, ext_hook=_unpack_array)
        if version == 1:
            from brain.storage.format_1 import migrated

            contents = migrated(contents)
        learner = plugins.learner(contents["learner"], contents["settings"])
        model = learner.load(Schema.of_data(contents["schema"]), contents["model"])
        settings = asdict(learner)  # type: ignore[call-overload]
        seen = tuple(each for each in contents.get("fingerprints", ()) if isinstance(each, bytes))
        meta = {**contents["meta"]}
        model.origin = Origin(contents["learner"], settings, meta, _checksum(body), seen)
    except (
        ValueError,
        TypeError,
        LookupError,
        AttributeError,
        ArithmeticError,
        RecursionError,
    ) as error:
        raise ModelError(f"the model's contents are malformed ({error!r}). {_RETRAIN}") from error
    return model


def _checked_body(raw: bytes) -> tuple[int, bytes]:
    if not raw:
        raise ModelError(f"the model file is empty. {_RETRAIN}")
    if _is_pickle(raw):
        raise ModelError(
            "this is a Python pickle, which is never loaded because it can run code. Train a model "
            "with `brain train`, or serve your own code with `--model package.module:object`."
        )
    if not _is_ours(raw):
        raise ModelError("this is not a brain model file. Make one with `brain train`.")
    try:
        file = msgpack.unpackb(raw)
        version, checksum, body = file["version"], file["checksum"], file["body"]
    except ValueError, TypeError, KeyError:
        raise ModelError(f"the model file is cut off or damaged. {_RETRAIN}") from None
    if version not in range(1, VERSION + 1):
        raise ModelError(
            f"the model has format version {version!r:.20}, and this brain reads up to {VERSION}. "
            "Upgrade brain."
        )
    if not isinstance(body, bytes) or checksum != _checksum(body):
        raise ModelError(f"the model file is damaged: its checksum is wrong. {_RETRAIN}")
    return version, body


def _is_ours(raw: bytes) -> bool:
    return raw.startswith(_OPENING, 1)


def _is_pickle(raw: bytes) -> bool:
    """From protocol 2 a pickle opens with its number; older ones are known by their two ends."""
    numbered = raw[0] == 0x80 and raw[1:2] in (b"\2", b"\3", b"\4", b"\5")
    return numbered or (raw[0] in b"(c}]" and raw.endswith(b"."))


def _checksum(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()


def _pack_array(value: Any) -> object:
    if not hasattr(value, "dtype") or value.dtype.kind not in "biuf":
        raise ModelError(f"a model is saved as plain data, which {type(value).__name__} is not.")
    if value.ndim == 0:
        return value.item()
    return msgpack.ExtType(_ARRAY, msgpack.packb([value.dtype.str, value.shape, value.tobytes()]))


def _unpack_array(code: int, packed: bytes) -> object:
    import numpy as np  # a model without arrays is served without numpy

    dtype, shape, raw = msgpack.unpackb(packed)
    if code != _ARRAY or not isinstance(dtype, str) or dtype[1] not in "biuf":
        raise ValueError("only arrays of numbers are stored")
    return np.frombuffer(raw, dtype).reshape(shape).copy()
