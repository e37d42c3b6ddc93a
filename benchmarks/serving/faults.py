"""Games played through kills and through a lossy relay, against the same games undisturbed."""

import heapq
import json
import logging
import random
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import click
import zmq

import brain
from benchmarks.serving import tally
from benchmarks.serving.harness import (
    ANY_PORT,
    brain_serve,
    plain_socket,
    reserved_address,
    serving,
)
from brain import Action, Agent


@dataclass
class Game:
    seed: int
    model: str
    answers: list[Action] = field(default_factory=list)
    happened: list[Action | None] = field(default_factory=list)


def play(agent: Agent, game: Game, steps: int) -> Game:
    """Mostly the policy acts. Now and then an expert does, or the game overrules a step."""
    chance = random.Random(game.seed)
    with agent.episode(seed=game.seed, meta={"game": game.seed}) as episode:
        for _ in range(steps):
            percept = {"x": chance.randrange(4)}
            if chance.random() < 0.1:
                action = Action(chance.choice("abc"))
                episode.observe(percept, action)
            else:
                action = episode.act(percept)
                game.answers.append(action)
            if chance.random() < 0.2:
                action = chance.choice([None, Action("a"), Action("b")])
                episode.took(action)
            game.happened.append(action)
    return game


def train_stateful_model(path: Path) -> Path:
    """A clone of an expert who moves on to its next action whenever x is 0."""
    chance, episodes = random.Random(0), []
    for _ in range(10):
        state, steps = 0, []
        for x in chance.choices(range(4), k=200):
            state = (state + (x == 0)) % 3
            steps.append(brain.Step(brain.Situation({"x": x}), Action("abc"[state])))
        episodes.append(brain.Episode(steps))
    model = brain.train(episodes)
    probe = brain.LocalAgent(model).episode()
    assert len({probe.act({"x": 0}) for _ in range(3)}) > 1, "the clone has no memory"
    brain.save(model, path)
    return path


def play_during(
    trouble: Callable[[], object], address: str, models: dict[str, str], clients: int, longest: int
) -> list[Game]:
    """Each client plays game after game, until the trouble is over."""
    over = threading.Event()

    def client(number: int) -> list[Game]:
        model, games = list(models)[number % len(models)], []
        with brain.connect(address, model=model, timeout=120) as agent:
            while not (games and over.is_set()):
                seed = number + clients * len(games)
                games.append(
                    play(agent, Game(seed, model), random.Random(seed).randint(1, longest))
                )
        return games

    with ThreadPoolExecutor(clients) as pool:
        results = pool.map(client, range(clients))
        try:
            trouble()
        finally:
            over.set()
        return [game for games in results for game in games]


def check(games: list[Game], models: dict[str, str], folder: Path) -> str:
    agents = {name: brain.LocalAgent(brain.open_policy(source)) for name, source in models.items()}
    for game in games:
        undisturbed = play(agents[game.model], Game(game.seed, game.model), len(game.happened))
        assert game == undisturbed, f"game {game.seed} got other actions"
    files = list(folder.iterdir())
    for file in files:
        brain.read(file)
    recorded = brain.read(folder)
    assert sorted(each.meta["game"] for each in recorded) == sorted(game.seed for game in games)
    happened = {game.seed: game.happened for game in games}
    for episode in recorded:
        assert [step.action for step in episode.steps] == happened[episode.meta["game"]]
    lines = Counter(
        (line["run"], line["step"])
        for file in files
        for line in map(json.loads, file.read_bytes().split(b"\n")[:-1])
    )
    return (
        f"{len(games):,} games and {sum(map(len, happened.values())):,} steps: the same actions as "
        f"undisturbed, and no step lost or doubled in {len(files)} traces "
        f"({lines.total() - len(lines)} lines were written twice, and read once)."
    )


def through_kills(
    models: dict[str, str], folder: Path, *, kills: int, clients: int, longest: int
) -> str:
    chance, arguments = random.Random(0), serving(models, folder)
    with reserved_address() as address, ThreadPoolExecutor(1) as pool:
        killing_over = threading.Event()
        games = pool.submit(play_during, killing_over.wait, address, models, clients, longest)
        try:
            for _ in range(kills):
                with brain_serve(*arguments, bind=address):  # which ends in SIGKILL
                    time.sleep(chance.uniform(0.02, 0.4))
        finally:
            killing_over.set()
        with brain_serve(*arguments, bind=address):
            return f"{kills} kills, {check(games.result(), models, folder)}"


@contextmanager
def lossy_relay(address: str, share: float = 0.1) -> Iterator[str]:
    """Each way, it drops this share of the messages, repeats as many, and delays as many."""
    front, back = zmq.Context.instance().socket(zmq.ROUTER), plain_socket(address, zmq.DEALER)
    front.linger = 0
    front.bind(ANY_PORT)
    entrance, stopped = front.last_endpoint.decode(), threading.Event()

    def relay() -> None:
        chance, waiting = random.Random(0), []
        while not stopped.is_set():
            for source in zmq.select([front, back], [], [], 0.005)[0]:
                frames = source.recv_multipart()
                for _ in range(chance.choices([0, 1, 2], [share, 1 - 2 * share, share])[0]):
                    delay = chance.uniform(0, 0.4) if chance.random() < share else 0
                    heapq.heappush(waiting, (time.monotonic() + delay, source is front, frames))
            while waiting and waiting[0][0] <= time.monotonic():
                _, inward, frames = heapq.heappop(waiting)
                (back if inward else front).send_multipart(frames)

    with front, back, ThreadPoolExecutor(1) as pool:
        relaying = pool.submit(relay)
        try:
            yield entrance
        finally:
            stopped.set()
            relaying.result()


def through_relay(
    models: dict[str, str], folder: Path, *, seconds: float, clients: int, longest: int
) -> str:
    with brain_serve(*serving(models, folder)) as server, lossy_relay(server.address) as address:
        games = play_during(lambda: time.sleep(seconds), address, models, clients, longest)
        with brain.connect(server.address) as agent:
            repeats = agent.stats()["repeats"]
    assert repeats, "the relay disturbed nothing"
    return f"Lossy relay, {repeats:,} repeats, {check(games, models, folder)}"


@click.command(help=__doc__)
@click.option("--kills", default=200)
@click.option("--relay-seconds", default=30.0)
def main(kills: int, relay_seconds: float) -> None:
    logging.disable(logging.WARNING)  # each file is also read alone, and so lacks earlier steps
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        models = {"tally": tally.SOURCE, "auto": str(train_stateful_model(folder / "auto"))}
        print(through_kills(models, folder / "kills", kills=kills, clients=8, longest=500))
        print(
            through_relay(models, folder / "relay", seconds=relay_seconds, clients=50, longest=99)
        )


if __name__ == "__main__":
    main()
