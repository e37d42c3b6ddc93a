"""A person as the expert: each turn is drawn as text, and a key or a typed name is the answer."""

import os
import re
import sys
import textwrap
from collections.abc import Collection, Iterator
from itertools import chain, count
from threading import Lock

from brain.action import Action
from brain.agent import Agent, LiveEpisode, Profile, StopPlaying, Turn
from brain.client import Client, Options, Outcome
from brain.episode import Meta
from brain.errors import SchemaError
from brain.policy import Decision

_KEY = re.compile(r"\x1b[\[O][0-9;]*.|.", re.DOTALL)
_ARROWS = {"A": "up", "B": "down", "C": "right", "D": "left"}
_PARAMETER = re.compile(r"\s+([^\s=]+)\s*=\s*([-+]?(?:\d+\.?\d*|\.\d+))(?!\S)")
_END_OF_INPUT = "\x04"
_CLEAR_SCREEN = "\x1b[H\x1b[J"


class Keyboard(Agent):
    """Answers come from standard input, a terminal or a pipe. `q` or its end stops play."""

    def __init__(self, client: Client) -> None:
        self.profile = Profile()
        self.by = "expert"
        self.has_quit = False
        self.client = client
        self._episodes = count(1)
        self._keys = chain.from_iterable(map(key_names, iter(_read_keys, "")))
        self._one_at_a_time = Lock()  # a team's players may ask from several threads

    def episode(
        self, *, seed: int = 0, meta: Meta | None = None, group: str | None = None
    ) -> LiveEpisode:
        return _KeyboardEpisode(self, next(self._episodes), meta or {})

    def ask(self, screen: str, choices: Collection[str] | None) -> Action:
        """One of `choices`: by a key if each has one, and else by its typed name."""
        actions = {key: Action.of(meaning) for key, meaning in self.client.keys.items()}
        keys = {k: each for k, each in actions.items() if choices is None or each.name in choices}
        with self._one_at_a_time:
            if not self.has_quit:
                _show(screen, clear=True)
                pressing = keys and {each.name for each in keys.values()}.issuperset(choices or ())
                if action := self._pressed(keys) if pressing else self._typed(choices):
                    return action
            self.has_quit = True
        raise StopPlaying

    def _pressed(self, keys: dict[str, Action]) -> Action | None:
        meanings = (
            f"{action} [{'/'.join(key for key in keys if keys[key] == action)}]"
            for action in dict.fromkeys(keys.values())
        )
        _show(f"{'  '.join(meanings)}  quit [q]")
        for key in self._keys:
            if action := keys.get(key) or keys.get(key.lower()):
                return action
            if key.lower() in ("q", _END_OF_INPUT):
                break
        return None

    def _typed(self, choices: Collection[str] | None) -> Action | None:
        names = f"one of {' '.join(choices):.600}" if choices else "an action"
        _show(textwrap.fill(f"Type {names}, or q to quit. Parameters follow as KEY=NUMBER.", 79))
        for line in filter(None, map(str.strip, iter(_read_line, ""))):
            try:
                return typed_action(line, choices)
            except SchemaError as error:
                print(error, file=sys.stderr)
            except StopPlaying:
                break
        return None


def _read_line() -> str:
    return sys.stdin.buffer.readline().decode(errors="replace")


def _read_keys() -> str:
    """What has been pressed, without waiting for Enter."""
    if not sys.stdin.isatty():
        return _read_line()
    import termios  # only POSIX has these, and piped keys need neither
    import tty

    source = sys.stdin.fileno()
    before = termios.tcgetattr(source)
    try:
        tty.setcbreak(source, termios.TCSANOW)
        return os.read(source, 1024).decode(errors="replace")
    finally:
        termios.tcsetattr(source, termios.TCSANOW, before)


def key_names(typed: str) -> Iterator[str]:
    """Each key in what a terminal sent: a character, `space`, or an arrow such as `left`."""
    for key in _KEY.findall(typed):
        if len(key) > 1:
            yield _ARROWS.get(key[-1], key)
        else:
            yield "space" if key == " " else key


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
        print(_CLEAR_SCREEN * (clear and sys.stderr.isatty()) + text, file=sys.stderr, flush=True)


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
