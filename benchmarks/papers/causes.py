"""The experiments by which docs/papers.md explains where our figures and the thesis's part."""

import logging
from collections import Counter
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import click

import brain
from benchmarks.papers.maps import corridor
from benchmarks.papers.traces import SOURCES, record
from brain import Episode, Step
from brain.evaluation.measures import Result

_HALF_VIEW = 45  # degrees


def _results(episodes: list[Episode], *learners: str, **settings: object) -> list[Result]:
    return list(
        brain.evaluate(episodes, learners, settings=settings, baselines=False, jobs=1).results
    )


def unfamiliar_percepts() -> None:
    click.echo("Table 5.3, map 1: errors of naive-bayes, by how often training showed the percept")
    tested, *training = SOURCES["other-shapes"].generate()
    model = brain.train(training, "naive-bayes")
    shown = Counter(str(step.seen) for episode in training for step in episode.steps)
    wrong = [step for step in tested.steps if model.weigh(None, step.seen).action != step.action]
    for times, errors in sorted(Counter(shown[str(step.seen)] for step in wrong).items()):
        click.echo(f"  {times} times: {errors} errors")


def cluttered_maps() -> None:
    click.echo("Table 5.5: mean accuracy over 8 sets of 3 maps, by the dirt and obstacles on each")
    learners = "tb", "n-ordered", "n-unordered", "weighted"
    for clutter in (1, 3, 6):
        sets = ([corridor(3 * number + n, clutter) for n in range(3)] for number in range(8))
        runs = (record("vacuum", "dirt-count", {"maps": maps, "steps": 100}) for maps in sets)
        by_learner = zip(*(_results(episodes, *learners) for episodes in runs), strict=True)
        means = (f"{own[0].label} {fmean(r.accuracy for r in own):.2f}" for own in by_learner)
        click.echo(f"  {clutter} of each: {', '.join(means)}")


def toggle_without_our_departures(folder: Path | None) -> None:
    click.echo("Table 6.7: F1 of left and right")
    episodes = SOURCES["toggle"].episodes(folder)
    for result in _results(episodes, "dgbn", states=[2, 8], components=[1, 16]):
        left, right = (result.per_action[side].f1 for side in ("left", "right"))
        click.echo(f"  {result.label}: {left:.3f}, {right:.3f}")


def kicks_at_a_ball_in_front(folder: Path | None) -> None:
    def in_front(step: Step) -> bool:
        kick = step.action is not None and step.action.name == "kick"
        return kick and abs(step.seen.percept["ball_direction"]) <= _HALF_VIEW

    click.echo("Table 6.11: naive-bayes")
    episodes = SOURCES["soccer"].episodes(folder)
    fewer = [replace(each, steps=[s for s in each.steps if not in_front(s)]) for each in episodes]
    for title, traces in (("all steps", episodes), ("without kicks at a ball in front", fewer)):
        (result,) = _results(traces, "naive-bayes")
        click.echo(f"  {title}: macro F1 {result.macro_f1:.3f}, {result.confusion}")


@click.command(help=__doc__)
@click.argument(
    "folder", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path)
)
def main(folder: Path | None) -> None:
    unfamiliar_percepts()
    cluttered_maps()
    toggle_without_our_departures(folder)
    kicks_at_a_ball_in_front(folder)


if __name__ == "__main__":
    logging.getLogger("brain").setLevel(logging.ERROR)
    main()
