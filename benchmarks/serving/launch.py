"""`brain serve` from launch to its first answer, beside importing numpy, zmq and msgpack."""

import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import click

import brain
from benchmarks.serving.harness import ask, brain_serve, plain_socket, verdict
from benchmarks.serving.speed import in_turns


def train_krislet(folder: Path) -> Path:
    for command in ["record soccer --expert krislet -o traces", "train traces -o krislet.pkl"]:
        subprocess.run(
            [sys.executable, "-m", "brain", *command.split()],
            cwd=folder,
            check=True,
            stdout=subprocess.DEVNULL,
        )
    return folder / "krislet.pkl"


def imports() -> float:
    started = perf_counter()
    subprocess.run([sys.executable, "-c", "import numpy, zmq, msgpack"], check=True)
    return perf_counter() - started


def first_answer(model: Path, percept: dict[str, None]) -> float:
    started = perf_counter()
    with brain_serve("--model", model) as server, plain_socket(server.address) as client:
        reply = ask(client, {"op": "act", "episode": "a", "step": 0, "percept": percept})
        assert "action" in reply, reply
        return perf_counter() - started


@click.command(help=__doc__)
@click.option("--model", type=Path, help="By default, a newly trained clone of Krislet.")
@click.option("--turns", default=10)
def main(model: Path | None, turns: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = model.resolve() if model else train_krislet(Path(folder))
        percept = dict.fromkeys(brain.load(path).features)
        took = in_turns({"imports": imports, "serve": lambda: first_answer(path, percept)}, turns)
    ratio = took["serve"] / took["imports"]
    print(
        f"First answer in {took['serve']:.3f} s, imports in {took['imports']:.3f} s: "
        f"{ratio:.2f} times (at most 3): {verdict(ratio <= 3)}"
    )


if __name__ == "__main__":
    main()
