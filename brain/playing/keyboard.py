"""A person as the expert: each turn is drawn as text, and a key press is the answer."""

import os
import re
import sys
import textwrap
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import count

from brain.action import Action
from brain.agent import Agent, LiveEpisode, Profile, Turn
from brain.episode import Meta
from brain.policy import Decision
from brain.world import StopPlaying, WorldClient

_KEY = re.compile(r"\x1b[\[O][0-9;]*.|.", re.DOTALL)
_ARROWS = {"A": "up", "B": "down", "C": "right", "D": "left"}
_END_OF_INPUT = "\x04"
_CLEAR_SCREEN = "\x1b[H\x1b[J"


class Keyboard(Agent):
    """Keys come from standard input, a terminal or a pipe. `q` or the end of input stops play."""

    def __init__(self, client: WorldClient) -> None:
        self.profile = Profile()
        self.by = "expert"
        self.client = client
        self.has_quit = False
        self._episodes = count(1)
        self._terminal = ExitStack()
        self._keys = self._read_keys()

    def episode(
        self, *, seed: int = 0, meta: Meta | None = None, group: str | None = None
    ) -> LiveEpisode:
        return _KeyboardEpisode(self, next(self._episodes), meta or {})

    def close(self) -> None:
        self._terminal.close()

    def next_action(self, legal: tuple[str, ...] | None) -> Action:
        """Wait for a key that means a legal action. Other keys do nothing."""
        for key in () if self.has_quit else self._keys:
            name = self.client.keys.get(key) or self.client.keys.get(key.lower())
            if name is None and key.lower() in ("q", _END_OF_INPUT):
                break
            if name is not None and (legal is None or name in legal):
                return Action(name)
        self.has_quit = True
        raise StopPlaying

    def _read_keys(self) -> Iterator[str]:
        source = sys.stdin.fileno()
        if os.isatty(source):
            import termios  # only POSIX has these, and piped keys need neither
            import tty

            before = termios.tcgetattr(source)
            self._terminal.callback(termios.tcsetattr, source, termios.TCSADRAIN, before)
            tty.setcbreak(source, termios.TCSANOW)
            while typed := os.read(source, 1024):
                yield from key_names(typed)
        else:
            for line in sys.stdin.buffer:
                yield from key_names(line)


def key_names(typed: bytes) -> Iterator[str]:
    """Each key in what a terminal sent: a character, `space`, or an arrow such as `left`."""
    for key in _KEY.findall(typed.decode(errors="replace")):
        if len(key) > 1:
            yield _ARROWS.get(key[-1], key)
        else:
            yield "space" if key == " " else key


class _KeyboardEpisode(LiveEpisode):
    def __init__(self, keyboard: Keyboard, number: int, meta: Meta) -> None:
        self._keyboard = keyboard
        self._number = number
        self._meta = meta
        self._step = 0
        self._note = ""

    def decide(self, turn: Turn) -> Decision:
        if sys.stdin.isatty():
            clear = _CLEAR_SCREEN if sys.stderr.isatty() else ""
            print(clear + self._screen(turn), file=sys.stderr, flush=True)
        action = self._keyboard.next_action(turn.seen.legal)
        self.watch(turn, action)
        return Decision(action)

    def watch(self, turn: Turn, action: Action) -> None:
        self._step += 1
        self._note = ""

    def took(self, action: Action | None) -> None:
        self._note = f"The clone is driving, and chose {action}. What would you do now?"

    def end(self) -> None:
        pass

    def _screen(self, turn: Turn) -> str:
        client = self._keyboard.client
        keys_for: dict[str, list[str]] = {}
        for key, name in client.keys.items():
            if turn.seen.legal is None or name in turn.seen.legal:
                keys_for.setdefault(name, []).append(key)
        senses = (
            f"{name}={value:.3g}" if isinstance(value, float) else f"{name}={value}"
            for name, value in turn.seen.percept.items()
        )
        choices = (f"{name} [{'/'.join(keys)}]" for name, keys in keys_for.items())
        lines = [
            f"{client.name}, episode {self._number}, step {self._step}",
            client.picture(turn.scene, self._meta),
            textwrap.fill(f"A clone senses only: {', '.join(senses):.600}", 79),
            f"{'  '.join(choices)}  quit [q]",
            self._note,
        ]
        return "\n".join(filter(None, lines))
