"""A person as the expert: each turn is drawn as text, and a key or a typed name is the answer."""

import os
import re
import sys
import textwrap
from collections.abc import Collection
from itertools import count
from threading import Lock

from brain.core.action import Action
from brain.core.episode import Meta
from brain.core.errors import SchemaError
from brain.core.policy import Decision
from brain.runtime.agent import Agent, LiveEpisode, Profile, StopPlaying, Turn
from brain.runtime.client import Client, Options, Outcome

_ESCAPED_KEY = re.compile(r"\x1b[\[O][0-9;]*.")
_ARROWS = {"A": "up", "B": "down", "C": "right", "D": "left"}
_WINDOWS_ARROWS = {"H": "\x1b[A", "P": "\x1b[B", "M": "\x1b[C", "K": "\x1b[D"}
_PARAMETER = re.compile(r"\s+([^\s=]+)\s*=\s*([-+]?(?:\d+\.?\d*|\.\d+))(?!\S)")
_END_OF_INPUT = "\x04"


class Keyboard(Agent):
    """Answers come from standard input, a terminal or a pipe. `q` or its end stops play."""

    def __init__(self, client: Client) -> None:
        self.profile = Profile()
        self.by = "expert"
        self.has_quit = False
        self.client = client
        self._episodes = count(1)
        self._unread = ""
        self._one_at_a_time = Lock()  # a team's players may ask from several threads

    def episode(
        self, *, seed: int = 0, meta: Meta | None = None, group: str | None = None
    ) -> LiveEpisode:
        return _KeyboardEpisode(self, next(self._episodes), meta or {})

    def ask(self, screen: str, choices: Collection[str] | None) -> Action:
        """One of `choices`: by a key, or by its typed name after `:` or where none has a key."""
        actions = {key: Action.of(meaning) for key, meaning in self.client.keys.items()}
        keys = {k: each for k, each in actions.items() if choices is None or each.name in choices}
        with self._one_at_a_time:
            if self.has_quit:
                raise StopPlaying
            _show(screen, clear=True)
            try:
                return (self._pressed(keys) if keys else None) or self._typed(choices)
            except StopPlaying:
                self.has_quit = True
                raise

    def _pressed(self, keys: dict[str, Action]) -> Action | None:
        meanings = (
            f"{action} [{'/'.join(key for key in keys if keys[key] == action)}]"
            for action in dict.fromkeys(keys.values())
        )
        _show(f"{'  '.join(meanings)}  type [:]  quit [q]")
        while True:
            key, self._unread = first_key(self._unread or _read_keys() or _END_OF_INPUT)
            if action := keys.get(key) or keys.get(key.lower()):
                return action
            if key == ":":
                return None
            if key.lower() in ("q", _END_OF_INPUT):
                raise StopPlaying

    def _typed(self, choices: Collection[str] | None) -> Action:
        names = f"one of {' '.join(choices):.600}" if choices else "an action"
        _show(textwrap.fill(f"Type {names}, or q to quit. Parameters follow as KEY=NUMBER.", 79))
        while line := self._unread or _read_line():
            self._unread = ""
            try:
                if line.strip():
                    return typed_action(line, choices)
            except SchemaError as error:
                print(error, file=sys.stderr)
        raise StopPlaying


def _read_line() -> str:
    return sys.stdin.buffer.readline().decode(errors="replace")


def _read_keys() -> str:
    """What has been pressed, without waiting for Enter."""
    if not sys.stdin.isatty():
        return _read_line()
    if sys.platform == "win32":
        import msvcrt

        key = msvcrt.getwch()
        if key == "\x03":  # the console hands Ctrl-C over as a key
            raise KeyboardInterrupt
        return _WINDOWS_ARROWS.get(msvcrt.getwch(), "\0") if key in "\0\xe0" else key
    import termios
    import tty

    source = sys.stdin.fileno()
    before = termios.tcgetattr(source)
    try:
        tty.setcbreak(source, termios.TCSANOW)
        return os.read(source, 1024).decode(errors="replace")
    finally:
        termios.tcsetattr(source, termios.TCSANOW, before)


def first_key(typed: str) -> tuple[str, str]:
    """A character, `space` or an arrow such as `left`, and the rest of what a terminal sent."""
    if escaped := _ESCAPED_KEY.match(typed):
        return _ARROWS.get(escaped[0][-1], escaped[0]), typed[escaped.end() :]
    return "space" if typed[0] == " " else typed[0], typed[1:]


def typed_action(line: str, choices: Collection[str] | None) -> Action:
    """The action in a line such as `pass` or `turn moment=40`, in any letter case."""
    name = _PARAMETER.sub("", line).strip()
    params = {key: float(value) for key, value in _PARAMETER.findall(line)}
    if choices is not None and name not in choices:
        name = {each.lower(): each for each in choices}.get(name.lower(), name)
    if name.lower() == "q" and name not in (choices or ()):
        raise StopPlaying
    if choices is not None and name not in choices:
        raise SchemaError(f"{name!r:.40} is not among the choices. Try again.")
    return Action(name, params)


def play_until_quit(client: Client, agent: Agent, options: Options, seed: int) -> Outcome:
    """`client.play`, for an agent that may be a person. Only worlds score a game left halfway."""
    try:
        return client.play(agent, options, seed=seed)
    except StopPlaying:
        return {"stopped": True}


def _show(text: str, clear: bool = False) -> None:
    if sys.stdin.isatty():
        if clear:
            from rich.console import Console  # which knows the consoles of Windows too

            Console(stderr=True).clear()
        print(text, file=sys.stderr, flush=True)


class _KeyboardEpisode(LiveEpisode):
    def __init__(self, keyboard: Keyboard, number: int, meta: Meta) -> None:
        self._keyboard = keyboard
        self._number = number
        self._meta = meta
        self._step = 0
        self._note = ""

    def decide(self, turn: Turn) -> Decision:
        action = self._keyboard.ask(self._screen(turn), turn.seen.legal or turn.actions)
        self.watch(turn, action)
        return Decision(action)

    def watch(self, turn: Turn, action: Action) -> None:
        self._step += 1
        self._note = ""

    def took(self, action: Action | None) -> None:
        self._note = f"What happened last: {action or 'nothing'}. What would you do now?"

    def end(self) -> None:
        pass

    def _screen(self, turn: Turn) -> str:
        senses = (
            f"{name}={value:.4g}" if isinstance(value, float) else f"{name}={value}"
            for name, value in turn.seen.percept.items()
            if value is not None
        )
        lines = [
            f"Episode {self._number}, step {self._step}",
            self._keyboard.client.picture(turn.scene, self._meta),
            textwrap.fill(textwrap.shorten(f"A clone senses only: {', '.join(senses)}", 500), 79),
            self._note,
        ]
        return "\n".join(filter(None, lines))
