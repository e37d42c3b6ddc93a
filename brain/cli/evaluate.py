import logging
from pathlib import Path
from typing import Any

import click

from brain.cli import options
from brain.cli.console import show
from brain.cli.reading import read_traces
from brain.core.errors import SettingError
from brain.evaluation.evaluate import evaluate
from brain.evaluation.folds import MOST_FOLDS
from brain.reports import saving
from brain.runtime.sources import open_policy

log = logging.getLogger(__name__)


@click.command("evaluate")
@options.traces
@click.option(
    "--learner",
    "learners",
    multiple=True,
    help="One of `brain learners`, or all; may be repeated.  [default: auto]",
)
@click.option("--model", help="Score a model file, or package.module:object, on these traces.")
@options.settings
@options.reading
@options.seed
@click.option("--folds", type=click.IntRange(2), default=MOST_FOLDS, help="The most folds.")
@click.option("--baselines/--no-baselines", default=True, help="Show majority and tree beside.")
@click.option("--jobs", type=click.IntRange(1), help="Processes.  [default: every core]")
@click.option("--scheduler", metavar="ADDRESS", help="Run the folds on this Dask cluster.")
@options.as_json
@click.option("--csv", "as_csv", is_flag=True, help="Print the result as CSV.")
@click.option("--report", type=click.Path(path_type=Path), help="Also write an HTML report.")
def command(
    traces: tuple[Path, ...],
    learners: tuple[str, ...],
    model: str | None,
    settings: dict[str, str],
    reading: dict[str, str],
    folds: int,
    baselines: bool,
    as_json: bool,
    as_csv: bool,
    report: Path | None,
    **running: Any,
) -> None:
    """Cross-validate learners on TRACES, or score a trained model on them.

    A list of values in --set sweeps them.

    \b
    Example:
      brain evaluate traces
      brain evaluate traces --learner auto --learner knn --set k=1,5,15
      brain evaluate new-traces --model krislet.pkl --json
    """
    if as_json and as_csv:
        raise SettingError("--json and --csv both print the result. Choose one.")
    if report:
        saving.check_page_destination(report, "--report")
    policy = open_policy(model) if model else None
    episodes = read_traces(traces, reading)
    evaluation = evaluate(
        episodes,
        learners,
        settings=settings,
        model=policy,
        folds=folds,
        baselines=baselines,
        **running,
    )
    if report:  # before printing, which ends the command if the reader of a pipe has gone
        from brain.reports.evaluation_page import report_page

        saving.save(report_page(evaluation, episodes, policy, **running), report)
        log.info("Wrote %s.", report)
    if as_json:
        options.print_json(evaluation.to_data())
    else:
        from brain.reports import comparison

        if as_csv:
            click.echo(comparison.as_csv(evaluation), nl=False)
        else:
            show(*comparison.tables(evaluation))
