import logging
from dataclasses import asdict
from pathlib import Path

import click

from brain.cli import options
from brain.core.errors import SettingError
from brain.reports import diagram, saving
from brain.storage import modelfile

log = logging.getLogger(__name__)

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("explain")
@click.argument("path", metavar="MODEL", type=click.Path(path_type=Path))
@click.option("--svg", type=_FILE, help="Also draw the state diagram in this file.")
@click.option("--bif", type=_FILE, help="Also write a Bayesian network to this file.")
@options.as_json
def command(path: Path, svg: Path | None, bif: Path | None, as_json: bool) -> None:
    """Show what MODEL has learned: its memory and rules, or the cases or tables it holds.

    \b
    Example:
      brain explain krislet.pkl
      brain explain toggle.brain --svg toggle.svg
      brain explain network.brain --bif network.bif
    """
    model = modelfile.load(path)
    explanation, learner = model.explain(), model.origin.learner
    files = {}
    if svg:
        if not explanation.diagrams:
            raise SettingError(f"{path} has no states to draw. Leave out --svg.")
        saving.check_destination(svg, "--svg")
        files[svg] = saving.SVG_MARK + diagram.svg(*explanation.diagrams)
    if bif:
        if not hasattr(model, "to_bif"):
            raise SettingError(
                f"{path} is a model of {learner}, which BIF cannot hold. "
                "Train one with --learner bn, naive-bayes, indicator or dbn."
            )
        saving.check_destination(bif, "--bif")
        files[bif] = saving.BIF_MARK + model.to_bif()
    for file, contents in files.items():
        saving.save(contents, file)
        log.info("Wrote %s.", file)
    if as_json:
        about = {"learner": learner, "features": model.features, "actions": model.schema.actions}
        options.print_json(about | asdict(explanation))
    else:
        drawn = [line for each in explanation.diagrams for line in diagram.text(each)]
        click.echo("\n".join([*explanation.lines, *drawn]))
