"""Teams of our own players, and running them until the final whistle."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from threading import Event
from typing import Any

from brain import Agent, require_fit

from . import network
from .commands import BODY_COMMANDS, Hello, checked_team
from .habits import SYNCH_SEE_VERSION, Habits
from .network import Address, Party
from .player import Player
from .senses import FEATURES


@dataclass(frozen=True)
class Team:
    """Players that one agent decides for, each in an episode of its own."""

    name: str
    agent: Agent
    size: int
    habits: Habits
    goalie: object = None
    """The shirt number that joins as the goalie."""

    @classmethod
    def of(cls, name: str, agent: Agent, size: int, **chosen: Any) -> Team:
        """With the habits in the agent's meta, but for any that are `chosen`."""
        require_fit(agent.profile, "soccer", FEATURES, BODY_COMMANDS)
        meta = {**agent.profile.meta, **{k: v for k, v in chosen.items() if v is not None}}
        habits = Habits.of(meta)
        if habits.synch_see or habits.version >= SYNCH_SEE_VERSION:
            habits = replace(habits, synch_see=True, view_quality="high")
        return cls(checked_team(name), agent, size, habits, meta.get("goalie"))

    def player(self, server: Address, number: int, seed: int) -> Player:
        hello = Hello(self.name, self.habits.version, goalie=number == self.goalie)
        return Player(server, hello, self.habits, self.agent, seed=(seed * 11 + number) % 2**31)


def join(player: Player, others: Sequence[Party]) -> None:
    """One at a time, since shirt numbers go by the order of joining."""
    network.run([*others, player], until=lambda: player.senses is not None)


def play_out(parties: Sequence[Party], real_time: bool, until: Callable[[], bool]) -> None:
    """In real time each party has a thread, so that one slow answer makes nobody else late.

    In synch mode the server waits for all anyway, and one thread is quicker and repeatable.
    """
    if not real_time or len(parties) == 1:
        network.run(parties, until)
        return
    stop = Event()
    with ThreadPoolExecutor(len(parties)) as pool:
        runs = [pool.submit(network.run, [party], stop.is_set) for party in parties]
        try:
            while not until() and not all(run.done() for run in runs):
                if any(run.done() and run.exception() for run in runs):
                    break
                stop.wait(0.02)
        finally:
            stop.set()
    for run in runs:
        run.result()
