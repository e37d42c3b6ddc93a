"""Each overheard player's conversation, as an episode that the agent watches."""

import logging
import zlib
from collections import Counter
from contextlib import suppress
from typing import Any

from brain import Agent, LiveEpisode

from .. import commands, messages
from ..logs.lessons import Lesson, Pairing

LESSONS_TO_TELL_HABITS = 200
"""An episode's meta comes first, so lessons wait until this many in play show its habits."""

_ZLIB_MARK = b"\x78"
_LONGEST_MESSAGE = 65536

log = logging.getLogger(__name__)


class Tally:
    def __init__(self) -> None:
        self.players: list[dict[str, Any]] = []
        self.left_out: Counter[str] = Counter()
        self.not_learned: Counter[str] = Counter()


class Recording:
    """What passes between one address and the server: a player, or one after another."""

    def __init__(self, agent: Agent, team: str | None, tally: Tally) -> None:
        self.heard_time_over = False
        self._agent, self._team, self._tally = agent, team, tally
        self._hello = ""
        self._pairing: Pairing | None = None
        self._episode: LiveEpisode | None = None
        self._steps = 0

    def from_player(self, datagram: bytes) -> None:
        message = _text(datagram)
        if commands.hello(message):
            self._hello = message
        elif self._pairing is not None:
            self._pairing.from_player(message)
            if message.startswith("(bye)"):
                self.finish()

    def from_server(self, datagram: bytes) -> None:
        message = _text(datagram)
        if self._hello and messages.welcome(message):
            self._begin()
        if self._pairing is not None:
            self._pairing.from_server(message)
            if self._episode is not None or _tells_habits(self._pairing.ready):
                self.flush()
        if messages.referee_call(message) == "time_over":
            self.heard_time_over = True
            self.finish()

    def _begin(self) -> None:
        self.finish()
        hello = commands.hello(self._hello)
        if hello is not None and self._team in (None, hello.team):
            log.info("Recording a player of %s.", ascii(hello.team[:20]))
            self._pairing = Pairing()
            self._pairing.from_player(self._hello)
        self._hello, self.heard_time_over = "", False

    def flush(self) -> None:
        if self._pairing is None or not self._pairing.ready:
            return
        if self._episode is None:
            self._episode = self._agent.episode(meta=self._pairing.meta())
        for turn, action in self._pairing.take():
            self._episode.watch(turn, action)
            self._steps += 1

    def finish(self) -> None:
        pairing = self._pairing
        if pairing is None or pairing.senses is None:
            return
        pairing.close()
        self.flush()
        if self._episode is not None:
            self._episode.end()
        counts = {"steps": self._steps, "left_out": pairing.left_out.total()}
        self._tally.players.append(pairing.senses.identity() | counts)
        self._tally.left_out += pairing.left_out
        self._tally.not_learned += pairing.not_learned
        self._pairing, self._episode, self._steps = None, None, 0


def _tells_habits(lessons: list[Lesson]) -> bool:
    enough = len(lessons) >= LESSONS_TO_TELL_HABITS
    return enough and lessons[-1].in_play and lessons[-LESSONS_TO_TELL_HABITS].in_play


def _text(datagram: bytes) -> str:
    """After `(compression N)`, each datagram is a zlib stream."""
    if datagram.startswith(_ZLIB_MARK):
        with suppress(zlib.error):
            datagram = zlib.decompressobj().decompress(datagram, _LONGEST_MESSAGE)
    return messages.text_of(datagram)
