"""The verdict of `brain train`, beside how the clone then plays.

python -m benchmarks.verdicts DATA [EXPERT]...

Each expert is cloned from its traces, from a tenth of them, and with a needed feature hidden.
For a strategy or a protocol, the score is the share of test runs that the clone repeats whole.
In a world it is the clone's place between one constant action (0) and the expert (1).
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import click

import brain
from benchmarks.cloning import client_named, demonstrations
from brain import Episode, Model, Situation
from brain.evaluation.candidates import Candidate
from brain.evaluation.rehearsal import rehearsing
from brain.reports.outcome import record_lines

type Score = Callable[[Model], float]

STRATEGIES = ("OriginalGradual", "Grudger", "EvolvedFSM16", "GoByMajority10", "Retaliate", "Prober")
PROTOCOLS = ("CC2650", "ActiveMQ")
WORLDS = {"cartpole": ("gym", "angle"), "pendulum": ("gym", "sin"), "toggle": ("obstacle", "sonar")}


def recorded(data: Path, name: str) -> tuple[list[Episode], Score, str]:
    episodes = brain.read(*data.glob(f"*/{name}.csv*"))
    tested = [each for each in episodes if each.name.startswith("test")]

    def score(model: Model) -> float:
        result = brain.evaluate(tested, model=model, baselines=False).results[0]
        return result.episodes_repeated / result.episodes

    training = [each for each in episodes if each.name.startswith("train")]
    return training, score, next(iter(episodes[0].steps[-1].seen.percept))


def played(name: str) -> tuple[list[Episode], Score, str]:
    game, needed = WORLDS[name]
    client = client_named(game)
    episodes = demonstrations(client, name, {}, 0)[:30]

    def mean_score(agent: brain.Agent) -> float:
        return client.play(agent, {"episodes": 20}, seed=1)["mean_score"]

    expert = brain.open_expert(client, name)
    constant = brain.LocalAgent(brain.Reactive(lambda _: episodes[0].steps[0].action))
    constant.profile = expert.profile  # which says what game to set up
    worst, best = mean_score(constant), mean_score(expert)
    return episodes, lambda m: (mean_score(brain.LocalAgent(m)) - worst) / (best - worst), needed


def without(feature: str, episode: Episode) -> Episode:
    def blinded(step: brain.Step) -> brain.Step:
        percept = {name: value for name, value in step.seen.percept.items() if name != feature}
        return replace(step, seen=Situation(percept))

    return replace(episode, steps=list(map(blinded, episode.steps)))


def rows_of(data: Path, name: str) -> Iterator[dict[str, object]]:
    episodes, score, needed = played(name) if name in WORLDS else recorded(data, name)
    variants = {
        "all": episodes,
        "a tenth": episodes[::10],
        f"no {needed}": [without(needed, each) for each in episodes],
    }
    for traces, shown in variants.items():
        with rehearsing(shown, Candidate("auto"), 0) as judge:
            model = brain.train(shown)
            verdict = judge(model)
        row = {"expert": name, "traces": traces, "score": score(model), "verdict": verdict.grade}
        click.echo(f"{row}: {' '.join(verdict.lines())}", err=True)
        yield row


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("experts", nargs=-1)
def main(data: Path, experts: tuple[str, ...]) -> None:
    names = experts or (*WORLDS, *STRATEGIES, *PROTOCOLS)
    rows = [row for name in names for row in rows_of(data, name)]
    print("\n".join(record_lines(rows, most=len(rows))))
    praised = [row for row in rows if row["verdict"] in ("exact", "close")]
    bad, good = [r for r in rows if r["score"] < 0.8], [r for r in rows if r["score"] > 0.95]
    flattered, known = sum(row in praised for row in bad), sum(row in praised for row in good)
    print(f"Praised: {flattered} of {len(bad)} under 0.8, {known} of {len(good)} over 0.95")
    sys.exit(flattered > 0 or known < 0.9 * len(good))


if __name__ == "__main__":
    main()
