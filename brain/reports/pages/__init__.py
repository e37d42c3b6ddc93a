"""Web pages that need nothing but themselves: templates, styles and scripts."""

from importlib.resources import files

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
    return _TEMPLATES.get_template(template).render(asset=_asset, **values)


def _asset(name: str) -> Markup:
    return Markup(files(__name__).joinpath(name).read_text(encoding="utf-8"))


def embedded(json: bytes) -> Markup:
    """JSON for a script element, which no text inside it can end."""
    return Markup(json.decode().replace("<", "\\u003c"))
