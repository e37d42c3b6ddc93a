"""Settings of learners and readers: dataclass fields that `KEY=VALUE` text can fill."""

import dataclasses
from collections.abc import Mapping
from math import isfinite
from typing import Any, Literal, get_args, get_origin, get_type_hints

from brain.core.errors import SettingError


def setting[T](
    default: T, about: str, *, at_least: float | None = None, at_most: float | None = None
) -> T:
    """A dataclass field, with what `brain learners` says of it and the range of a number.

    Text fills a `tuple[str, ...]` as `a,b`, and a `dict[str, float]` as `a:1,b:2`.
    """
    metadata = {"about": about, "at_least": at_least, "at_most": at_most}
    if isinstance(default, dict):
        return dataclasses.field(default_factory=default.copy, metadata=metadata)  # type: ignore[return-value]
    return dataclasses.field(default=default, metadata=metadata)


def fields_of(configurable: Any) -> dict[str, dataclasses.Field[Any]]:
    return {field.name: field for field in dataclasses.fields(configurable)}


def setting_name(key: str) -> str:
    return key.strip().lower().replace("-", "_")


def holds_many(configurable: type, key: str) -> bool:
    """Whether commas in this setting's text separate its items."""
    return get_origin(get_type_hints(configurable)[key]) in (tuple, dict)


def configure[T](configurable: type[T], given: Mapping[str, object], *, name: str) -> T:
    """An instance with the given settings, each converted to its field's type and checked."""
    fields = fields_of(configurable)
    values = {}
    for key, value in given.items():
        field = fields.get(setting_name(key))
        if field is None:
            known = f"Its settings are {', '.join(fields)}." if fields else "It has none."
            raise SettingError(f"{name} has no setting {key!r}. {known}")
        where = f"{name}: {field.name}={value!s:.60}"
        values[field.name] = _converted(value, get_type_hints(configurable)[field.name], where)
        _check_range(values[field.name], field.metadata, where)
    return configurable(**values)


def _converted(value: object, kind: Any, where: str) -> object:
    import msgspec  # a model without settings is served without it

    if isinstance(value, str):
        value = _from_text(value.strip(), kind, where)
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        choices = get_args(kind) if get_origin(kind) is Literal else ()
        cause = f"Choose from {', '.join(map(str, choices))}" if choices else error
        raise SettingError(f"{where} does not fit. {cause}.") from None


def _from_text(text: str, kind: Any, where: str) -> object:
    items = [item.strip() for item in text.split(",") if item.strip()]
    if get_origin(kind) is tuple:
        return items
    if get_origin(kind) is dict:
        if not all(":" in item for item in items):
            raise SettingError(f"{where} does not fit. Write it like a:1,b:2.")
        pairs = (item.rsplit(":", 1) for item in items)
        return {key.strip(): value.strip() for key, value in pairs}
    if bool in (kind, *get_args(kind)):
        return {"yes": True, "on": True, "no": False, "off": False}.get(text.lower(), text)
    if float in (kind, *get_args(kind)) and text.startswith("."):
        return f"0{text}"
    return text


def _check_range(value: object, limits: Mapping[str, Any], where: str) -> None:
    if not isinstance(value, int | float):
        return
    if isinstance(value, float) and not isfinite(value):
        raise SettingError(f"{where} is not a finite number.")
    if limits.get("at_least") is not None and value < limits["at_least"]:
        raise SettingError(f"{where} is too small. The least is {limits['at_least']}.")
    if limits.get("at_most") is not None and value > limits["at_most"]:
        raise SettingError(f"{where} is too large. The most is {limits['at_most']}.")
