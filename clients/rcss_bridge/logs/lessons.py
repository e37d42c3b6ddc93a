"""One player's conversation with the server, as lessons: which command answered which percept."""

import logging
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from brain import Action, Episode, Situation, Step, Turn

from .. import commands, messages
from ..commands import BODY_COMMANDS, NECK, OPTIONAL, Hello
from ..habits import PACES, SYNCH_SEE_VERSION, VERSIONS, Habits, start_key
from ..senses import BASIC_FEATURES, Senses

FROZEN_AFTER = 200
"""A player that ends on this many repeats of one command has stopped listening."""

ABOUT_PERCEPT = "basic keeps only the ball and the goals"

EXTRA = "came after another in the same cycle"
BLIND = "came when no see is known, as before the first"
REFUSED = "would be refused by the server"
FROZEN = "repeated one command to the end, from a frozen player"
OPENING = "only placed a player as it joined (kept in the meta)"
OTHER_LEG = "gave the other leg of a dash (kept in its step)"

_NOT_LEARNED = ("say", "change_view", "change_focus", "pointto", "attentionto")

log = logging.getLogger(__name__)


@dataclass(slots=True)
class Lesson:
    turn: Turn
    name: str
    params: dict[str, float]
    cycle: int
    sight_cycle: int
    view: tuple[str, str] | None
    """Its quality and width."""
    in_play: bool
    """Before a kick-off, players look about and wait in ways that tell nothing of their habits."""


class Pairing:
    """Feed it both directions in order, `close` it, and `take` lessons whenever they are wanted."""

    def __init__(self) -> None:
        self.senses: Senses | None = None
        self.left_out: Counter[str] = Counter()
        """Body commands that are no lesson, by the reason."""
        self.not_learned: Counter[str] = Counter()
        """Other commands that act on the game, by name."""
        self.truth: dict[str, Any] | None = None
        """The true scene, where the caller knows it."""
        self.ready: list[Lesson] = []
        self._hello = Hello("", None, False)
        self._repeats: list[Lesson] = []
        self._has_varied = self._has_acted = self._synch_see = False
        self._start: complex | None = None
        self._answers_due = 0
        self._optional_used: set[tuple[str, str]] = set()
        # Of the cycle under way:
        self._body_used = False
        self._lesson: Lesson | None = None
        self._neck: float | None = None

    def from_server(self, message: str) -> None:
        if self.senses is not None:
            if not message.startswith("(sense_body "):
                self.senses.hear(message)
            elif self._answers_due and messages.time_of(message) == self.senses.time:
                self._answers_due -= 1  # the player asked for this one, so no cycle has passed
            else:
                self.begin_cycle(message)
        elif found := messages.welcome(message):
            number = found.number or self._hello.number
            self.senses = Senses(self._hello, found.side, number, found.mode)

    def begin_cycle(self, sense_body: str) -> None:
        assert self.senses is not None
        self._end_cycle()
        self.senses.hear(sense_body)
        self._answers_due = min(self._answers_due, 1)  # a request may cross the new cycle

    def from_player(self, message: str) -> None:
        if self.senses is None:
            self._hello = commands.hello(message) or self._hello
            names = [name for name, _ in commands.split(message)]
            self.left_out.update(BLIND for name in names if name in BODY_COMMANDS)
            self.not_learned.update(name for name in names if name in _NOT_LEARNED)
            return
        for name, arguments in commands.split(message):
            if name in BODY_COMMANDS:
                self._body_command(self.senses, name, arguments)
            elif name == "turn_neck" and self._neck is None and len(arguments) == 1:
                self._neck = moments[0] if (moments := commands.numbers(arguments)) else None
            elif name == "synch_see":
                self._synch_see = True
            elif name == "sense_body":
                self._answers_due += 1
            elif name in _NOT_LEARNED:
                self.not_learned[name] += 1

    def _body_command(self, senses: Senses, name: str, arguments: list[str]) -> None:
        params = commands.parameters(name, arguments, self._version)
        if self._body_used:
            self.left_out[OTHER_LEG if self._joins_dash(name, params) else EXTRA] += 1
            return
        if params is None or not senses.may(name):
            self.left_out[REFUSED] += 1
            return
        # Some teams look about before they take their places.
        joining = not self._has_acted or (senses.mode == "before_kick_off" and senses.time == 0)
        opening = name == "move" and joining and self._start is None
        self._body_used = self._has_acted = True
        if opening:
            self.left_out[OPENING] += 1
        elif senses.sight_cycle is None:
            self.left_out[BLIND] += 1
        else:
            self._lesson = self._lesson_now(senses, name, params)
        senses.did(name, params)
        if opening:
            self._start = senses.home

    def _lesson_now(self, senses: Senses, name: str, params: dict[str, float]) -> Lesson:
        body = senses.body
        view, in_play = body and (body.quality, body.width), senses.mode != "before_kick_off"
        turn = senses.turn(self.truth)
        return Lesson(turn, name, params, senses.cycle, senses.sight_cycle or 0, view, in_play)

    def _joins_dash(self, name: str, params: dict[str, float] | None) -> bool:
        lesson = self._lesson
        if lesson is None or params is None or not name == lesson.name == "dash_legs":
            return False
        return commands.with_other_leg(lesson.params, params)

    @property
    def _version(self) -> int:
        """With none in its init, the server takes it for 3."""
        return (self._hello.version or 3) if self._init_overheard else VERSIONS[-1]

    @property
    def _init_overheard(self) -> bool:
        return self._hello.number is None and bool(self._hello.team)

    def _end_cycle(self) -> None:
        lesson, senses = self._lesson, self.senses
        if self._neck and not self._body_used and senses and senses.sight_cycle is not None:
            lesson = self._lesson_now(senses, "turn", {"moment": 0.0})
        if lesson is not None:
            if self._neck:
                lesson.params[NECK] = self._neck
            self._hold(lesson)
        self._body_used, self._lesson, self._neck = False, None, None

    def _hold(self, lesson: Lesson) -> None:
        """Repeats wait until another command shows that the player was still awake."""
        last = self._repeats[-1] if self._repeats else lesson
        if last.name != lesson.name or last.params != lesson.params:
            self.ready += self._repeats
            self._repeats, self._has_varied = [], True
        self._repeats.append(lesson)

    def close(self) -> None:
        self._end_cycle()
        if self._has_varied and len(self._repeats) >= FROZEN_AFTER:
            self.left_out[FROZEN] += len(self._repeats) - 1
            del self._repeats[1:]
        self.ready += self._repeats
        self._repeats = []

    def take(self) -> list[tuple[Turn, Action]]:
        """The lessons that are ready.

        Once a player has used a parameter that may be left out, its absence is written as 0:
        a clone must also learn when not to turn its neck.
        """
        lessons, self.ready = self.ready, []
        used = self._optional_used
        for lesson in lessons:
            if NECK in lesson.params:
                used.update((name, NECK) for name in BODY_COMMANDS)
            used.update(pair for key in lesson.params if (pair := (lesson.name, key)) in OPTIONAL)
        for name, key in sorted(used):
            for lesson in lessons:
                if lesson.name == name:
                    lesson.params.setdefault(key, 0.0)
        return [(lesson.turn, Action(lesson.name, lesson.params)) for lesson in lessons]

    def meta(self) -> dict[str, object]:
        """Who played, and with what habits, judged by the lessons that are ready."""
        assert self.senses is not None
        lessons = [lesson for lesson in self.ready if lesson.in_play] or self.ready
        pairs = list(pairwise(lessons))
        gaps = sorted(after.cycle - before.cycle for before, after in pairs) or [1]
        unseen = sum(after.sight_cycle <= before.cycle for before, after in pairs)
        views = Counter(lesson.view for lesson in lessons if lesson.view)
        quality, width = max(views, key=views.__getitem__, default=("high", "normal"))
        version = self._version
        habits = Habits(
            version,
            width,
            quality,
            synch_see=self._synch_see or version >= SYNCH_SEE_VERSION,
            # A little short of the median: waiting for a see lengthens up to half of the gaps,
            # and a busy server shortens some of those of a player that keeps its own clock.
            cycles_between_decisions=min(gaps[len(gaps) * 2 // 5], PACES[-1]),
            waits_for_sight=unseen <= len(pairs) / 5,
        )
        meta = habits.to_meta() | self.senses.identity()
        if not self._init_overheard:
            del meta["version"], meta["synch_see"]
        if self._start is not None:
            meta[start_key(self.senses.number)] = [self._start.real, self._start.imag]
        return meta

    def episode(self, *, basic: bool = False) -> Episode:
        """All lessons of a closed conversation. `basic` keeps only the ball and the goals."""
        meta = self.meta()
        steps = [
            Step(_basic(turn) if basic else turn.seen, action, scene=turn.scene)
            for turn, action in self.take()
        ]
        return Episode(steps, f"{meta['team']}_{meta['number']}", meta)


def _basic(turn: Turn) -> Situation:
    return Situation({name: turn.seen.percept[name] for name in BASIC_FEATURES})


def report(source: object, left_out: Counter[str], not_learned: Counter[str]) -> None:
    # Nearly every player places itself as it joins.
    if any(reason != OPENING for reason in left_out):
        reasons = "; ".join(f"{count:,} {reason}" for reason, count in left_out.most_common())
        log.info("%s: left out %s commands: %s.", source, f"{left_out.total():,}", reasons)
    if not_learned:
        counts = ", ".join(f"{count:,} {name}" for name, count in not_learned.most_common())
        log.info("%s: a clone learns only body and neck commands, and not %s.", source, counts)
