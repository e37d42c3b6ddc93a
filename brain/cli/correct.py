import logging
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from brain import plugins
from brain.cli import games, options
from brain.cli.reading import read_traces
from brain.playing.corrections import Round, correct
from brain.reports.outcome import headline, record_lines
from brain.runtime.client import Client
from brain.storage import modelfile

log = logging.getLogger(__name__)


def _command_for(name: str, client: Client) -> click.Command:
    @click.command(name)
    @click.argument("traces", nargs=-1, type=click.Path(path_type=Path))
    @games.expert_option(client, "--expert", "Who says what should be done", required=True)
    @click.option(
        "-o",
        "--output",
        required=True,
        metavar="MODEL",
        type=click.Path(path_type=Path),
        help="The model file, written after each round.",
    )
    @click.option("--rounds", type=click.IntRange(1), metavar="N", default=5, help="Of correction.")
    @click.option(
        "--record",
        metavar="DIR",
        type=click.Path(path_type=Path),
        help="The folder for each round's trace.  [default: MODEL-traces, without its suffix]",
    )
    @click.option("--learner", default="auto", help="One of `brain learners`.")
    @options.settings
    @options.reading
    @options.seed
    @options.as_json
    def run(
        traces: tuple[Path, ...],
        expert: str,
        output: Path,
        rounds: int,
        record: Path | None,
        learner: str,
        settings: dict[str, str],
        reading: dict[str, str],
        seed: int,
        as_json: bool,
        **own: Any,
    ) -> None:
        # Mistakes in the command should not wait until a person has played a round.
        plugins.learner(learner, settings)
        modelfile.check_destination(output)
        folder = record or output.with_name(f"{output.stem}-traces")
        played = []
        with ExitStack() as held:
            for done in correct(
                client,
                games.hold_expert(held, client, expert),
                folder,
                episodes=read_traces(traces, reading) if traces else (),
                rounds=rounds,
                options=own,
                learner=learner,
                settings=settings,
                seed=seed,
            ):
                modelfile.save(done.model, output)
                log.info("Round %d: trained on %s labels.", done.number, f"{done.labels:,}")
                played.append(_summary(done))
        if as_json:
            options.print_json({"model": str(output), "traces": str(folder), "rounds": played})
            return
        outcomes = [each.pop("outcome") or {} for each in played]
        rows = [each | headline(outcome) for each, outcome in zip(played, outcomes, strict=True)]
        click.echo("\n".join(record_lines(rows, most=len(rows))))
        click.echo(f"\nWrote {output}. The rounds' traces are in {folder}.")

    teacher = games.some_expert(client)
    examples = [
        f"brain correct {name} --expert {teacher} -o clone.brain",
        f"brain correct {name} traces --expert {teacher} -o clone.brain --rounds 3",
    ]
    return games.finished(run, client, client.options("play"), examples)


def _summary(done: Round) -> dict[str, Any]:
    return {
        "round": done.number,
        "player": "clone" if done.number else "expert" if done.outcome else None,
        "labels": done.labels,
        "corrected": done.corrected if done.number else None,
        "outcome": done.outcome,
    }


command = games.ClientCommands(
    "correct",
    _command_for,
    """Improve a clone in rounds of an expert's corrections (DAgger).

    The first clone learns from TRACES, or else from the expert's own play. In each round the
    clone plays, the expert says what it would have done, and a new clone learns from all so far.

    \b
    Example:
      brain correct gym --expert pendulum -o clone.brain --episodes 2
      brain correct vacuum mine --expert keyboard -o me.brain --episodes 1 --steps 50
    """,
)
