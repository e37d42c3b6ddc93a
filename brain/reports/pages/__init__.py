"""Web pages that need nothing but themselves: templates, styles and scripts."""

from importlib.resources import files

import msgspec
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

_TEMPLATES = Environment(
    loader=PackageLoader(__name__, ""),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(asset=asset, **values)


def asset(name: str) -> Markup:
    return Markup(files(__name__).joinpath(name).read_text(encoding="utf-8"))


def as_json(data: object) -> bytes:
    return msgspec.json.encode(data, enc_hook=_plain)


def embedded(data: object) -> Markup:
    """JSON for a script element, which no text inside it can end."""
    return Markup(as_json(data).decode().replace("<", "\\u003c"))


def _plain(value: object) -> object:
    """A game's scene may hold numpy's arrays, or anything else."""
    return value.tolist() if hasattr(value, "tolist") else str(value)
