import logging
from typing import Any

import click

from brain import plugins
from brain.cli import options
from brain.core.errors import BrainError
from brain.core.settings import fields_of

log = logging.getLogger(__name__)


@click.command("learners")
@click.argument("names", nargs=-1)
@options.as_json
def command(names: tuple[str, ...], as_json: bool) -> None:
    """List the learners, or those NAMES: what each suits, and its settings for --set.

    \b
    Example:
      brain learners
      brain learners knn tb
    """
    described = []
    for name in names or plugins.names("learner"):
        try:
            described.append(_describe(name))
        except BrainError as error:
            if names:
                raise
            log.warning("%s", error)  # one broken plugin should not hide the rest
    if as_json:
        options.print_json({"learners": described})
        return
    page = click.HelpFormatter(max_width=100)
    for learner in described:
        page.write_text(f"{click.style(learner['name'], bold=True)}: {learner['suits']}")
        rows = [
            (f"{key}={_typed(about['default'])}", about["about"])
            for key, about in learner["settings"].items()
        ]
        if rows:
            with page.indentation():
                page.write_dl(rows)
        page.write_paragraph()
    click.echo(page.getvalue().rstrip())


def _describe(name: str) -> dict[str, Any]:
    learner = plugins.learner(name)
    settings = {
        key: {"default": getattr(learner, key), "about": field.metadata.get("about", "")}
        for key, field in fields_of(learner).items()
    }
    return {"name": name, "suits": learner.suits, "settings": settings}


def _typed(default: object) -> str:
    """A default as one would type it after --set."""
    if isinstance(default, dict):
        return ",".join(f"{key}:{value}" for key, value in default.items())
    if isinstance(default, tuple):
        return ",".join(map(str, default))
    if isinstance(default, bool):
        return str(default).lower()
    return "" if default is None else str(default)
