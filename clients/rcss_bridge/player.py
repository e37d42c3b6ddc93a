"""A player on a server: it joins, asks its agent at the expert's pace, and sends the answer."""

import re
from collections.abc import Callable
from dataclasses import replace
from math import inf
from time import monotonic
from typing import Any

from brain import Action, Agent, LiveEpisode, Situation

from . import commands, messages, network
from .commands import Hello
from .habits import SYNCH_SEE_VERSION, Habits, start_key, start_of
from .network import Address, ServerError
from .senses import PLACING_MODES, Senses

JOIN_SECONDS = 10.0
SILENCE_SECONDS = 4.0
"""Longer than the 1.25 s for which a server in synch mode waits for another team."""

_RETRY_SECONDS = 0.1
_AWAIT_SIGHT = 0.15
"""The share of a cycle for which a decision waits for a see that may be on its way."""
_TOO_LATE_TO_START = 0.7
_STEP = re.compile(r"\(simulator_step ([1-9][0-9]{0,4})\)")
_REFUSAL = re.compile(r"\(error (\w{1,80})\)")
_CAUSES = {
    "no_more_team": "It has two other teams. Join one with --team, or start it afresh.",
    "conflict_with_fixed_teamname": "It has fixed the teams' names. Give one with --team.",
    "illegal_client_version": "It does not speak version {version}. Give a lower --protocol.",
    "no_more_player_or_goalie_or_illegal_client_version": (
        "If it is too old to speak version {version}, give a lower --protocol. Otherwise the team "
        "already has its goalie or its 11 players, counting those that left: start it afresh."
    ),
}


class Player:
    def __init__(
        self, server: Address, hello: Hello, habits: Habits, agent: Agent, *, seed: int
    ) -> None:
        self.senses: Senses | None = None
        """None until it has joined."""
        self.synch_mode = False
        self.done = False
        self.decisions = self.late_cycles = 0
        self.patience = SILENCE_SECONDS
        self.truth: Callable[[str], dict[str, Any] | None] = lambda side: None
        """The true scene for a side, where the venue can tell."""
        self.wake_at = 0.0
        self.sockets = (network.facing(server),)

        self._server, self._hello, self._habits = server, hello, habits
        self._agent, self._seed = agent, seed
        known = agent.profile.actions
        self._actions_in_play = tuple(name for name in known if name != "move") or None
        self._episode: LiveEpisode | None = None
        self._heard_at = self._cycle_began = inf
        self._cycle_seconds = 0.1
        self._acted_cycle = 0
        self._next_cycle = 1
        self._must_answer = False
        self._cycles_since_think = 0

    def attend(self) -> None:
        self._listen()
        if self.senses is None:
            self._knock()
        elif self.senses.has_finished or monotonic() > self._heard_at + self.patience:
            self.leave()
        else:
            self.wake_at = self._heard_at + self.patience
            if self.synch_mode:
                self._play_in_step(self.senses)
            else:
                self._play_in_real_time(self.senses)

    def leave(self) -> None:
        if self.senses is not None and not self.done:
            self._send("(bye)")
        self.done = True

    def close(self) -> None:
        self.leave()
        self.sockets[0].close()
        if self._episode is not None:
            self._episode.end()

    def _knock(self) -> None:
        now = monotonic()
        self._heard_at = min(self._heard_at, now)
        if now > self._heard_at + JOIN_SECONDS:
            raise ServerError(
                f"no soccer server answers at {network.spelt(self._server)}. "
                "Start rcssserver there, or leave out --server to use the built-in pitch."
            )
        if now >= self.wake_at:
            self._send(str(self._hello))
            # Slower and slower, so that a server which is only busy is not asked many times.
            self.wake_at = now + _RETRY_SECONDS + min(now - self._heard_at, 1.0)

    def _send(self, message: str) -> None:
        network.say(self.sockets[0], message, self._server)

    def _listen(self) -> None:
        for datagram, source in network.arrivals(self.sockets[0]):
            message = messages.text_of(datagram)
            if self.senses is None:
                self._hear_answer(message, source)
            elif source == self._server:
                self._hear(self.senses, message)

    def _hear_answer(self, message: str, source: Address) -> None:
        if not network.same_host(source, self._server):
            return
        if source[1] == self._server[1] and (refusal := _REFUSAL.match(message)):
            cause = _CAUSES.get(refusal[1], "See its own output.")
            raise ServerError(
                f"the server at {network.spelt(source)} turned {self._hello.team} away: "
                f"{refusal[1]}. {cause.format(version=self._hello.version)}"
            )
        welcome = messages.welcome(message)
        if welcome is None or welcome.number is None:
            return
        self._server, self._heard_at = source, monotonic()
        senses = self.senses = Senses(self._hello, *welcome)
        habits, meta = self._habits, self._habits.to_meta() | senses.identity()
        if habits.synch_see and habits.version < SYNCH_SEE_VERSION:
            self._send("(synch_see)")
        if (habits.view, habits.view_quality) != ("normal", "high"):
            quality = "" if habits.synch_see else f" {habits.view_quality}"
            self._send(f"(change_view {habits.view}{quality})")
        if senses.mode in PLACING_MODES:
            start = start_of(self._agent.profile.meta, welcome.number)
            self._perform(senses, Action("move", {"x": start.real, "y": start.imag}))
            meta[start_key(welcome.number)] = [start.real, start.imag]
        self._send("(score)")  # the match may be under way
        self._episode = self._agent.episode(seed=self._seed, meta=meta)

    def _hear(self, senses: Senses, message: str) -> None:
        self._heard_at = now = monotonic()
        if message.startswith("(think)"):
            self.synch_mode = self._must_answer = True
            self._cycles_since_think = 0
            return
        if message.startswith("(sense_body "):
            self.late_cycles += self._is_due(senses)
            self._cycle_began, self._must_answer = now, False
            self._cycles_since_think += 1
            self.synch_mode &= self._cycles_since_think <= 2  # or that (think) was a stray
        elif message.startswith("(see "):
            nearly_over = now > self._cycle_began + _TOO_LATE_TO_START * self._cycle_seconds
            if nearly_over and not self.synch_mode and not self._is_due(senses):
                self._pass_cycle(senses)
        elif message.startswith("(server_param "):
            self.synch_mode |= "(synch_mode 1)" in message
            if step := _STEP.search(message):
                self._cycle_seconds = int(step[1]) / 1000
        senses.hear(message)

    def _is_due(self, senses: Senses) -> bool:
        if senses.cycle < self._next_cycle or senses.sight_cycle is None:
            return False
        if senses.has_finished:
            return False
        return senses.sight_cycle > self._acted_cycle or not self._habits.waits_for_sight

    def _pass_cycle(self, senses: Senses) -> None:
        self._next_cycle = max(self._next_cycle, senses.cycle + 1)

    def _play_in_step(self, senses: Senses) -> None:
        if self._must_answer and (not self._is_due(senses) or self._decide(senses)):
            self._send("(done)")
            self._must_answer = False
            self._pass_cycle(senses)

    def _play_in_real_time(self, senses: Senses) -> None:
        if self._is_due(senses):
            waited = self._cycle_began + _AWAIT_SIGHT * self._cycle_seconds
            if senses.sight_cycle == senses.cycle or monotonic() >= waited:
                self._decide(senses)
            else:
                self.wake_at = waited

    def _decide(self, senses: Senses) -> bool:
        """Whether the answer came within its cycle. An older one is never sent."""
        assert self._episode is not None
        cycle = senses.cycle
        turn = replace(senses.turn(self.truth(senses.side)), actions=commands.BODY_COMMANDS)
        if "move" in self._agent.profile.actions and not senses.may("move"):
            # The server would ignore it, nothing would change, and the clone would stand for ever.
            turn = replace(turn, seen=Situation(turn.seen.percept, self._actions_in_play))
        action = self._episode.decide(turn).action
        self.decisions += 1
        self._listen()
        if senses.cycle != cycle:
            self._episode.took(None)
            self.wake_at = 0.0
            return False
        if senses.may(action.name):
            self._perform(senses, action)
        else:
            self._episode.took(None)
        self._next_cycle = cycle + self._habits.cycles_between_decisions
        return True

    def _perform(self, senses: Senses, action: Action) -> None:
        self._send(commands.spoken(action, self._habits.version))
        senses.did(action.name, action.params)
        self._acted_cycle = senses.cycle
