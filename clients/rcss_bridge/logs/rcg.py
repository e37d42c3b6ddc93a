"""Match logs (.rcg with .rcl). They hold no sees, so each is rebuilt from the true state."""

import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random
from typing import Literal

from brain import Episode, Reader, TraceError, setting, track

from .. import commands
from ..commands import Hello
from ..field import LANDMARKS, bearing, other, wrapped
from ..habits import SYNCH_SEE_VERSION, VERSIONS, VIEWS, Habits
from ..pitch import vision
from ..pitch.vision import Eyes
from .lessons import ABOUT_PERCEPT, Pairing, report
from .matchlog import MatchLog, Shirt, Show
from .timing import ages_of_sees, scheduled_sees

_FEW_COMMANDS = 10

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class MatchLogReader(Reader):
    companions = ("rcl",)

    team: str = setting("", "the team to learn from, by name or as left or right; else both")
    number: tuple[int, ...] = setting((), "the shirt numbers to learn from; else all")
    percept: Literal["full", "basic"] = setting("full", ABOUT_PERCEPT)

    def read(self, path: Path) -> Iterator[Episode]:
        match = MatchLog(path, _command_log(path))
        if not match.kicked_off:
            log.warning("%s: the match never kicked off, so it holds no play.", path)
            return
        left_out: Counter[str] = Counter()
        not_learned: Counter[str] = Counter()
        for shirt in track(self._chosen(match, path), f"Rebuilding the views of {path.name}"):
            pairing = _Retelling(match, shirt).run()
            left_out += pairing.left_out
            not_learned += pairing.not_learned
            if pairing.ready:
                yield pairing.episode(basic=self.percept == "basic")
        report(path, left_out, not_learned)

    def _chosen(self, match: MatchLog, path: Path) -> list[Shirt]:
        shirts = sorted(shirt for shirt in match.commands if shirt.team in match.teams.values())
        if not shirts:
            raise TraceError(
                f"{path}: its .rcl has no command from either team. Give both logs of one match."
            )
        if strangers := sorted({shirt.team for shirt in match.commands} - {*match.teams.values()}):
            log.warning("%s: left out %.300a, which only its .rcl names.", path, strangers)
        names = {"left": match.teams["l"], "right": match.teams["r"]}
        names |= {name.casefold(): name for name in match.teams.values()}
        team = self.team if self.team in match.teams.values() else names.get(self.team.casefold())
        chosen = [
            shirt
            for shirt in shirts
            if (not self.team or shirt.team == team) and shirt.number in (self.number or [shirt[1]])
        ]
        if not chosen:
            present = ", ".join(f"{shirt.team} {shirt.number}" for shirt in shirts)
            log.warning("%s: no player fits --read team and number. It has %.300a.", path, present)
        elif len(playing := {s.team for s in chosen if len(match.commands[s]) > _FEW_COMMANDS}) > 1:
            log.info(
                "%s: reading both %a and %a. Choose with --read team=NAME.", path, *sorted(playing)
            )
        return chosen


def _command_log(game_log: Path) -> Path:
    plain = game_log.with_suffix("") if game_log.suffix.lower() == ".gz" else game_log
    wanted = {f"{plain.stem}.rcl".lower(), f"{plain.stem}.rcl.gz".lower()}
    for path in sorted(game_log.parent.iterdir()):
        if path.name.lower() in wanted:
            return path
    raise TraceError(
        f"{game_log}: the players' commands are in {plain.stem}.rcl, which is missing. "
        "Put it, gzipped or not, in the same folder."
    )


class _Retelling:
    """Tells a `Pairing` the conversation that one player must have had."""

    def __init__(self, match: MatchLog, shirt: Shirt) -> None:
        self._match, self._shirt = match, shirt
        self._side = "l" if match.teams["l"] == shirt.team else "r"
        self._sent = {
            step: match.commands[shirt][moment]
            for step, moment in enumerate(match.moments)
            if moment in match.commands[shirt]
        }
        said = [message for messages in self._sent.values() for message in messages]
        self._hello = next(filter(None, map(commands.hello, said)), None) or self._likely_hello()
        self._synch_see = (self._hello.version or 0) >= SYNCH_SEE_VERSION or any(
            "(synch_see)" in message for message in said
        )
        self._rng = Random(shirt.number)

    def _likely_hello(self) -> Hello:
        """For a log that starts after the players joined. Only the newer views are 60 or 120."""
        shows = filter(None, map(self._show, self._sent))
        newer = any(show.views[self._shirt][1] in (60, 120) for show in shows)
        return Hello(self._shirt.team, VERSIONS[-1] if newer else Habits.version, goalie=False)

    def run(self) -> Pairing:
        pairing = Pairing()
        pairing.from_player(str(self._hello._replace(team=self._shirt.team)))
        pairing.from_server(f"(init {self._side} {self._shirt.number} before_kick_off)")
        if pairing.senses is None:
            return pairing
        looks, ages = self._sees()
        for step, moment in enumerate(self._match.moments):
            for call in self._match.calls.get(step, ()):
                pairing.from_server(f"(hear {moment[0]} referee {call})")
            show = self._show(step) if step in looks or step in self._sent else None
            if show is None:
                pairing.begin_cycle(f"(sense_body {moment[0]} )")
                if step in self._sent:
                    pairing.senses.sight_cycle = None
                self._speak(pairing, step)
                continue
            figure, eyes = show.figures[self._shirt], self._eyes(show)
            pairing.begin_cycle(vision.sense_body(moment[0], figure, eyes))
            pairing.truth = show.scene(self._side)
            if ages.get(step):  # it answered an earlier see, so it spoke before this cycle's came
                self._speak(pairing, step)
            if step in looks:
                scenery = show.ball, show.figures.values(), self._rng
                pairing.from_server(vision.see(moment[0], figure, eyes, *scenery))
            if not ages.get(step):
                self._speak(pairing, step)
        pairing.close()
        return pairing

    def _sees(self) -> tuple[set[int], dict[int, int]]:
        """The steps at which a see came, and how old one was where a command beat this cycle's."""
        if self._synch_see:
            shows = map(self._show, range(len(self._match.moments)))
            periods = {step: self._eyes(show).period for step, show in enumerate(shows) if show}
            if 1 in periods.values():
                return scheduled_sees(periods), {}
        firsts = {step: messages[0] for step, messages in self._sent.items()}
        ages = ages_of_sees(firsts, cache(self._targets), period=6 if self._synch_see else 3)
        return {step - age for step, age in ages.items()}, ages

    def _speak(self, pairing: Pairing, step: int) -> None:
        for message in self._sent.get(step, ()):
            pairing.from_player(message)

    def _eyes(self, show: Show) -> Eyes:
        quality, angle = show.views[self._shirt]
        return min(
            (Eyes(self._synch_see, width, "low" if quality == "l" else "high") for width in VIEWS),
            key=lambda eyes: abs(eyes.angle - angle),
        )

    def _show(self, step: int) -> Show | None:
        show = self._match.show(self._match.moments[step]) if step >= 0 else None
        return show if show is not None and self._shirt in show.figures else None

    def _targets(self, step: int) -> list[int]:
        show = self._show(step)
        if show is None:
            return []
        figure = show.figures[self._shirt]
        places = show.ball.place, LANDMARKS[f"g {other(self._side)}"]
        return [round(wrapped(bearing(place - figure.place) - figure.body)) for place in places]
