"""The experiments by which docs/papers.md explains where our figures and the thesis's part."""

import logging
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean

import click

import brain
from benchmarks.papers.maps import corridor
from benchmarks.papers.traces import SOURCES, record
from brain import Episode
from brain.evaluation.measures import Result


def _results(episodes: list[Episode], *learners: str, **settings: object) -> list[Result]:
    return list(
        brain.evaluate(episodes, learners, settings=settings, baselines=False, jobs=1).results
    )


def other_matches(folder: Path | None) -> None:
    """`bn` only counts, so on the traces that it was fitted to no memoryless learner beats it."""
    click.echo(
        "Tables 4.2 to 4.4: the best accuracy of any memoryless learner, and that of dashing"
    )
    for name in ("krislet", "last-dashed"):
        episodes = SOURCES[name].episodes(folder)
        models = (brain.train(episodes, learner) for learner in ("bn", "majority"))
        results = (brain.evaluate(episodes, model=m, baselines=False).results[0] for m in models)
        click.echo(f"  {name}: {', '.join(f'{result.accuracy:.3f}' for result in results)}")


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
    for clutter in (1, 2, 6):
        sets = ([corridor(3 * number + n, clutter) for n in range(3)] for number in range(8))
        runs = (record("vacuum", "dirt-count", {"maps": maps, "steps": 100}) for maps in sets)
        by_learner = zip(*(_results(episodes, *learners) for episodes in runs), strict=True)
        means = (f"{own[0].label} {fmean(r.accuracy for r in own):.2f}" for own in by_learner)
        click.echo(f"  {clutter} of each: {', '.join(means)}")


def toggle_without_our_departures(folder: Path | None) -> None:
    click.echo("Table 6.7: F1 of left and right")
    episodes = SOURCES["toggle"].episodes(folder)
    for result in _results(episodes, "dgbn", components=[1, 16]):
        left, right = (result.per_action[side].f1 for side in ("left", "right"))
        click.echo(f"  {result.label}: {left:.3f}, {right:.3f}")


def out_of_reach_of_backtracking(folder: Path | None) -> None:
    """With rpt near 1, only cases of the very same percept answer, if there are any."""
    click.echo("Table 5.6: the best accuracy that any tb with rpt=0.99 could have")
    episodes, bounds = SOURCES["fixed-sequence"].episodes(folder), []
    for tested in episodes:
        shown = defaultdict(set)
        for step in (step for each in episodes if each is not tested for step in each.steps):
            shown[str(step.seen)].add(step.action.name)
        offers = ((step.action.name, shown[str(step.seen)]) for step in tested.steps)
        bounds.append(fmean(name in offered or not offered for name, offered in offers))
    click.echo(f"  {fmean(bounds):.3f}")


def few_kicks(folder: Path | None) -> None:
    click.echo("Tables 6.11 and 6.12: naive-bayes")
    source = SOURCES["soccer"]
    for title, episodes in (("these", source.episodes(folder)), ("generated", source.generate())):
        (result,) = _results(episodes, "naive-bayes")
        kick = result.per_action["kick"]
        click.echo(
            f"  {title} traces: macro F1 {result.macro_f1:.3f}, "
            f"F1 {kick.f1:.3f} on {kick.support} kicks"
        )


@click.command(help=__doc__)
@click.argument(
    "folder", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path)
)
def main(folder: Path | None) -> None:
    other_matches(folder)
    unfamiliar_percepts()
    cluttered_maps()
    out_of_reach_of_backtracking(folder)
    toggle_without_our_departures(folder)
    few_kicks(folder)


if __name__ == "__main__":
    logging.getLogger("brain").setLevel(logging.ERROR)
    main()
