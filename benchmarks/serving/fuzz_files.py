"""Fuzzed models of every learner, and fuzzed traces, under caps on memory and time.

Each must give a result or a one-line error. SAMPLES adds files of your own to fuzz.
"""

import logging
import multiprocessing
import resource
import shutil
import signal
import tempfile
import traceback
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from random import Random

import click
import msgpack

import brain
from benchmarks.serving.harness import CHECKOUT
from benchmarks.serving.mutations import damaged_bytes, damaged_data
from brain import plugins, training
from brain.core.policy import decide
from brain.learners.trial import ACTIONS, demonstration, retold
from brain.storage import modelfile

MEMORY_BYTES = 2 * 2**30
CPU_SECONDS = 10
SAMPLE_BYTES = 30_000
SAMPLES = [
    *sorted(Path(__file__).with_name("samples").iterdir()),
    CHECKOUT / "tests/clients/rcss_bridge/captures/v19-realtime.rcg.gz",
]

Files = dict[str, bytes]
"""Names and contents. The first is the one to open; the others are its companions."""


@dataclass(frozen=True)
class Target:
    name: str
    damaged: Callable[[Random], Files]
    use: Callable[[Path], None]


def offering(seen: brain.Situation) -> brain.Situation:
    options = {name: {"cost": len(name), "initial": name[0]} for name in ACTIONS}
    return brain.Situation(seen.percept, options=options)


def use_model(path: Path) -> None:
    """All that a server, and `brain explain`, would do with it."""
    model = brain.load(path)
    str(model.explain())
    episode = demonstration(100, steps=4)
    for each in (episode, retold(episode, offering)):
        for step, memory in brain.replay(model, each):
            decide(model, memory, step.seen)
            model.weigh(memory, step.seen)
            model.reason(memory, step.seen)


def use_trace(path: Path) -> None:
    for episode in brain.read(path):
        for _ in episode.steps:
            pass


def model_targets(learners: Iterable[str]) -> Iterator[Target]:
    episodes = [demonstration(seed, steps=80) for seed in range(3)]
    for learner in learners:
        yield _model_target(learner, training.fit(episodes, learner, {}, seed=0))
        if learner == "auto":
            offered = [retold(episode, offering) for episode in episodes]
            yield _model_target("auto-options", training.fit(offered, learner, {}, seed=0))


def _model_target(name: str, model: brain.Model) -> Target:
    whole = modelfile.to_bytes(model)
    file = msgpack.unpackb(whole)
    contents = msgpack.unpackb(file["body"], ext_hook=modelfile._unpack_array)

    def damaged(chance: Random) -> Files:
        """Mostly with the checksum made right, as a crafted file would have it."""
        match chance.randrange(20):
            case 0:
                return {"model": damaged_bytes(whole, chance)}
            case 1 | 2:
                body = damaged_bytes(file["body"], chance)
            case 3 | 4 | 5 | 6:
                body = msgpack.packb(damaged_data(contents, chance), default=modelfile._pack_array)
            case _:
                changed = contents | {"model": damaged_data(contents["model"], chance)}
                body = msgpack.packb(changed, default=modelfile._pack_array)
        checksum = modelfile._checksum(body)
        return {"model": msgpack.packb(file | {"checksum": checksum, "body": body})}

    return Target(name, damaged, use_model)


def own_traces(folder: Path) -> list[Path]:
    episode = demonstration(0)
    with closing(brain.TraceWriter(folder)) as writer:
        recording = writer.episode(meta={"map": "hall"}, group="g")
        for step in retold(episode, offering).steps:
            recording.step(step)
            recording.took(brain.Action("wait"))
        recording.end()
    brain.write([episode], folder / "table.csv")
    return [writer.path.rename(folder / "trace.jsonl"), folder / "table.csv"]


def trace_target(path: Path) -> Target:
    assert any(episode.steps for episode in brain.read(path)), f"{path} has no step to damage"
    companions = path.parent.glob(path.name.replace(".rcg", ".rcl")) if ".rcg" in path.name else ()
    files = {each.name.removesuffix(".gz"): _opening(each) for each in (path, *companions)}

    def damaged(chance: Random) -> Files:
        name = chance.choice(list(files))
        return files | {name: damaged_bytes(files[name], chance)}

    return Target(path.name, damaged, use_trace)


def _opening(path: Path) -> bytes:
    raw = brain.read_bytes(path)
    return raw[: raw.find(b"\n", SAMPLE_BYTES) + 1] or raw


def fuzz(targets: Iterable[Target], faults: Path, *, cases: int, seed: int) -> Counter[tuple]:
    """How each target's cases ended. The first case of each fault is kept in a folder."""
    outcomes: Counter[tuple] = Counter()
    worker = _new_worker()
    with tempfile.TemporaryDirectory() as scratch:
        for target in targets:
            for number in range(cases):
                folder = Path(scratch, f"{target.name}-{number}")
                folder.mkdir()
                files = target.damaged(Random(f"{seed} {target.name} {number}"))
                for name, contents in files.items():
                    (folder / name).write_bytes(contents)
                try:
                    outcome = worker.submit(
                        _attempt, target.use, folder / next(iter(files))
                    ).result()
                except BrokenExecutor:
                    outcome, worker = "crashed or hung", _new_worker()
                if outcome not in ("used", "refused") and not outcomes[target.name, outcome]:
                    print(f"{shutil.copytree(folder, faults / folder.name)}: {outcome}", flush=True)
                outcomes[target.name, outcome] += 1
                shutil.rmtree(folder)
    worker.shutdown()
    return outcomes


def _new_worker() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), initializer=_cap)


def _cap() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    logging.disable()


def _attempt(use: Callable[[Path], None], path: Path) -> str:
    signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)  # which kills even compiled code
    try:
        use(path)
    except brain.BrainError:
        return "refused"
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        ours = [frame for frame in frames if "site-packages" not in frame.filename][-1]
        return f"{type(error).__name__} at {Path(ours.filename).name}:{ours.lineno}"
    return "used"


@click.command(help=__doc__)
@click.argument("samples", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--learner", "learners", multiple=True, help="By default, all of them.")
@click.option("--cases", default=1000, help="For each learner and each file.")
@click.option("--seed", default=0)
def main(samples: tuple[Path, ...], learners: tuple[str, ...], cases: int, seed: int) -> None:
    faults = Path(tempfile.mkdtemp(prefix="faults-"))
    with tempfile.TemporaryDirectory() as folder:
        traces = map(trace_target, [*own_traces(Path(folder)), *SAMPLES, *samples])
        targets = [*traces, *model_targets(learners or plugins.names("learner"))]
    outcomes = fuzz(targets, faults, cases=cases, seed=seed)
    for target in targets:
        used, refused = outcomes[target.name, "used"], outcomes[target.name, "refused"]
        print(
            f"{target.name:<28}{used:>7} used{refused:>7} refused{cases - used - refused:>7} faults"
        )
    if any(faults.iterdir()):
        raise SystemExit(f"The faults are in {faults}.")
    faults.rmdir()


if __name__ == "__main__":
    main()
