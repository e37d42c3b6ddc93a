import logging
import shlex
import shutil
import textwrap
import time
from contextlib import nullcontext
from pathlib import Path

import click

from brain import plugins
from brain.cli import options
from brain.cli.reading import read_traces
from brain.evaluation.candidates import Candidate
from brain.evaluation.rehearsal import rehearsing
from brain.storage import modelfile
from brain.support.phrases import counted
from brain.training import train

log = logging.getLogger(__name__)


@click.command("train")
@options.traces
@click.option(
    "-o", "--output", required=True, type=click.Path(path_type=Path), help="The model file."
)
@click.option("--learner", default="auto", help="One of `brain learners`.")
@options.settings
@options.reading
@options.seed
@click.option("--verdict/--no-verdict", default=True, help="Test a copy on held-out steps.")
def command(
    traces: tuple[Path, ...],
    output: Path,
    learner: str,
    settings: dict[str, str],
    reading: dict[str, str],
    seed: int,
    verdict: bool,
) -> None:
    """Train a model on TRACES, which are files or folders, and say how good it is.

    \b
    Example:
      brain train traces -o krislet.pkl
      brain train traces -o clone.brain --learner knn --set k=3
      brain train moves.csv -o clone.brain --read action=move --read ignore=time
    """
    # Mistakes in the command should not wait for the end of a long training.
    plugins.learner(learner, settings)
    modelfile.check_destination(output)

    episodes = read_traces(traces, reading)
    steps = sum(len(episode.steps) for episode in episodes)
    size = f"{counted(steps, 'step')} in {counted(len(episodes), 'episode')}"
    log.info("Training %s on %s.", learner, size)
    started = time.perf_counter()
    candidate = Candidate(learner, settings)
    with rehearsing(episodes, candidate, seed) if verdict else nullcontext() as judge:
        model = train(episodes, learner, settings, seed=seed)
        modelfile.save(model, output)
        click.echo(
            f"Wrote {output} in {time.perf_counter() - started:.1f} s: {learner}, "
            f"using {len(model.features)} of {counted(len(model.schema.features), 'feature')}, "
            f"with {counted(len(model.schema.actions), 'action')}."
        )
        if judge and (judged := judge(model)):
            width = min(100, shutil.get_terminal_size().columns)
            for line in judged.lines():
                click.echo(
                    textwrap.fill(line, width, subsequent_indent="  ", break_on_hyphens=False)
                )
    typed = shlex.quote(str(output))
    log.info("Next: brain explain %s, or brain serve --model %s", typed, typed)
